import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { propertyRuns } from '../testing/property.ts';
import { isWholeFloat, orderedEntries, parseExactJson } from './exact.ts';

test('keys keep their place and their spelling, whatever the values hold', () => {
  const key = fc.string({ unit: fc.constantFrom('1', '0', '8', ' ', 'a', '"', ',', '{', ':'), maxLength: 4 });
  const members = fc.uniqueArray(fc.tuple(key, key), { selector: ([name]) => name });
  const survives = fc.property(members, (entries) => {
    const text = entries.map((entry) => entry.map((part) => JSON.stringify(part)).join(': ')).join(', ');
    expect(orderedEntries(parseExactJson(`[{${text}}]`)[0])).toEqual(entries);
  });
  fc.assert(survives, propertyRuns(1, 300));
});

test('a key of escaped digits keeps its place', () => {
  expect(orderedEntries(parseExactJson('{"b": 0, "\\u0031": 1, "\\u00202": 2}'))).toEqual([
    ['b', 0],
    ['1', 1],
    [' 2', 2],
  ]);
});

test('a whole number with a point or an exponent is no integer', () => {
  const numbers = parseExactJson('[1, -0, 9007199254740993, 1.0, 1e2, -0.0]');
  expect(numbers.map(isWholeFloat)).toEqual([false, false, false, true, true, true]);
});
