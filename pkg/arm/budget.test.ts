import { describe, expect, jest, test } from '@jest/globals';
import { LIMITS, MIB } from '../base/limits.ts';
import { expand } from './expand.ts';
import { Facts } from './facts.ts';
import { builtIns } from './functions/registry.ts';
import { id, moduleOf, resource, rootScope, symbolic } from './testing/templates.ts';
import { mask, Secret, UNKNOWN_MASK } from './value.ts';

/** Time is limited only where a test is about it, so that a busy machine changes no verdict. */
const UNHURRIED = { ...LIMITS, evaluationMs: 600_000 };

function bodies(template, limits = {}, args = {}, facts = new Facts(), name = 'root') {
  const steps = expand(rootScope(template, { limits: { ...UNHURRIED, ...limits }, facts }, args, name));
  return steps.filter(({ kind }) => kind === 'resource').map((step) => step.body());
}
const refusal = (text, origin = {}) =>
  expect.objectContaining({
    problem: 'limit',
    message: expect.stringContaining(text),
    origin: expect.objectContaining(origin),
  });

const NUMBERED = "[format('r{0}', copyIndex())]";
const loop = (count) => ({ copy: { name: 'loop', count } });
const withValue = (value, more) => symbolic({ web: resource('web', value) }, more);
const parameters = { p: { nullable: true } };
const nested = (depth) => (depth === 0 ? 1 : [nested(depth - 1)]);
const items = (count) => ({ copy: [{ name: 'items', count, input: 1 }] });

describe.each([
  [
    'loopItems',
    '--max-loop-items',
    'a resource loop',
    'web',
    (n) => symbolic({ web: resource(NUMBERED, 1, loop(n)) }),
  ],
  ['loopItems', '--max-loop-items', 'a property loop', 'web', (n) => withValue(items(n))],
  [
    'loopItems',
    '--max-loop-items',
    'a variable loop',
    'items',
    (n) => withValue("[variables('items')]", { variables: items(n) }),
  ],
  [
    'loopItems',
    '--max-loop-items',
    'an output loop',
    'o',
    (n) =>
      symbolic({
        m: moduleOf('m', symbolic({}, { outputs: { o: { type: 'array', copy: { count: n, input: 1 } } } })),
        web: resource('web', "[reference('m').outputs.o.value]"),
      }),
  ],
  [
    'resources',
    '--max-resources',
    'resources in modules',
    'web',
    (n) => symbolic({ m: moduleOf(NUMBERED, withValue(1), {}, loop(n)) }),
  ],
  ['nesting', '--max-nesting', 'a literal', 'web', (n) => withValue(nested(n - 1))],
  ['nesting', '--max-nesting', 'json()', 'web', (n) => withValue(`[length(json('${'['.repeat(n)}1'))]`)],
  ['valueBytes', '--max-value-size', 'a text', 'web', (n) => withValue(`[length(format('{0,${n}}', 1))]`)],
])('%s', (limit, flag, subject, name, template) => {
  test(`allows ${subject} at the limit, and blames it for one more`, () => {
    const limits = { [limit]: 100 };
    expect(bodies(template(100), limits)).not.toEqual([]);
    expect(() => bodies(template(101), limits)).toThrow(refusal(flag, { name }));
  });
});

test('a raised limit holds too', () => {
  const template = symbolic({
    web: resource(NUMBERED, items(1), loop(900)),
    big: resource('big', items(900)),
  });
  expect(bodies(template, { loopItems: 900 })).toHaveLength(901);
});

test.each([
  ['--max-value-size', 'x'.repeat(5 * MIB)],
  ['--max-value-size', new Secret('x'.repeat(5 * MIB))],
  ['--max-nesting', nested(300)],
])('a parameter that nothing reads is held to %s (%#)', (flag, p) => {
  expect(() => bodies(symbolic({}, { parameters }), {}, { p })).toThrow(refusal(flag, { name: 'p' }));
});

describe('memory', () => {
  const limits = { evaluationBytes: 4 * MIB };
  const args = { p: 'x'.repeat(100_000) };
  const fresh = "toUpper(parameters('p'))";
  const names = Array.from({ length: 40 }, (_, index) => `v${index}`);
  const modulesWithin = (depth) =>
    symbolic(depth === 0 ? {} : { m: moduleOf(NUMBERED, modulesWithin(depth - 1), {}, loop(800)) });

  test.each([
    [
      'many values that are each within the limit',
      withValue(
        names.map((name) => `[length(variables('${name}'))]`),
        { parameters, variables: Object.fromEntries(names.map((name) => [name, `[${fresh}]`])) },
      ),
    ],
    [
      'one value in many bodies',
      symbolic({ web: resource(NUMBERED, "[parameters('p')]", loop(40)) }, { parameters }),
    ],
    ['the items of a map', withValue(`[map(range(0, 10000), lambda('x', ${fresh}))]`, { parameters })],
    ['arrays in arrays', withValue("[map(range(0, 10000), lambda('x', range(0, 10000)))]")],
    ['loops within modules within loops', modulesWithin(4)],
  ])('is refused for %s', (_name, template) => {
    expect(() => bodies(template, limits, args)).toThrow(refusal('--max-evaluation-memory'));
  });

  test('that is no longer in use does not count', () => {
    const template = withValue(`[map(range(0, 100), lambda('x', take(${fresh}, 20)))]`, { parameters });
    expect(bodies(template, limits, args)[0].value).toHaveLength(100);
  });

  test('of the earlier steps of a reduce does not count', () => {
    const template = withValue(`[reduce(range(0, 100), '', lambda('a', 'x', ${fresh}))]`, { parameters });
    expect(bodies(template, limits, args)[0].value).toHaveLength(100_000);
  });

  test('that modules share counts once', () => {
    const inner = withValue("[length(parameters('p'))]", { parameters });
    const template = symbolic(
      { m: moduleOf(NUMBERED, inner, { p: "[parameters('p')]" }, loop(100)) },
      { parameters },
    );
    expect(bodies(template, limits, { p: [args.p] })).toHaveLength(100);
  });

  test('is limited for a release as a whole, where a file that is evaluated again counts once', () => {
    const facts = new Facts();
    const template = symbolic({ web: resource(NUMBERED, "[parameters('p')]", loop(15)) }, { parameters });
    for (const file of ['a', 'b', 'a', 'b']) bodies(template, limits, args, facts, file);
    expect(() => bodies(template, limits, args, facts, 'c')).toThrow(
      refusal('the memory to evaluate all files'),
    );
  });
});

// Without the limit, each of these would run for hours or longer.
describe('time', () => {
  const limits = { evaluationMs: 50 };
  const repeat = (step) => `reduce(range(0, 10000), 1, lambda('a', 'x', ${step}))`;
  const endless = withValue(`[${repeat(repeat(repeat(repeat('1'))))}]`);
  const doubling = Array.from({ length: 60 }, (_, n) => [
    `f${n}`,
    { output: { type: 'int', value: n === 0 ? 0 : `[add(n.f${n - 1}(), n.f${n - 1}())]` } },
  ]);
  const variant = { type: 'object', properties: { next: { $ref: '#/definitions/t' } } };
  const chain = (depth) => (depth === 0 ? {} : { next: chain(depth - 1) });

  test.each([
    ['lambdas within lambdas', endless],
    [
      'functions that double the work',
      withValue('[n.f59()]', { functions: [{ namespace: 'n', members: Object.fromEntries(doubling) }] }),
    ],
    [
      'a type whose variants double the work',
      symbolic(
        {},
        {
          definitions: {
            t: {
              type: 'object',
              discriminator: { propertyName: 'kind', mapping: { a: variant, b: variant } },
            },
          },
          parameters: { p: { $ref: '#/definitions/t', defaultValue: chain(100) } },
        },
      ),
    ],
  ])('ends %s', (_name, template) => {
    expect(() => bodies(template, limits)).toThrow(refusal('--max-evaluation-time'));
  });

  test.each(['contains({0}, {1})', "replace({0}, {1}, '')", "like({0}, concat('*', {1}, '*'))"])(
    'ends the single call %s',
    (call) => {
      const p = ['a'.repeat(4_000_000), `${'a'.repeat(1_000_000)}b${'a'.repeat(1_000_000)}`];
      const template = withValue(`[${call.replace(/\{(\d)\}/g, "parameters('p$1')")}]`, {
        parameters: { p0: {}, p1: {} },
      });
      expect(() => bodies(template, limits, { p0: p[0], p1: p[1] })).toThrow(
        refusal('--max-evaluation-time'),
      );
    },
  );

  test('is limited for a release as a whole', () => {
    const facts = new Facts();
    for (const file of ['a', 'b'])
      expect(() => bodies(endless, limits, {}, facts, file)).toThrow(refusal('--max-evaluation-time'));
    expect(() => bodies(withValue(1), limits, {}, facts, 'c')).toThrow(
      refusal('the time to evaluate all files'),
    );
  });
});

describe('no work is repeated', () => {
  function countCalls(name, work) {
    const spy = jest.spyOn(builtIns.get(name), 'run');
    try {
      work();
      return spy.mock.calls.length;
    } finally {
      spy.mockRestore();
    }
  }

  test("for each item of a loop's source", () => {
    const item = "items(parameters('p'))[copyIndex()]";
    const template = symbolic({ web: resource(`[${item}.key]`, `[${item}.value]`, loop(3)) }, { parameters });
    const check = () =>
      expect(bodies(template, {}, { p: { a: 1, b: 2, c: 3 } })).toMatchObject([
        { name: 'a', value: 1 },
        { name: 'b', value: 2 },
        { name: 'c', value: 3 },
      ]);
    expect(countCalls('items', check)).toBe(1);
  });

  test('unless the source depends on the item', () => {
    const template = symbolic({ web: resource(NUMBERED, '[range(copyIndex(), 3)[copyIndex()]]', loop(3)) });
    expect(bodies(template).map(({ value }) => value)).toEqual([0, 2, 4]);
  });

  test('for a value with an unknown part, which each reader still asks for, until it has an answer', () => {
    const facts = new Facts();
    const variables = { v: ["[toUpper('a')]", "[reference('db').host]"] };
    const template = symbolic(
      { db: resource('db'), web: resource(NUMBERED, "[variables('v')]", loop(3)) },
      { variables },
    );
    const readers = expand(rootScope(template, { facts })).filter(({ key }) => key.startsWith('web['));
    const readAll = (value, questions) => () => {
      for (const step of readers)
        expect(facts.collect(() => mask(step.body().value))).toMatchObject({ value, questions });
    };
    expect(countCalls('toupper', readAll(['A', UNKNOWN_MASK], [{ id: id('db') }]))).toBe(1);
    facts.tell({ id: id('db') }, { host: 'h' });
    expect(countCalls('toupper', readAll(['A', 'h'], []))).toBe(1);
  });
});
