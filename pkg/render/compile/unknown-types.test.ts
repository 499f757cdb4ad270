import { afterAll, expect, test } from '@jest/globals';
import { generateExtension, versionedTypes } from '../../bicep/extensions/generate.ts';
import { openWarmCompiler } from '../../bicep/testing/test-compiler.ts';
import { parseManifest } from '../../radius/resource-types/manifest.ts';
import { failuresOf, renderFiles } from '../testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const [OLD, NEW] = ['2023-10-01-preview', '2025-08-01-preview'];
const resourceTypes = parseManifest(
  "namespace: Acme.Data\ntypes: { databases: { apiVersions: { '2026-01-01': { schema: {} } } } }",
  'types.yaml',
  'types.yaml',
);
const acme = {
  'bicepconfig.json': '{ "extensions": { "acme": "acme.tgz" } }',
  'acme.tgz': await generateExtension('acme', versionedTypes(resourceTypes)),
};
const KUBERNETES = "extension kubernetes with { namespace: 'n', kubeConfig: '' }";
const declare = (type) => `resource it '${type}' = { name: 'it', properties: { environment: 'e' } }`;
const render = (text, files = {}, request = {}) =>
  renderFiles(bicep.compiler, { 'app.bicep': text, ...acme, ...files }, { path: 'app.bicep', ...request });

test.each([
  ['radius', `Applications.Core/extender@${OLD}`, `did you mean Applications.Core/extenders@${OLD}?`],
  ['radius', `Radius.Compute/container@${NEW}`, `did you mean Radius.Compute/containers@${NEW}?`],
  ['radius', `Aplications.Core/containers@${OLD}`, `did you mean Applications.Core/containers@${OLD}?`],
  ['radius', `Applications.Core/redisCaches@${OLD}`, `mean Applications.Datastores/redisCaches@${OLD}?`],
  ['radius', 'Applications.Core/containers@2023-10-01', `has no API version 2023-10-01: use ${OLD}`],
  ['radius', `Radius.Data/warehouses@${NEW}`, 'correct it, or load the extension that has it'],
  ['acme', 'Acme.Data/databases@2026-01-02', 'has no API version 2026-01-02: use 2026-01-01'],
  ['acme', 'Acme.Data/database@2026-01-01', 'did you mean Acme.Data/databases@2026-01-01?'],
  ['acme', 'Acme.Dta/databases@2026-01-01', 'did you mean Acme.Data/databases@2026-01-01?'],
  ['acme', 'Acme.Data/queues@2026-01-01', 'correct it, or load the extension that has it'],
  ['acme', `Applications.Core/extenders@${OLD}`, 'add "extension radius"'],
])('with extension %s, the type %s stalls', async (extension, type, remedy) => {
  const failures = failuresOf(await render(`extension ${extension}\n${declare(type)}`));
  expect(failures).toEqual([expect.stringMatching(/^BuildFailed: app.bicep:2:10: /)]);
  expect(failures[0]).toContain(remedy);
});

test.each([
  ['in a module', "module m 'm.bicep' = { name: 'm' }", {}, 'm.bicep:2:10'],
  ['whose warning is switched off', 'extension radius\n#disable-next-line BCP081\n%', {}, 'app.bicep:3:10'],
  ['beside Kubernetes', `extension radius\n${KUBERNETES}\n%`, {}, 'app.bicep:3:13'],
  [
    'beside another error',
    'extension radius\n%\nvar broken = 1 + true',
    {},
    'app.bicep:3:14: .*\napp.bicep:2:13',
  ],
  ["for Radius's engine", 'extension radius\n%', { engine: 'Radius' }, 'app.bicep:2:10'],
])('so does one %s', async (_case, text, request, place) => {
  const typo = declare(`Applications.Core/extender@${OLD}`);
  const rendering = await render(
    text.replace('%', typo),
    { 'm.bicep': `extension radius\n${typo}` },
    request,
  );
  expect(failuresOf(rendering)).toEqual([expect.stringMatching(`^BuildFailed: ${place}: .*did you mean`)]);
});

test.each([
  ['', '@2023-10-01-preveiw'],
  ['', '@v1'],
  ['', ''],
  [KUBERNETES, '@v1'],
])('a version that is not even one stalls with the right one, case %#', async (line, version) => {
  const text = `extension radius\n${line}\n${declare(`Applications.Core/extenders${version}`)}`;
  expect(failuresOf(await render(text))).toEqual([expect.stringContaining(`: use ${OLD}`)]);
});

test("a manifest's type needs a line that loads its extension", async () => {
  const text = `extension radius\n${declare('Acme.Data/databases@2026-01-01')}`;
  expect(failuresOf(await render(text, {}, { resourceTypes }))).toEqual([
    expect.stringContaining('load its extension here too'),
  ]);
});

test.each(['Microsoft.Network/dnsZones@2099-01-01', 'Oracle.Database/autonomousDatabases@2023-09-01'])(
  "%s may be Azure's, and is handed off",
  async (type) => {
    const rendering = await render(`extension radius\nextension acme\n${declare(type)}`);
    expect(failuresOf(rendering)).toEqual([]);
    expect(rendering.files[0].delegationReason).toContain(type.split('@')[0]);
  },
);
