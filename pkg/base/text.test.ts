import { expect, test } from '@jest/globals';
import { decodeFile, undecodedOffsets } from './text.ts';

const read = (bytes) => [decodeFile(bytes), [...undecodedOffsets(bytes, decodeFile(bytes))]];

test.each([
  ['UTF-8', Buffer.from('Café 😀')],
  ['UTF-8 with a mark', Buffer.from('\ufeffCafé 😀')],
  ['UTF-16LE', Buffer.from('\ufeffCafé 😀', 'utf16le')],
  ['UTF-16BE', Buffer.from('\ufeffCafé 😀', 'utf16le').swap16()],
])('reads %s', (_name, bytes) => {
  expect(read(bytes)).toEqual(['Café 😀', []]);
});

test.each([
  ['a code page', Buffer.from('été', 'latin1'), ['\ufffdt\ufffd', [0, 2]]],
  ['UTF-16 that was cut short', Buffer.from('\ufeffab', 'utf16le').subarray(0, -1), ['a\ufffd', [1]]],
  ['a replacement character that was written', Buffer.from('a\ufffd'), ['a\ufffd', []]],
])('tells what could not be read of %s', (_name, bytes, expected) => {
  expect(read(bytes)).toEqual(expected);
});
