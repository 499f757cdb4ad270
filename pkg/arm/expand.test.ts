// Templates in shapes that only a newer Bicep, or a person, writes.
import { expect, test } from '@jest/globals';
import { expand } from './expand.ts';
import { Facts } from './facts.ts';
import { checkDelegable, checkSupport } from './checks/support.ts';
import { id, moduleOf, resource, rootScope, symbolic, TYPE } from './testing/templates.ts';
import { mask, Secret } from './value.ts';

const moduleId = (name) => `resourceId('Microsoft.Resources/deployments', ${name})`;

/** A module that declares a resource, named and valued as given, and puts out its ID and a secret. */
function module(name, value = null, more = {}) {
  const template = symbolic(
    { r: resource("[parameters('name')]", "[parameters('value')]") },
    {
      parameters: { name: { type: 'string' }, value: { nullable: true } },
      outputs: {
        id: { type: 'string', value: "[reference('r').id]" },
        key: { type: 'securestring', value: 'hunter2' },
      },
    },
  );
  return moduleOf(name, template, { name, value }, more);
}

function run(template, facts = new Facts()) {
  checkSupport(template);
  const steps = expand(rootScope(template, { facts }));
  const bodies = steps.filter(({ kind }) => kind === 'resource').map((step) => mask(step.body()));
  return { steps, values: Object.fromEntries(bodies.map(({ name, value }) => [name, value])) };
}

const loop = { copy: { name: 'loop', count: 2 } };
const LOOP_NAME = "[format('m{0}', copyIndex())]";

test('without a language version, modules are an array and go by their IDs', () => {
  const read = `[reference(${moduleId("'m1'")}, '2025-04-01').outputs.id.value]`;
  const { steps, values } = run({
    resources: [
      module('last', read, { dependsOn: [`[${moduleId("'first'")}]`, 'loop'] }),
      module('first'),
      module(LOOP_NAME, null, loop),
    ],
  });
  expect(values).toEqual({ last: id('m1'), first: null, m0: null, m1: null });
  expect(steps[0].after).toEqual(['#1', 'loop']);
});

test('of two modules with one name, the one that is deployed answers', () => {
  const read = `[listOutputsWithSecureValues(${moduleId("'m'")}, '2025-04-01').id]`;
  const { values } = run({
    resources: [module('m', null, { condition: false }), module('m'), module('last', read)],
  });
  expect(values.last).toBe(id('m'));
});

test.each([
  ["listOutputsWithSecureValues('loop[1]', '2025-04-01')", { id: id('m1'), key: '(secure)' }],
  ["map(references('loop'), lambda('m', lambdaVariables('m').outputs.id.value))", [id('m0'), id('m1')]],
  ["map(references('items', 'full'), lambda('r', lambdaVariables('r').id))", [id('i1')]],
  ["resourceInfo('db')", { id: id('db'), name: 'db', type: TYPE, apiVersion: '2023-10-01-preview' }],
  ["reference('db').properties.host", 'h'],
  ["reference('db').host", 'h'],
  ["coalesce(tryGet(reference('db', '2023-10-01-preview', 'full'), 'host'), 'localhost')", 'h'],
  ["createArray(reference('db').name, reference('db').location)", ['db', 'global']],
  [`reference(resourceId('${TYPE}', 'db'), '2023-10-01-preview').host`, 'h'],
  [`reference(resourceId('${TYPE}', 'db'), '2023-10-01-preview', 'Full').properties.host`, 'h'],
  ["listSecrets('db', '2023-10-01-preview').password", '(secure)'],
  ["tryGet(if(false(), reference('db'), null()), 'properties')", null],
  ['resourceGroup().name', 'g'],
])('%s', (expression, expected) => {
  const facts = new Facts();
  facts.tell({ id: id('db') }, { location: 'global', properties: { host: 'h', name: 'n', location: 'l' } });
  facts.tell({ id: id('db'), method: { name: 'listSecrets', input: {} } }, { password: 'hunter2' });
  const template = symbolic({
    db: resource('db'),
    items: resource("[format('i{0}', copyIndex())]", null, {
      copy: { name: 'items', count: 2 },
      condition: '[equals(copyIndex(), 1)]',
    }),
    loop: module(LOOP_NAME, null, loop),
    web: resource('web', `[${expression}]`),
  });
  expect(run(template, facts).values.web).toEqual(expected);
});

test.each([
  [{ properties: { host: 'h', key: new Secret('hunter2') } }, 'h'],
  [new Secret({ properties: { host: 'h', key: 'hunter2' } }), '(secure)'],
])('what is secret in a record stays so when it is read (%#)', (record, host) => {
  const facts = new Facts();
  facts.tell({ id: id('db') }, record);
  const reads = ["reference('db').properties", "reference('db')", `reference('${id('db')}', 'v')`].flatMap(
    (properties) => [`[${properties}.host]`, `[${properties}.key]`],
  );
  const { values } = run(symbolic({ db: resource('db'), web: resource('web', reads) }), facts);
  expect(values.web).toEqual([host, '(secure)', host, '(secure)', host, '(secure)']);
});

test.each([
  [{ resourceGroup: "[concat('ot', 'her')]" }, 'other'],
  [{ scope: '/planes/radius/local/resourcegroups/other/providers/A.B/c/d' }, 'other'],
  [{ resourceGroup: 'azure', subscriptionId: 's' }, null],
  [{ scope: '/subscriptions/s/resourceGroups/azure' }, null],
  [{ location: 'west' }, null],
])('a module with %j deploys to the Radius group %s', (settings, group) => {
  const [step] = expand(rootScope(symbolic({ m: module('m', null, settings) }), { isDelegated: true }));
  expect(step.foreign.group()).toBe(group);
});

const withValue = (value, more) => symbolic({ web: resource('web', value) }, more);
const withModule = (properties) =>
  symbolic({ m: { ...module('m'), properties: { ...module('m').properties, ...properties } } });
const recursive = [{ namespace: 'n', members: { f: { output: { type: 'int', value: '[n.f()]' } } } }];
const longChain = Object.fromEntries(
  Array.from({ length: 20_000 }, (_item, index) => [`v${index}`, `[variables('v${index + 1}')]`]),
);

test.each([
  ['unknown', 'the template language version 3.0', { languageVersion: '3.0' }],
  ['unsupported', 'an assert statement', withValue(1, { asserts: { a: false } })],
  ['unknown', 'the template setting "invented"', withValue(1, { invented: {} })],
  ['unknown', 'the function invented()', withValue('[concat(subscription(), invented())]')],
  ['unsupported', 'the function subscription()', withValue('[subscription()]')],
  [
    'unknown',
    'the type setting "invented"',
    withValue(1, { definitions: { t: { properties: { a: { invented: [] } } } } }),
  ],
  [
    'unknown',
    'the function invented()',
    symbolic({ first: { type: 'Microsoft.Network/dnsZones' }, m: module('m', '[invented()]') }),
  ],
  [
    'unknown',
    'the template setting "invented"',
    symbolic({ m: moduleOf('m', { invented: 1 }, {}, { resourceGroup: 'other' }) }),
  ],
  ['unknown', 'the module setting "invented"', symbolic({ m: module('m', 1, { invented: 1 }) })],
  ['unknown', 'the module property setting "invented"', withModule({ invented: 1 })],
  ['unsupported', 'a module with an identity', symbolic({ m: module('m', 1, { identity: {} }) })],
  ['unknown', 'the resource setting "method"', symbolic({ a: resource('a', 1, { method: 'PATCH' }) })],
  ['unknown', 'the decorator @retryOn()', symbolic({ a: resource('a', 1, { '@options': { retryOn: [] } }) })],
  [
    'unknown',
    'the function invented()',
    withValue(1, { definitions: { t: { validate: ['[invented()]'] } } }),
  ],
  ['invalid', 'an argument has no value', withModule({ parameters: { name: {} } })],
  ['unsupported', `the type ${TYPE}, which comes from none`, { resources: [{ type: TYPE }] }],
  ['unsupported', 'a linked template', withModule({ template: undefined, templateLink: {} })],
  ['unsupported', 'is not written out', withModule({ template: "[variables('t')]" })],
  ['unsupported', "is not written as 'inner'", withModule({ expressionEvaluationOptions: undefined })],
  ['unsupported', 'a Key Vault reference', withModule({ parameters: { name: { reference: {} } } })],
  ['unsupported', 'outside Radius', withValue("[reference('/subscriptions/a', '1')]")],
  ['invalid', 'does not declare', symbolic({ a: resource('a', 1, { dependsOn: ['gone'] }) })],
  [
    'invalid',
    'condition is false',
    symbolic({ m: module('m', 1, { condition: false }), a: resource('a', "[reference('m')]") }),
  ],
  [
    'invalid',
    '"a" depends on itself',
    withValue("[variables('a')]", { variables: { a: "[variables('a')]" } }),
  ],
  ['invalid', 'nested over 64 deep', withValue('[n.f()]', { functions: recursive })],
  [
    'limit',
    'limit of 5000 resources',
    symbolic(
      Object.fromEntries(
        [...'abcdefg'].map((name) => [name, resource(name, 1, { copy: { name, count: 800 } })]),
      ),
    ),
  ],
  ['limit', 'too long to evaluate', withValue("[variables('v0')]", { variables: longChain })],
])('is refused as %s: %s', (problem, message, template) => {
  expect(() => run(template)).toThrow(
    expect.objectContaining({ problem, message: expect.stringContaining(message) }),
  );
});

test.each([
  [undefined, 'own'],
  [{ k: { namespace: { value: "[concat('gi', 'ven')]" } } }, 'given'],
  [{ k: "[extensions('k').config]" }, 'outer'],
  [{ k: { namespace: "[extensions('k').config.namespace]" } }, 'outer'],
])('a module with the extensionConfigs %j puts its object in %s', (extensionConfigs, namespace) => {
  const withObjects = (defaultValue, resources) => ({
    extensions: { k: { name: 'Kubernetes', config: { namespace: { defaultValue } } } },
    resources,
  });
  const object = {
    extension: 'k',
    type: 'core/ConfigMap',
    apiVersion: 'v1',
    properties: { metadata: { name: 'c' } },
  };
  const m = moduleOf('m', withObjects('own', { object }));
  if (extensionConfigs) m.properties.extensionConfigs = extensionConfigs;
  const { steps } = run(withObjects('outer', { m }));
  expect(steps.find(({ kind }) => kind === 'resource').body().metadata).toEqual({ name: 'c', namespace });
});

test("@onlyIfNotExists() runs here, and is not left to Radius's engine", () => {
  const template = symbolic({
    a: resource('a', 1, { '@options': { onlyIfNotExists: [] } }),
    b: resource('b'),
  });
  expect(run(template).steps.map(({ onlyIfAbsent }) => onlyIfAbsent)).toEqual([true, false]);
  expect(() => checkDelegable(template)).toThrow("@onlyIfNotExists() in a file that needs Radius's engine");
});

test('the ID of a resource whose condition is not known yet is not known through .?', () => {
  const condition = "[reference('db').properties.on]";
  const web = resource('web', "[tryGet(reference('cache'), 'id')]");
  const { values } = run(symbolic({ db: resource('db'), cache: resource('cache', 1, { condition }), web }));
  expect(values.web).toBe('(known after deployment)');
});
