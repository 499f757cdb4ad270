import { inspect } from 'node:util';
import { describe, expect, test } from '@jest/globals';
import { evaluate } from '../expression/evaluate.ts';
import { mask, reveal, Secret, SECRET_MASK, Unknown, UNKNOWN_MASK } from '../value.ts';
import { builtIns } from './registry.ts';
import { run } from './testing/run-expression.ts';

const given = {
  secret: new Secret('hunter2'),
  secrets: new Secret(['hunter2', 'x']),
  vault: new Secret({ hunter2: 'hunter2', none: null }),
  unknown: new Unknown(),
  resource: new Unknown({ id: '/a', properties: new Unknown({ port: 80 }) }),
  mixed: { s: new Secret('hunter2'), u: new Unknown(), p: 1 },
  list: [new Secret('hunter2'), new Unknown(), 1],
};
const [S, U] = [SECRET_MASK, UNKNOWN_MASK];
const item = "lambdaVariables('x')";

describe('moving values keeps each as it is', () => {
  test.each([
    ["createObject('a', unknown(), 'b', 1).b", 1],
    ["union(createObject('a', secret()), createObject('b', 1)).b", 1],
    ["union(mixed(), json('{s:2,u:3}'))", { s: 2, u: 3, p: 1 }],
    ["union(mixed(), json('{s:null}'))", { s: S, u: U, p: 1 }],
    ["union(json('{s:2,u:3}'), mixed())", { s: S, u: U, p: 1 }],
    ["union(createObject('a', mixed()), json('{a:{q:2}}')).a", { s: S, u: U, p: 1, q: 2 }],
    ["shallowMerge(createArray(mixed(), json('{u:2}')))", { s: S, u: 2, p: 1 }],
    ['concat(list(), createArray(2))', [S, U, 1, 2]],
    ['flatten(createArray(list()))', [S, U, 1]],
    ['array(list())', [S, U, 1]],
    ['createArray(first(list()), last(list()), length(list()), empty(list()))', [S, 1, 3, false]],
    ['take(skip(list(), 1), 2)', [U, 1]],
    ['items(mixed())[0]', { key: 'p', value: 1 }],
    ['objectKeys(mixed())', ['p', 's', 'u']],
    ["contains(mixed(), 'u')", true],
    ["tryGet(createObject('a', mixed()), 'a', 'p')", 1],
    ['indexFromEnd(list(), 1)', 1],
    ['if(true(), mixed(), unknown()).p', 1],
    ['coalesce(null(), mixed(), unknown()).p', 1],
    ['and(false(), unknown())', false],
    [`map(list(), lambda('x', string(${item})))`, [S, U, '1']],
    [`mapValues(mixed(), lambda('x', string(${item})))`, { s: S, u: U, p: '1' }],
    ["filter(list(), lambda('x', 'i', less(0, lambdaVariables('i'))))", [U, 1]],
    [`reduce(list(), unknown(), lambda('a', 'x', ${item}))`, 1],
    [`toObject(items(mixed()), lambda('x', ${item}.key), lambda('x', ${item}.value))`, { s: S, u: U, p: 1 }],
    ['resource().ID', '/a'],
    ["tryGet(resource(), 'properties', 'port')", 80],
    ['coalesce(resource(), 1).id', '/a'],
  ])('%s', (expression, expected) => {
    expect(mask(run(expression, given))).toEqual(expected);
  });
});

describe('what depends on a secret is secret as a whole', () => {
  test.each([
    ["format('a{0}', secret())", 'ahunter2'],
    ['length(secret())', 7],
    ['string(createArray(secret()))', '["hunter2"]'],
    ['vault().HUNTER2', 'hunter2'],
    ["tryGet(vault(), 'absent')", null],
    ["createObject('hunter2', 1)[secret()]", 1],
    ['createObject(secret(), 1)', { hunter2: 1 }],
    ["if(empty(secret()), fail('unreached'), 2)", 2],
    ['or(empty(secret()), true())', true],
    ['coalesce(vault().none, 1)', 1],
    ["union(vault(), createObject('none', 1)).none", 1],
    ["union(createArray('hunter2'), createArray(secret()))", ['hunter2']],
    ["map(secrets(), lambda('x', 1))", [1, 1]],
    [`filter(createArray('hunter2', 'b'), lambda('x', equals(${item}, secret())))`, ['hunter2']],
    [
      `sort(createArray('z', secret()), lambda('x', 'y', less(${item}, lambdaVariables('y'))))`,
      ['hunter2', 'z'],
    ],
    ["groupBy(createArray(1), lambda('x', secret()))", { hunter2: [1] }],
  ])('%s', (expression, expected) => {
    const value = run(expression, given);
    expect(value).toBeInstanceOf(Secret);
    expect(reveal(value)).toEqual(expected);
  });

  test('the host gets the items of a secret array as secrets', () => {
    const received = [];
    const call = (name, args) => (name === 'secrets' ? given.secrets : received.push(mask(args)));
    evaluate(`[map(secrets(), lambda('x', reference(${item})))]`, { call });
    expect(received).toEqual([[S], [S]]);
  });
});

test.each([
  'concat(secret(), unknown())',
  'string(mixed())',
  'contains(list(), 2)',
  'resource().properties.host',
  'unknown()[0]',
  'mixed()[unknown()]',
  'createObject(unknown(), 1)',
  "if(unknown(), fail('a'), fail('b'))",
  "and(unknown(), fail('a'))",
  'coalesce(unknown(), 1)',
  "union(mixed(), json('{u:{}}')).u",
  "map(unknown(), lambda('x', fail('a')))",
  "filter(createArray(1), lambda('x', unknown()))",
  "sort(createArray(1, 2), lambda('x', 'y', unknown()))",
])('%s is unknown', (expression) => {
  expect(run(expression, given)).toBeInstanceOf(Unknown);
});

describe('nothing shows a secret', () => {
  function outcome(expression) {
    try {
      return JSON.stringify(mask(run(expression, given)));
    } catch (error) {
      return inspect(error);
    }
  }

  test.each([...builtIns.keys()])('%s()', (name) => {
    const choices = ['secret()', 'secrets()', 'vault()', "'a'", '1', `lambda('x', int(${item}))`];
    const one = choices.map((choice) => [choice]);
    const two = one.flatMap((args) => choices.map((choice) => [...args, choice]));
    const calls = [...one, ...two].map((args) => `${name}(${args.join(', ')})`);
    expect(calls.filter((call) => /hunter2/i.test(outcome(call)))).toEqual([]);
  });

  test.each(['vault().absent', 'mixed()[secret()]', 'list()[length(secret())]', 'fail(base64(secret()))'])(
    '%s withholds the reason',
    (expression) => {
      expect(() => run(expression, given)).toThrow(/: its input is not valid; the reason is withheld/);
    },
  );
});
