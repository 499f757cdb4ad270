// Whatever may be shown of an evaluation must be the same for two different secrets.
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { stringifyJson } from '../base/json/json.ts';
import { propertyRuns } from '../base/testing/property.ts';
import { expand } from './expand.ts';
import { EvaluationError } from './expression/errors.ts';
import { evaluate } from './expression/evaluate.ts';
import { shortCircuits } from './expression/short-circuit.ts';
import { Facts } from './facts.ts';
import { inspect } from './functions/inspect.ts';
import { builtIns } from './functions/registry.ts';
import { TemplateError } from './template-error.ts';
import { id, moduleOf, resource, rootScope, symbolic } from './testing/templates.ts';
import { hasSecret, mask, revealKnown, Secret } from './value.ts';

/** For each form that some function reads: a public value, and two secret ones. */
const FORMS = {
  text: ['a', 'hunter2', 'hunter3-longer'],
  digits: ['1', '4242', '53535'],
  small: [1, 2, 0],
  number: [24, 4242, 53535],
  flag: [true, true, false],
  json: ['{"a":1}', '{"hunter2":1}', '["hunter3"]'],
  base64: ['MQ==', btoa('"hunter2"'), btoa('"hunter3"')],
  dataUri: ['data:,a', 'data:,hunter2', 'data:,hunter3'],
  uri: ['http://a/', 'http://hunter2/', 'http://hunter3/b'],
  cidr: ['10.0.0.0/8', '42.42.0.0/16', '53.53.0.0/20'],
  date: ['2020-01-01T00:00:00Z', '4242-01-01T00:00:00Z', '5353-01-01T00:00:00Z'],
  period: ['P1D', 'P4242D', 'P53535D'],
  list: [['a', 'b'], ['hunter2', 'a'], ['hunter3']],
  objects: [[{ a: 1 }], [{ hunter2: 1 }], [{ a: 'hunter3' }, {}]],
  lists: [[['a']], [['hunter2']], [['hunter3'], []]],
  object: [
    { scheme: 'http', host: 'a', a: 1 },
    { scheme: 'http', host: 'hunter2', a: 2, hunter2: 1 },
    { scheme: 'http', host: 'hunter3', a: 3, hunter3: 1 },
  ],
};
const MARKER = /hunter|4242|5353|42\.42|53\.53|aHVudGVy|Imh1bnRl/i;
const valuesAt = (index) =>
  Object.fromEntries(Object.entries(FORMS).map(([form, values]) => [form, values[index]]));
const [PUBLIC, ...SECRETS] = [0, 1, 2].map(valuesAt);

const SOURCES = {
  parameter: "parameters('secret')",
  member: "parameters('typed').secret",
  listSecrets: "listSecrets('db', 'v')",
  output: "listOutputsWithSecureValues('maker', 'v').secret",
};
const X = "lambdaVariables('x')";
const open = (form) => `variables('public').${form}`;
const hidden = (form, source = SOURCES.parameter) => `${source}.${form}`;

const through = { type: 'object' };
const identity = { parameters: [{ name: 'x' }], output: { value: "[parameters('x')]" } };
const relay = symbolic(
  {},
  {
    parameters: { p: through },
    outputs: {
      o: { ...through, value: "[parameters('p')]" },
      loop: { copy: { count: 1, input: "[parameters('p')]" } },
    },
  },
);

/** Each gives a template in which `web` has the value of the expression, by another way. */
const ROUTES = {
  direct: (value) => [{ web: resource('web', value) }],
  variable: (value) => [{ web: resource('web', "[variables('v')]") }, { v: value }],
  function: (value) => [{ web: resource('web', `[n.identity(${value.slice(1, -1)})]`) }],
  loop: (value) => [{ web: resource('web', { copy: [{ name: 'items', count: 1, input: value }] }) }],
  module: (value) => [
    { m: moduleOf('m', relay, { p: { value } }), web: resource('web', "[reference('m').outputs]") },
  ],
};

function throughTemplate(secret, expression, route) {
  const [resources, variables] = ROUTES[route](`[${expression}]`);
  const maker = symbolic({}, { outputs: { secret: { type: 'secureObject', value: secret } } });
  const template = symbolic(
    { db: resource('db'), maker: moduleOf('maker', literally(maker)), ...resources },
    {
      parameters: {
        secret: { type: 'secureObject' },
        typed: { type: 'object', properties: { secret: { type: 'secureObject' } } },
      },
      variables: { public: PUBLIC, ...variables },
      functions: [{ namespace: 'n', members: { identity } }],
    },
  );
  const facts = new Facts();
  facts.tell({ id: id('db'), method: { name: 'listSecrets', input: {} } }, secret);
  const steps = expand(rootScope(template, { facts }, { secret, typed: { secret } }));
  return steps.find(({ key }) => key === 'web').body().value;
}

/** Without a route, there is no template around the expression, which is much quicker. */
function evaluateWith(secret, expression, route) {
  const host = { call: (name) => (name === 'variables' ? PUBLIC : new Secret(secret)) };
  try {
    const value = route ? throughTemplate(secret, expression, route) : evaluate(`[${expression}]`, host);
    return {
      shown: stringifyJson(mask(value)),
      plain: stringifyJson(revealKnown(value)),
      isSecret: hasSecret(value),
    };
  } catch (error) {
    if (!(error instanceof (route ? TemplateError : EvaluationError))) throw error;
    return { error: error.message };
  }
}

/** Escapes the texts that would pass for expressions. */
const literally = (json) => JSON.parse(JSON.stringify(json).replace(/:"\[/g, ':"[['));

/** Returns whether the secret made a difference to a value. */
function expectNoLeak(expression, route) {
  const [one, other] = SECRETS.map((secret) => evaluateWith(secret, expression, route));
  for (const { shown, error } of [one, other])
    expect([expression, shown ?? error]).toEqual([expression, expect.not.stringMatching(MARKER)]);
  if (one.error !== undefined || other.error !== undefined) return one.isSecret ?? other.isSecret ?? false;
  expect([expression, one.shown]).toEqual([expression, other.shown]);
  return one.plain !== other.plain || one.isSecret;
}

const NAMES = [...builtIns.keys(), ...shortCircuits.keys()];
const forms = Object.keys(FORMS);
const LAMBDAS = [X, `equals(${X}, ${hidden('text')})`, `string(${X})`, hidden('text'), hidden('flag')].map(
  (body) => `lambda('x', ${body})`,
);

describe('every function', () => {
  /** Arguments that work, where the same form for each does not. */
  const SIGNATURES = {
    cidrhost: ['cidr', 'small'],
    cidrsubnet: ['cidr', 'number', 'small'],
    datetimeadd: ['date', 'period'],
    join: ['list', 'text'],
    indexfromend: ['list', 'small'],
    tryindexfromend: ['list', 'small'],
    tryget: ['object', 'text'],
    padleft: ['text', 'small'],
    skip: ['text', 'small'],
    take: ['text', 'small'],
    substring: ['text', 'small'],
    filter: ['list', LAMBDAS[1]],
    sort: ['list', LAMBDAS[1]],
    map: ['list', LAMBDAS[0]],
    groupby: ['list', LAMBDAS[0]],
    toobject: ['list', LAMBDAS[0]],
    mapvalues: ['object', LAMBDAS[0]],
    reduce: ['list', 'text', LAMBDAS[0]],
  };
  const NEVER_A_VALUE_OF_A_SECRET = ['true', 'false', 'null', 'fail'];

  test.each(NAMES)('%s() hides a secret in any position', (name) => {
    const count = builtIns.get(name)?.arity[0] ?? (name === 'if' ? 3 : 2);
    const signatures = SIGNATURES[name]
      ? [SIGNATURES[name]]
      : forms.map((form) => Array(count || 2).fill(form));
    const outcomes = signatures.flatMap((signature) =>
      signature.map((_form, position) => {
        const args = signature.map((form, index) =>
          form in FORMS ? (index === position ? hidden : open)(form) : form,
        );
        return expectNoLeak(`${name}(${args.join(', ')})`);
      }),
    );
    expect(outcomes.includes(true)).toBe(!NEVER_A_VALUE_OF_A_SECRET.includes(name));
  });
});

test('no composition of functions, lambdas, keys, modules and outputs shows a secret', () => {
  const form = fc.constantFrom(...forms);
  const leaf = fc.oneof(
    form.map(open),
    fc.tuple(form, fc.constantFrom(...Object.values(SOURCES))).map((choice) => hidden(...choice)),
  );
  const { expression } = fc.letrec((tie) => ({
    call: fc.constantFrom(...NAMES).chain((name) => {
      const { arity: [least, most] = [2, 3], lambdasFrom = Infinity } = builtIns.get(name) ?? {};
      const lambda = fc.oneof(
        fc.constantFrom(...LAMBDAS),
        tie('expression').map((body) => `lambda('x', ${body})`),
      );
      return fc
        .integer({ min: least, max: Math.min(most, least + 2) })
        .chain((length) =>
          fc.tuple(
            ...Array.from({ length }, (_, index) => (index < lambdasFrom ? tie('expression') : lambda)),
          ),
        )
        .map((args) => `${name}(${args.join(', ')})`);
    }),
    shaped: fc
      .tuple(
        fc.constantFrom(
          '{0}[{1}]',
          'createObject({0}, {1})',
          "createObject('a', {0}, 'b', {1})",
          'createArray({0}, {1})',
          'utcNow({0})',
          "resourceId('A.B/c', {0})",
          'reference({0})',
          'variables({0})',
          "listSecrets('db', {0}, {1})",
        ),
        leaf,
        tie('expression'),
      )
      .map(([shape, ...parts]) => shape.replace(/\{(\d)\}/g, (_, index) => parts[index])),
    expression: fc.oneof({ depthSize: 'small' }, { weight: 6, arbitrary: leaf }, tie('shaped'), {
      weight: 2,
      arbitrary: fc.constant(null).chain(() => tie('call')),
    }),
  }));
  const wrapped = fc
    .tuple(
      fc.constantFrom('string({0})', 'createArray({0})', '{0}', "map(createArray(1), lambda('x', {0}))"),
      expression,
    )
    .map(([shape, part]) => shape.replace('{0}', () => part));
  const routes = new Set();
  fc.assert(
    fc.property(wrapped, fc.constantFrom(...Object.keys(ROUTES)), (text, route) => {
      if (expectNoLeak(text, route)) routes.add(route);
    }),
    propertyRuns(1, 200),
  );
  expect([...routes].sort()).toEqual(Object.keys(ROUTES).sort());
});

test('an output whose loop a secret counts is secret', () => {
  const template = {
    parameters: { p: { type: 'secureString' } },
    outputs: { o: { type: 'array', copy: { count: "[length(parameters('p'))]", input: 1 } } },
  };
  expect(mask(rootScope(template, {}, { p: 'hunter2' }).outputs())).toEqual({ o: '(secure)' });
});

test("an error of JavaScript's own does not quote a secret", () => {
  expect(() => inspect([new Secret('hunter2')], ([text]) => BigInt(text))).toThrow('the reason is withheld');
});
