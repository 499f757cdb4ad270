// A guard that needs a value from Radius, and that no resource reads.
import { expect, test } from '@jest/globals';
import { API_VERSION, TYPES } from '../stand-ins/repository.ts';
import { cache, Shop } from './shop.ts';

const HOST = "[reference('db').properties.status.host]";
const guard = (value, host) => `[if(equals(${value.slice(1, -1)}, '${host}'), 'ok', fail('wrong host'))]`;

function vaultNamed(name, dependsOn = []) {
  const properties = { name, properties: { data: {} } };
  return { import: 'radius', type: `${TYPES.vault}@${API_VERSION}`, properties, dependsOn };
}

/** The module holds the vault `inner`, and the vault `later` waits for it. */
function inModule(parts) {
  const template = {
    parameters: { host: { type: 'string' } },
    resources: { inner: vaultNamed('inner') },
    ...parts,
  };
  const properties = {
    expressionEvaluationOptions: { scope: 'inner' },
    parameters: { host: { value: HOST } },
    template,
  };
  const m = { type: 'Microsoft.Resources/deployments', name: 'm', properties, dependsOn: ['db'] };
  return { resources: { m, later: vaultNamed('later', ['m']) } };
}

const GIVEN = "[parameters('host')]";
const PLACES = [
  ['an output', (host) => ({ outputs: { check: { type: 'string', value: guard(HOST, host) } } }), []],
  ["a module's variable", (host) => inModule({ variables: { check: guard(GIVEN, host) } }), []],
  [
    "the type of a module's parameter",
    (host) => inModule({ parameters: { host: { type: 'string', allowedValues: [host] } } }),
    [],
  ],
  [
    "a module's output",
    (host) => inModule({ outputs: { check: { type: 'string', value: guard(GIVEN, host) } } }),
    ['PUT inner'],
  ],
];

test.each(PLACES)('%s stops the file as soon as it can be evaluated', async (_name, more, written) => {
  await using shop = new Shop();
  await shop.start({ a: [] }, { a: {} });
  shop.commit({ 'a/main': { resources: [cache('db')], more: more('other.example') } });
  await shop.untilIdle();
  expect(shop.verdict('a')).toMatch(/BuildFailed|InvalidParameters/);
  expect(shop.newWrites()).toEqual(['PUT db:1', ...written]);

  shop.commit({ 'a/main': { resources: [cache('db')], more: more('db.example') } });
  await shop.untilIdle();
  expect(shop.verdict('a')).toBe('Ready');
});

test.each(PLACES)('%s stops the file before any write if Radius has the value', async (_name, more) => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: {} });
  shop.commit({ 'a/main': { resources: [cache('db'), cache('new')], more: more('other.example') } });
  await shop.untilIdle();
  expect(shop.verdict('a')).toMatch(/BuildFailed|InvalidParameters/);
  expect(shop.newWrites()).toEqual([]);
});
