import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { propertyRuns } from '../testing/property.ts';
import { canonicalJson, dig, digString, integer, parseJson, stringifyJson } from './json.ts';
import { toYaml, toYamlDocuments } from './yaml.ts';

test('every 64-bit integer survives a round trip', () => {
  const int64 = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n });
  const survives = fc.property(int64, (value) => {
    expect(parseJson(`[${value}]`)).toEqual([integer(value)]);
    expect(stringifyJson([integer(value)])).toBe(`[${value}]`);
  });
  fc.assert(survives, propertyRuns(1, 200));
});

test('long digits in strings and fractions stay what they are', () => {
  expect(parseJson('["12345678901234567890", 0.12345678901234567, 1000000000000000]')).toEqual([
    '12345678901234567890',
    0.12345678901234566,
    1e15,
  ]);
});

test('canonical text ignores the order of keys, but not of items', () => {
  expect(canonicalJson({ b: [2, 1], a: { d: null, c: 2n ** 60n } })).toBe(
    '{"a":{"c":1152921504606846976,"d":null},"b":[2,1]}',
  );
});

test('dig reads own properties only', () => {
  expect(dig({ a: { b: 0 } }, 'a', 'b')).toBe(0);
  expect(dig({}, 'constructor')).toBeUndefined();
  expect(digString({ a: 1 }, 'a')).toBeUndefined();
});

test('YAML quotes what Kubernetes would read as another type, and keeps integers exact', () => {
  expect(toYaml({ a: 'on', b: '010', c: 2n ** 63n - 1n })).toBe(
    'a: "on"\nb: "010"\nc: 9223372036854775807\n',
  );
  expect(toYamlDocuments([{ a: 1 }, { b: 2 }])).toBe('---\na: 1\n---\nb: 2\n');
});
