import { expect, test } from '@jest/globals';
import { parseLabelSelector } from './label-selector.ts';

const OBJECTS = { none: undefined, a: { 'x.io/key': 'a' }, b: { 'x.io/key': 'b', tier: 'web' } };

test.each([
  ['', 'none a b'],
  ['x.io/key', 'a b'],
  ['!x.io/key', 'none'],
  ['x.io/key=a', 'a'],
  ['x.io/key != a', 'none b'],
  ['x.io/key in (a, b),tier==web', 'b'],
  ['x.io/key notin (a,c)', 'none b'],
  ['constructor', ''],
])('"%s" selects %s', (text, names) => {
  const { matches } = parseLabelSelector(text);
  expect(
    Object.keys(OBJECTS)
      .filter((name) => matches(OBJECTS[name]))
      .join(' '),
  ).toBe(names);
});

test.each(['a=b,', 'a in b', 'a>1'])('"%s" is refused', (text) => {
  expect(() => parseLabelSelector(text)).toThrow('is no label selector');
});
