import { afterAll, expect, test } from '@jest/globals';
import { extender, radiusTemplate } from '../bicep/testing/templates.ts';
import { openWarmCompiler } from '../bicep/testing/test-compiler.ts';
import { failuresOf, renderFiles } from './testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const files = {
  'app.bicep': radiusTemplate(
    '@secure()\nparam key string',
    '@secure()\nparam password string = newGuid()',
    'param size int = 1',
    extender('r', 'all: [key, password, size]'),
  ),
  'app.bicepparam': "using './app.bicep'\nparam key = az.getSecret('s', 'g', 'vault', 'key')\n",
};

test('the engine gets a Key Vault reference as it is, and our steady newGuid()', async () => {
  const { deployments } = await renderFiles(bicep.compiler, files, { newGuid: () => 'steady' });
  const { reason, parameters } = deployments[0].delegation;
  expect(reason).toBe('app.bicepparam:2:13 uses a Key Vault reference');
  expect(parameters()).toEqual({
    key: { reference: { keyVault: { id: expect.stringMatching(/\/vaults\/vault$/) }, secretName: 'key' } },
    password: { value: 'steady' },
  });
});

test('Direct stalls on a Key Vault reference, at its line', async () => {
  expect(failuresOf(await renderFiles(bicep.compiler, files, { engine: 'Direct' }))).toEqual([
    expect.stringMatching(/^BuildFailed: app.bicepparam:2:13: .* cannot run a Key Vault reference/),
  ]);
});

test('a secure value cannot name an Azure resource, whose ID would show it', async () => {
  const template = `@secure()\nparam key string = newGuid()\nresource zone 'Microsoft.Network/dnsZones@2018-05-01' = { name: key, location: 'global' }\n`;
  const request = { path: 'app.bicep', newGuid: () => 'steady' };
  expect(failuresOf(await renderFiles(bicep.compiler, { 'app.bicep': template }, request))).toEqual([
    expect.stringMatching(/^BuildFailed: app.bicep:3:10: .* a name cannot come from a secure value/),
  ]);
});

test("what is not known is not handed to Radius's engine, unless the release says so", async () => {
  const { output } = await bicep.compile({ 'a.bicep': radiusTemplate(extender('r')) });
  const json = { ...output, resources: { r: { ...output.resources.r, kind: 'invented' } } };
  const unknown = { 'a.json': JSON.stringify(json), 'a.bicepparam': "using 'a.json'" };
  expect(failuresOf(await renderFiles(bicep.compiler, unknown))).toEqual([
    expect.stringMatching(/^BuildFailed: a.bicepparam:1:7: the resource setting "kind" is not known here/),
  ]);
  const { files } = await renderFiles(bicep.compiler, unknown, { engine: 'Radius' });
  expect(files).toMatchObject([{ delegationReason: "the release's engine is Radius", deployment: {} }]);
});
