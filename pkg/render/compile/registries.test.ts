import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from '@jest/globals';
import tar from 'tar-stream';
import { loopbackKeyPair, startRegistry } from '../../bicep/registry/testing/test-registry.ts';
import { extender, radiusTemplate } from '../../bicep/testing/templates.ts';
import { loopbackAgent, openWarmCompiler } from '../../bicep/testing/test-compiler.ts';
import { stringifyJson } from '../../base/json/json.ts';
import { failuresOf, propertiesByName, renderFiles } from '../testing/render-files.ts';

const keyPair = await loopbackKeyPair();
const registry = await startRegistry(keyPair);
const bicep = await openWarmCompiler({
  allowedRegistries: [registry.host, 'biceptypes.azurecr.io', 'down.invalid'],
  registryAgent: loopbackAgent(keyPair.cert),
});
afterAll(() => Promise.all([bicep, registry].map((each) => each[Symbol.asyncDispose]())));

const render = (files) => renderFiles(bicep.compiler, files);
const alone = (template, files) =>
  render({ 'a.bicepparam': "using 'a.bicep'", 'a.bicep': template, ...files });
const radiusFrom = (radius) => ({ 'bicepconfig.json': JSON.stringify({ extensions: { radius } }) });

test('a registry serves a module, an import, and a template through an alias', async () => {
  const module = radiusTemplate(
    '@export()\nvar size = 3',
    'param name string',
    extender('r', 'n: name', 'name'),
  );
  registry.publish('lib/m', '1', stringifyJson((await bicep.compile({ 'm.bicep': module })).output));
  const address = `br:${registry.host}/lib/m:1`;
  const before = registry.requests.length;
  const rendering = await alone(
    `import { size } from '${address}'\nmodule m '${address}' = { name: 'm', params: { name: 'size\${size}' } }`,
    {
      'b.bicepparam': "using 'br/own:m:1'\nparam name = 'b'",
      'bicepconfig.json': JSON.stringify({
        moduleAliases: { br: { own: { registry: registry.host, modulePath: 'lib' } } },
      }),
    },
  );
  expect(propertiesByName(rendering)).toMatchObject({ size3: { n: 'size3' }, b: { n: 'b' } });
  expect(registry.requests.length - before).toBe(2);
});

test.each([
  [
    "\nmodule m 'br:down.invalid/m:1' = {}",
    {},
    /^RegistryUnavailable: a.bicep:2:10: br:down.invalid\/m:1 cannot be reached \(ENOTFOUND\)/,
  ],
  [`module m 'br:${registry.host}/m:2' = {}`, {}, /^RegistryUnavailable: a.bicep:1:10: .* does not exist/],
  [
    '',
    { 'a.bicepparam': "// c\nusing 'br:other.invalid/m:1'" },
    /^BuildFailed: a.bicepparam:2:7: .* not in an allowed registry/,
  ],
  ['', { 'a.bicepparam': "using 'ts:a/b/c:1'" }, /^BuildFailed: a.bicepparam:1:7: template specs/],
  ["module m 'ts/own:c:1' = {}", {}, /^BuildFailed: a.bicep:1:10: template specs/],
  ["extension 'br:other.invalid/e:1'", {}, /^BuildFailed: a.bicep:1:11: .* not in an allowed registry/],
  [
    'extension radius',
    radiusFrom('br:other.invalid/e:1'),
    /^BuildFailed: bicepconfig.json:1:25: .* not in an allowed/,
  ],
  ['extension radius', radiusFrom('ts:a/b/c:1'), /^BuildFailed: bicepconfig.json:1:25: /],
])('what cannot be had is reported at its line (%#)', async (template, files, expected) => {
  expect(failuresOf(await alone(template, files))).toEqual([expect.stringMatching(expected)]);
});

test.each([
  ['module', "module m '%' = { name: 'm' }"],
  ['extension', "extension '%'"],
])('a damaged %s stalls its file', async (kind, template) => {
  registry.publish('damaged', kind, 'not what it should be', kind);
  const rendering = await alone(template.replace('%', `br:${registry.host}/damaged:${kind}`));
  expect(failuresOf(rendering)).toEqual([expect.stringMatching(/^BuildFailed: a.bicep:1:1\d: /)]);
  expect(failuresOf(rendering)[0]).not.toContain(bicep.folder);
});

test("an extension that calls itself Radius does not change another file's types", async () => {
  const pack = tar.pack();
  const settings = { name: 'Radius', version: 'latest', isSingleton: false };
  pack.entry({ name: 'index.json' }, JSON.stringify({ resources: {}, resourceFunctions: {}, settings }));
  pack.finalize();
  registry.publish('types', '1', gzipSync(await buffer(pack)), 'extension');
  const warningsWith = async (line) =>
    (await bicep.compile({ 'a.bicep': `${line}\n${extender('own')}` })).warnings;
  expect(await warningsWith(`extension 'br:${registry.host}/types:1'`)).toEqual([
    expect.stringContaining('BCP081'),
  ]);
  expect(await warningsWith('extension radius')).toEqual([]);
});

test("the archive serves, with a warning, when Radius's registry cannot be reached", async () => {
  const rendering = await alone(
    radiusTemplate(extender('a')),
    radiusFrom('br:biceptypes.azurecr.io/radius:latest'),
  );
  expect(Object.keys(propertiesByName(rendering))).toEqual(['a']);
  expect(rendering.files[0].warnings).toEqual([
    expect.stringMatching(/^bicepconfig.json:1:25: br:\S+ cannot be reached, so the built-in/),
  ]);
});
