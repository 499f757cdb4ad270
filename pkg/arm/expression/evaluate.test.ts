import { describe, expect, test } from '@jest/globals';
import { mask, Secret, SECRET_MASK, Unknown, UNKNOWN_MASK } from '../value.ts';
import { EvaluationError, UnsupportedError } from './errors.ts';
import { evaluate, isBuiltIn } from './evaluate.ts';

const answers = new Map([
  ['nothing', () => null],
  ['unknown', () => new Unknown()],
  ['secret', ([value]) => new Secret(value)],
  ['ns.echo', (args) => args],
  ['copyindex', (args) => `host ${args}`],
]);
const host = { call: (name, args) => answers.get(name)?.(args) };

test('evaluates expressions in values and keys, and leaves text alone', () => {
  const json = { "[concat('a', 'b')]": ['[add(1, 2)]', '[[x]', '[x', '[x] ', 1n << 60n, null] };
  expect(evaluate(json, host)).toEqual({ ab: [3, '[x]', '[x', '[x] ', 1n << 60n, null] });
});

test('a result is never evaluated again', () => {
  expect(evaluate("[concat('[', 'add(1, 2)]')]", host)).toBe('[add(1, 2)]');
});

test('other functions go to the host, in lower case and with evaluated arguments', () => {
  expect(evaluate('[NS.Echo(ADD(1, 2), nothing())]', host)).toEqual([3, null]);
});

test.each(['environment', 'constructor'])('%s() is unsupported if the host lacks it', (name) => {
  const attempt = () => evaluate(`[${name}()]`, host);
  expect(attempt).toThrow(UnsupportedError);
  expect(attempt).toThrow(expect.objectContaining({ construct: `the function ${name}()` }));
});

test("the host's errors pass through lambdas and secrets unchanged", () => {
  const pending = new Error('not deployed yet');
  const call = (name) => {
    if (name === 'reference') throw pending;
    return new Secret([1]);
  };
  expect(() => evaluate("[map(secret(), lambda('x', reference()))]", { call })).toThrow(pending);
});

test('knows its own functions in any letter case', () => {
  const names = ['IF', 'uniqueString', 'lambda', 'lambdaVariables', 'copyIndex', 'reference', 'toString'];
  expect(names.filter(isBuiltIn)).toEqual(['IF', 'uniqueString', 'lambda', 'lambdaVariables']);
});

test('property access prefers the exact spelling', () => {
  expect(evaluate(["[json('{ab:1,AB:2}').AB]", "[json('{ab:1}').aB]"], host)).toEqual([2, 1]);
});

test('__proto__ is an ordinary key', () => {
  const value = evaluate(JSON.parse('{"__proto__": "[json(\'{__proto__:1}\').__proto__]"}'), host);
  expect(Object.entries(value)).toEqual([['__proto__', 1]]);
});

test('the deepest expression that parses can be evaluated', () => {
  expect(evaluate(`[${'if(true(), '.repeat(400)}1${', 2)'.repeat(400)}]`, host)).toBe(1);
});

test.each([
  ["[json('{a:1}').constructor]", "property access: there is no property 'constructor'; the object has 'a'"],
  ['[createArray(1)[1]]', 'property access: the index 1 is outside an array of length 1'],
  ['[createArray().length]', "property access: an array has no property 'length'"],
  ['[not()]', 'not(): the number of arguments must be 1, not 0'],
  ['[if(1, 2, 3)]', 'if(): expected a boolean, not an integer'],
  ["[createArray(lambda('x', 1))]", 'createArray(): argument 1 cannot be a lambda'],
  ["[lambdaVariables('x')]", "lambdaVariables(): no enclosing lambda has the parameter 'x'"],
  [{ a: 1, "['a']": 2 }, "an object: the property 'a' appears twice"],
])('refuses %j', (json, message) => {
  expect(() => evaluate(json, host)).toThrow(new EvaluationError(message));
});

describe('property loops', () => {
  const loop = (name, count, input) => ({ copy: [{ name, count, input }] });

  test('become arrays beside the other properties', () => {
    const json = { a: 1, ...loop('ports', '[add(1, 1)]', { port: "[copyIndex('Ports', 80)]" }) };
    expect(evaluate(json, host)).toEqual({ a: 1, ports: [{ port: 80 }, { port: 81 }] });
  });

  test('see the index of an enclosing loop', () => {
    const inner = loop('b', "[copyIndex('a', 1)]", "[format('{0}{1}', copyIndex('a'), copyIndex('b'))]");
    expect(evaluate(loop('a', 2, inner), host)).toEqual({ a: [{ b: ['00'] }, { b: ['10', '11'] }] });
  });

  test('leave other indexes to the host', () => {
    const json = loop('a', 1, ['[copyIndex()]', '[copyIndex(1)]', "[copyIndex('b')]"]);
    expect(evaluate(json, host)).toEqual({ a: [['host ', 'host 1', 'host b']] });
  });

  test.each([
    [0, []],
    ['[unknown()]', UNKNOWN_MASK],
    ['[secret(0)]', SECRET_MASK],
  ])('with the count %s do not evaluate their input', (count, expected) => {
    expect(mask(evaluate({ b: 1, ...loop('a', count, "[fail('x')]") }, host))).toEqual({ a: expected, b: 1 });
  });

  test.each([-1, '2'])('refuse the count %j', (count) => {
    expect(() => evaluate(loop('a', count, 1), host)).toThrow(
      "the loop 'a': its count must be an integer of 0 or more",
    );
  });

  test.each([[true], [[]], [[{ name: 'a', count: 1 }]], [{ name: 'a', count: 1, input: 1 }]])(
    'a copy of %j is data',
    (copy) => {
      expect(evaluate({ copy }, host)).toEqual({ copy });
    },
  );
});
