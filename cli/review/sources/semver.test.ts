import { expect, test } from '@jest/globals';
import { newestTag } from './semver.ts';

const TAGS =
  'latest 1.2 0.0.3 0.0.4 0.2.3 0.3.0 1.0.0 1.2.0 v1.2.9 1.3.0 1.10.0 2.0.0-rc.2 2.0.0-rc.10 01.99.0';

test.each([
  ['>=1.0.0', '1.10.0'],
  ['*', '1.10.0'],
  ['>= 1.0.0-0', '2.0.0-rc.10'],
  ['1.2.x', 'v1.2.9'],
  ['1.2', 'v1.2.9'],
  ['1.2.0', '1.2.0'],
  ['~1.2.0', 'v1.2.9'],
  ['~1', '1.10.0'],
  ['^1.0.0', '1.10.0'],
  ['^0.2.1', '0.2.3'],
  ['^0.0.3', '0.0.3'],
  ['^0', '0.3.0'],
  ['>=1.0.0, <1.3', 'v1.2.9'],
  ['<=1.2', 'v1.2.9'],
  ['>1.2 !=1.10.0', '1.3.0'],
  ['1.0 - 1.2.5', '1.2.0'],
  ['0.2.x || 0.3.x', '0.3.0'],
])('%s chooses %s', (range, tag) => {
  expect(newestTag(TAGS.split(' '), range)).toBe(tag);
});

test('a range that nothing is in, or that is none, is an error', () => {
  expect(() => newestTag(TAGS.split(' '), '>1')).toThrow('no tag is in the range');
  expect(() => newestTag([], 'newest')).toThrow('is not a range');
});
