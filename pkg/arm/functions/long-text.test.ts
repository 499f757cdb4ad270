import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { propertyRuns } from '../../base/testing/property.ts';
import { inPieces, search, splitAt } from './long-text.ts';

const text = (minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom('a'.repeat(150), 'b'), minLength, maxLength });

test("searching and splitting agree with JavaScript's own", () => {
  fc.assert(
    fc.property(text(0, 10), text(1, 3), fc.nat(200), (haystack, needle, from) => {
      expect(search(haystack, needle, from)).toBe(haystack.indexOf(needle, from));
      expect(splitAt(haystack, needle)).toEqual(haystack.split(needle));
    }),
    propertyRuns(1, 200),
  );
});

test('no piece ends within a character', () => {
  const long = `\n${'😀'.repeat(10_000)}`;
  expect(inPieces(long, (piece) => piece.toWellFormed())).toBe(long);
});
