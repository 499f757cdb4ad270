import { expect, test } from '@jest/globals';
import { convertText } from './convert.ts';

test.each([
  ['int', ' +010\n', 10],
  ['int', '-9223372036854775808', -(2n ** 63n)],
  ['bool', 'True\r\n', true],
  ['bool', 'false', false],
  ['array', '[1, 9007199254740993]\n', [1, 9007199254740993n]],
  ['object', '\ufeff{"a": null}', { a: null }],
])('reads a value of the type %s from %j', (type, text, expected) => {
  expect(convertText(text, type)).toEqual(expected);
});

test.each([
  ['string', ' 10\n'],
  [undefined, 'true'],
  ['int', ''],
  ['int', '1.0'],
  ['int', '0x10'],
  ['bool', 'yes'],
  ['object', 'a: 1'],
])('for the type %s, %j stays text', (type, text) => {
  expect(convertText(text, type)).toBe(text);
});
