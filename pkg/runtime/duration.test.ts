import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { formatDuration, parseDuration } from './duration.ts';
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
