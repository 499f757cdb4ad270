import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { DURATION_PATTERN, formatDuration, parseDuration } from './duration.ts';
import { propertyRuns } from './testing/property.ts';

test.each([
  ['0s', 0],
  ['750ms', 750],
  ['1.5s', 1500],
  ['10m0s', 600_000],
  ['1h0m0.001s', 3_600_001],
])('%s is %d ms, both ways', (text, ms) => {
  expect([parseDuration(text), formatDuration(ms)]).toEqual([ms, text]);
});

test.each(['', '10', '1d', '-1s', '1 m', '1.s', '1m\n'])('%j is refused with an example', (text) => {
  expect(() => parseDuration(text)).toThrow('is not a duration: write it like 30s');
});

test('what is printed reads back as the same duration', () => {
  fc.assert(
    fc.property(fc.nat(), (ms) => void expect(parseDuration(formatDuration(ms))).toBeCloseTo(ms)),
    propertyRuns(1, 200),
  );
});

test('a duration is the sum of its parts, in any order', () => {
  const units = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
  const part = fc.tuple(fc.nat(9999), fc.option(fc.nat(999)), fc.constantFrom(...Object.keys(units)));
  fc.assert(
    fc.property(fc.array(part, { minLength: 1 }), (parts) => {
      const text = parts.map(
        ([whole, thousandths, unit]) =>
          `${whole}${thousandths === null ? '' : `.${String(thousandths).padStart(3, '0')}`}${unit}`,
      );
      const microseconds = parts.map(
        ([whole, thousandths, unit]) => (1000 * whole + thousandths) * units[unit],
      );
      expect(parseDuration(text.join(''))).toBeCloseTo(microseconds.reduce((a, b) => a + b) / 1000);
    }),
    propertyRuns(1, 200),
  );
});

test('whatever the CRD accepts is a duration that can be printed, and all else is refused', () => {
  const piece = fc.constantFrom(
    '0',
    '1',
    '59',
    '9'.repeat(20),
    '9'.repeat(400),
    '.',
    'h',
    'm',
    's',
    'ms',
    ' ',
    '-',
  );
  const texts = fc.oneof(
    fc.string({ unit: piece, maxLength: 4 }),
    fc.stringMatching(new RegExp(DURATION_PATTERN)),
  );
  fc.assert(
    fc.property(texts, (text) => {
      if (!new RegExp(DURATION_PATTERN).test(text))
        expect(() => parseDuration(text)).toThrow('is not a duration');
      else expect(formatDuration(parseDuration(text))).toMatch(new RegExp(DURATION_PATTERN));
    }),
    propertyRuns(1, 500),
  );
});
