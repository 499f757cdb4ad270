import { afterAll, expect, test } from '@jest/globals';
import { extender, radiusTemplate } from '../../bicep/testing/templates.ts';
import { openWarmCompiler } from '../../bicep/testing/test-compiler.ts';
import { resourceId } from '../../radius/ids.ts';
import { failuresOf, renderFiles } from '../testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const failures = async (lines, name, request = {}) =>
  failuresOf(
    await renderFiles(
      bicep.compiler,
      { 'app.bicep': radiusTemplate('param name string', ...lines) },
      { path: 'app.bicep', values: [{ name: 'name', json: name, origin: 'test' }], ...request },
    ),
  );
const ENVIRONMENT = resourceId({ group: 'g', type: 'Applications.Core/environments', name: 'e' });
const application = (more = '') =>
  `resource app 'Applications.Core/applications@2023-10-01-preview' = { name: name, properties: { environment: '${ENVIRONMENT}'${more} } }`;
const observing = (compute) => ({
  observer: { read: async () => ({ record: { properties: { compute } } }) },
});

test.each(['Cart_Service', '2048', 'web-', 'a.b', 'a'.repeat(64)])('%s stalls at its line', async (name) => {
  expect(await failures([extender('it', '', 'name')], name)).toEqual([
    expect.stringContaining(`BuildFailed: app.bicep:3:10: Radius refuses the name "${name}": use up to 63`),
  ]);
});

test.each(['a', 'Cart-2', 'a'.repeat(63)])('%s is a name', async (name) => {
  expect(await failures([extender('it', '', 'name')], name)).toEqual([]);
});

test('in a module, the message also has the lines that call it', async () => {
  const call = (symbol, file, name) =>
    `module ${symbol} '${file}' = { name: '${symbol}', params: { name: ${name} } }`;
  const files = {
    'app.bicep': [call('good', 'outer.bicep', "'web'"), call('bad', 'outer.bicep', "'a_b'")].join('\n'),
    'outer.bicep': `param name string\n${call('inner', 'inner.bicep', 'name')}`,
    'inner.bicep': radiusTemplate('param name string', extender('it', '', 'name')),
  };
  expect(failuresOf(await renderFiles(bicep.compiler, files, { path: 'app.bicep' }))).toEqual([
    expect.stringMatching(/inner.bicep:3:10: .* \(called from outer.bicep:2:8, from app.bicep:2:8\)$/),
  ]);
});

test('Radius checks no name of a dynamic type', async () => {
  const cache =
    "resource it 'Radius.Data/redisCaches@2025-08-01-preview' = { name: name, properties: { environment: 'e' } }";
  expect(await failures([cache], '1_cache')).toEqual([]);
});

test("the release's own application is checked too", async () => {
  const lines = ['param application string', extender('it', 'application: application', 'name')];
  expect(await failures(lines, 'it', { releaseName: '2048' })).toEqual([
    expect.stringContaining(`the release's application: Radius refuses the name "2048"`),
  ]);
});

test.each([
  ['without a Radius to ask', '', {}, 1],
  ['on Kubernetes', '', observing({ kind: 'kubernetes', namespace: 'n' }), 1],
  ['elsewhere', '', observing({ kind: 'aci' }), 0],
  ['with a namespace of its own', ", extensions: [{ kind: 'kubernetesNamespace', namespace: 'n' }]", {}, 0],
])('an application with a capital, %s', async (_case, more, request, count) => {
  expect(await failures([application(more)], 'Shop', request)).toEqual(
    Array(count).fill(expect.stringContaining('write it in lower case')),
  );
});

test("an application's name must fit behind the namespace of an environment that the release declares", async () => {
  const lines = [
    application(),
    "resource env 'Applications.Core/environments@2023-10-01-preview' = { name: 'e', properties: { compute: { kind: 'kubernetes', namespace: 'prod' } } }",
  ];
  expect(await failures(lines, 'a'.repeat(58))).toEqual([]);
  expect(await failures(lines, 'a'.repeat(59))).toEqual([expect.stringContaining('shorten it')]);
});
