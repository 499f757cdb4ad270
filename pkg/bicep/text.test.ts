import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { propertyRuns } from '../base/testing/property.ts';
import { tokenize } from './scan/lexer.ts';
import { applyEdits, describeOffset, offsetAt, offsetBeforeEdits, stringLiteral } from './text.ts';

test.each(['\n', '\r\n', '\r'])('lines end at %j', (ending) => {
  const text = ['a', '', 'bcd'].join(ending);
  expect(describeOffset(text, text.indexOf('c'))).toBe('3:2');
  expect(offsetAt(text, 2, 1)).toBe(text.indexOf('c'));
});

test('an offset leads back through edits, of which the outer wins', () => {
  const edits = [
    { start: 7, end: 7, text: '++' },
    { start: 1, end: 5, text: '_' },
    { start: 2, end: 3, text: 'inner' },
  ];
  const edited = applyEdits('0123456789', edits);
  expect(edited).toBe('0_56++789');
  expect([...edited].map((_character, offset) => offsetBeforeEdits(offset, edits))).toEqual([
    0, 1, 5, 6, 7, 7, 7, 8, 9,
  ]);
});

test('a literal is one string that means exactly its text', () => {
  const unit = fc.oneof(
    fc.constantFrom("'", "'''", '\\', '${', '}', '\n', '\r', '//'),
    fc.string({ unit: 'binary', maxLength: 1 }),
  );
  fc.assert(
    fc.property(fc.string({ unit }), (value) => {
      expect(tokenize(stringLiteral(value))).toMatchObject([{ kind: 'string', value }]);
    }),
    propertyRuns(1, 300),
  );
});
