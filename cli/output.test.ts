import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parse } from 'yaml';
import { propertyRuns } from '../pkg/base/testing/property.ts';
import { formatData, formatStream } from './data.ts';
import { Listing, shortHashes } from './listing.ts';
import { statusLine } from './output.ts';

const OBEYED = /[^\P{Cc}\n\t]|\p{Bidi_Control}/u;
const awkward = fc.string({
  unit: fc.constantFrom(...'a :#"\'\\\n\r\t\u001b\u007f\u0085\u009b\u202e\u2028é'),
});

test('a message cannot move the cursor or pose as another line', () => {
  expect(statusLine('✗', 'bad\u001b[2J\r\n✔ done\u202e')).toBe('✗ bad\\u001b[2J\\u000d\n  ✔ done\\u202e\n');
});

test.each([
  ['json', JSON.parse],
  ['yaml', (text) => parse(text, { version: '1.1' })],
])('%s has no control character, and parses to what was given', (format, read) => {
  fc.assert(
    fc.property(awkward, awkward, (key, text) => {
      const value = { [key]: [text, 'no'] };
      for (const printed of [formatData(value, format), formatStream([value], format)]) {
        expect(printed).not.toMatch(OBEYED);
        expect(read(printed)).toEqual(value);
      }
    }),
    propertyRuns(1, 500),
  );
});

test('a table has one line for each item, and later rows line up without new headings', () => {
  const listing = new Listing(
    { NAME: ({ name }) => name, NOTE: ({ note }) => note },
    { allNamespaces: true },
  );
  expect(listing.format([{ namespace: 'a', name: 'checkout', note: 'one\n  two\tthree' }])).toBe(
    'NAMESPACE\tNAME    \tNOTE\na        \tcheckout\tone two three\n',
  );
  expect(listing.format([{ namespace: 'b', name: 'db', note: '' }])).toBe('b        \tdb\n');
});

test('only hashes are shortened', () => {
  expect(shortHashes(`v1@sha256:${'ab'.repeat(32)} and ${'c'.repeat(40)}`)).toBe(
    `v1@sha256:abababab and ${'c'.repeat(40)}`,
  );
});

test.each([' \n', '\n \n', 'a\n \t\n'])('the white space in %j survives YAML', (text) => {
  expect(parse(formatData({ text }, 'yaml'))).toEqual({ text });
});
