import { expect, test } from '@jest/globals';
import { Budget } from '../budget.ts';
import { concealSecure } from '../types.ts';
import { typeProblem } from './validate.ts';
import { mask, Secret, Unknown } from '../value.ts';

const [string, int] = [{ type: 'string' }, { type: 'int' }];
const variant = (kind, more) => ({
  type: 'object',
  properties: { kind: { ...string, allowedValues: [kind] }, ...more },
});
const ref = (name) => ({ $ref: `#/definitions/${name}` });
const template = {
  definitions: {
    tree: { type: 'object', properties: { size: int, next: { ...ref('tree'), nullable: true } } },
    pair: { type: 'array', prefixItems: [string, int], items: false },
    login: {
      type: 'object',
      discriminator: {
        propertyName: 'kind',
        mapping: { none: variant('none'), key: variant('key', { key: { type: 'secureString' } }) },
      },
    },
  },
};
const MAX = 2n ** 63n - 1n;

test.each([
  [string, '', 1, 'must be a string, not an int'],
  [{ type: 'secureString' }, 'a', null, 'must be a string, not null'],
  [{ type: 'bool' }, false, 'true', 'must be a bool, not a string'],
  [{ type: 'secureObject' }, {}, [], 'must be an object, not an array'],
  [{ type: 'array' }, [], {}, 'must be an array, not an object'],
  [{ type: 'object' }, {}, MAX, 'must be an object, not an int'],
  [int, 0, 1.5, 'must be an int, not a number that is no 64-bit integer'],
  [int, MAX, MAX + 1n, 'must be an int, not a number that is no 64-bit integer'],
  [int, -MAX - 1n, -MAX - 2n, 'must be an int, not a number that is no 64-bit integer'],
  [{ ...int, minValue: 1 }, 1, 0, 'must be at least 1'],
  [{ ...int, maxValue: MAX - 1n }, MAX - 1n, MAX, 'must be at most 9223372036854775806'],
  [{ ...int, allowedValues: [1, MAX] }, MAX, MAX - 1n, 'must be one of 1, 9223372036854775807'],
  [{ ...string, allowedValues: ['a'] }, 'a', 'A', 'must be one of "a"'],
  [{ type: 'array', allowedValues: ['a', 'b'] }, ['b', 'a'], ['a', 'c'], 'must be one of "a", "b"'],
  [{ ...string, minLength: 2 }, 'ab', 'a', 'must have a length of at least 2'],
  [{ type: 'array', maxLength: 1 }, [1], [1, 2], 'must have a length of at most 1'],
  [{ ...string, nullable: true }, null, 1, 'must be a string, not an int'],
  [{ type: 'array', items: int }, [1], [1, 'a'], 'at /1 must be an int, not a string'],
  [ref('pair'), ['a', 1], ['a'], 'must have a length of at least 2'],
  [ref('pair'), ['a', 1], ['a', 1, 2], 'must have a length of at most 2'],
  [ref('pair/prefixItems/1'), 1, 'a', 'must be an int, not a string'],
  [ref('tree'), { size: 1, more: 1 }, { size: 1, next: {} }, 'at /next must have the property "size"'],
  [{ type: 'object', additionalProperties: int }, { a: 1 }, { a: true }, 'at /a must be an int, not a bool'],
  [
    { type: 'object', properties: {}, additionalProperties: false },
    {},
    { a: 1 },
    'must not have the property "a"',
  ],
  [
    { type: 'object', properties: { constructor: int } },
    { constructor: 1 },
    {},
    'must have the property "constructor"',
  ],
  [ref('login'), { kind: 'none' }, { kind: 'other' }, 'at /kind must be one of "none", "key"'],
  [ref('login'), { kind: 'key', key: '' }, { kind: 'key' }, 'must have the property "key"'],
  [{ ...int }, new Unknown(), new Secret('hunter2'), 'must be an int, not a string'],
  [
    { type: 'object', additionalProperties: int },
    {},
    new Secret({ hunter2: '' }),
    'has a part that must be an int, not a string',
  ],
  [
    { type: 'object', additionalProperties: false },
    {},
    new Secret({ hunter2: '' }),
    'must not have undeclared properties',
  ],
])('type %# takes one value and refuses another', (type, good, bad, problem) => {
  expect([typeProblem(template, type, good), typeProblem(template, type, bad)]).toEqual([undefined, problem]);
});

test('a secure part is concealed wherever the type puts it, even before its variant is known', () => {
  const logins = [
    { kind: 'key', key: 'a' },
    { kind: new Unknown(), key: 'b' },
  ];
  const concealed = concealSecure(template, { type: 'array', items: ref('login') }, logins, new Budget());
  expect(mask(concealed)).toMatchObject([{ kind: 'key', key: '(secure)' }, { key: '(secure)' }]);
});
