import { execFileSync } from 'node:child_process';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, expect, jest, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { createScratch } from '../../../pkg/base/scratch.ts';
import { extender, radiusTemplate } from '../../../pkg/bicep/testing/templates.ts';
import { openWarmCompiler } from '../../../pkg/bicep/testing/test-compiler.ts';
import { preview } from '../../../pkg/render/preview.ts';
import { failuresOf, renderFiles } from '../../../pkg/render/testing/render-files.ts';
import { initialise } from '../run.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());
afterEach(() => void jest.restoreAllMocks());

const APP = radiusTemplate(
  'param application string',
  "resource web 'Applications.Core/containers@2023-10-01-preview' = { name: 'web', properties: { application: application, container: { image: 'web' } } }",
);
const NEW_APP = radiusTemplate(
  "param environment string = 'default'",
  'param application string',
  "resource web 'Radius.Compute/containers@2025-08-01-preview' = { name: 'web', properties: { environment: environment, application: application, containers: {} } }",
);
const environment = (form) =>
  radiusTemplate(
    `resource env 'Applications.Core/environments@2023-10-01-preview' ${form === 'existing' ? "existing = { name: 'e' }" : "= { name: 'e', properties: { compute: { kind: 'kubernetes', namespace: 'n' } } }"}`,
  );
const RECIPE = 'param context object\noutput result object = {}\n';

/** Runs `init` in a new repository with these files, and checks that it changes none of them. */
async function init(given, flags = {}, under = '') {
  await using scratch = await createScratch('init-test');
  for (const [path, content] of Object.entries(given)) {
    await mkdir(dirname(join(scratch.path, path)), { recursive: true });
    await writeFile(join(scratch.path, path), content);
  }
  execFileSync('git', ['init', '--quiet', scratch.path]);
  let output = '';
  for (const stream of [process.stdout, process.stderr])
    jest.spyOn(stream, 'write').mockImplementation((text) => Boolean((output += text)));
  await initialise(join(scratch.path, under), 'flux-system', {
    name: 'shop',
    url: 'https://example.test/shop',
    ...flags,
  });

  const files = {};
  for (const entry of await readdir(scratch.path, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name).slice(scratch.path.length + 1);
    if (entry.isFile() && !path.startsWith('.git/')) files[path] = await readFile(join(scratch.path, path));
  }
  for (const [path, content] of Object.entries(given)) expect(files[path]).toEqual(Buffer.from(content));
  const releases = parseAllDocuments(files[join(under, 'flux/releases.yaml')].toString());
  const [{ spec }] = releases.map((each) => each.toJS());
  const written = Object.keys(files).filter((path) => !(path in given) && !path.endsWith('.yaml'));
  return { files, spec, written: written.sort(), output: output.replaceAll(`${scratch.path}/`, '') };
}

/** What the release that `init` wrote would deploy. */
async function deployed({ files, spec: { path, exclude, environment, application } }) {
  const rendering = await renderFiles(bicep.compiler, files, {
    path,
    exclude,
    named: { environment, application },
  });
  expect(failuresOf(rendering)).toEqual([]);
  return preview(rendering)
    .map(({ type, body }) => `${type}/${body.name}`)
    .sort();
}

test('a lone application gets its parameter file and an environment', async () => {
  const result = await init({ 'app.bicep': APP, 'bicepconfig.json': '{}' });
  expect(await deployed(result)).toEqual([
    'Applications.Core/applications/shop',
    'Applications.Core/containers/web',
    'Applications.Core/environments/default',
  ]);
  expect(result.output).not.toContain('Fill in');
});

test('the environment is of the model that the application is, and replaces a default', async () => {
  const result = await init({ 'apps/shop/.radius/app.bicep': NEW_APP }, {}, 'apps/shop');
  expect(result.files['apps/shop/flux/namespaces.yaml'].toString()).toContain('name: shop\n');
  expect(await deployed(result)).toEqual([
    'Radius.Compute/containers/web',
    'Radius.Core/applications/shop',
    'Radius.Core/environments/default',
  ]);
});

test('the starter of the new model compiles, and no starter deploys a moving tag', async () => {
  const result = await init({}, { types: 'radius' });
  expect(await deployed(result)).toEqual([
    'Radius.Compute/containers/web',
    'Radius.Core/applications/shop',
    'Radius.Core/environments/dev',
  ]);
  expect(result.files['prod/app.bicepparam'].toString()).toMatch(/param image = '.*:\d+\.\d+\.\d+'/);
});

test("modules, recipes, Azure's templates and what Git ignores are no entries", async () => {
  const { written, output, spec } = await init({
    'main.bicep': "module m 'parts/app.bicep' = { name: 'm', params: { application: 'a' } }",
    'parts/app.bicep': APP,
    'env.bicep': environment('new'),
    'recipes/mysql.bicep': RECIPE,
    'recipes/nested.bicep': radiusTemplate('param context object', extender('a')),
    'infra/aks.bicep': "resource c 'Microsoft.ContainerService/managedClusters@2024-01-01' = { name: 'c' }",
    'infra/aks.bicepparam': "using 'aks.bicep'",
    'broken.bicep': "var a = 'never closed",
    'node_modules/x/app.bicep': APP,
    'out/app.bicep': APP,
    '.gitignore': 'out/',
  });
  expect(written).toEqual(['env.bicepparam', 'main.bicepparam']);
  expect(spec.exclude).toEqual(['infra/aks.bicepparam']);
  expect(output).toMatch(/recipes\/mysql.bicep is a recipe.*broken.bicep:1:9: /s);
});

test('an environment that is only referred to is not one that the repository declares', async () => {
  const { written } = await init({
    'app.bicep': APP + environment('existing').replace('extension radius', ''),
  });
  expect(written).toContain('flux/environment.bicep');
});

test('required values are left to the owner, and secure ones to a Secret', async () => {
  const template = `${APP}param image string\nparam count int = 1\n@secure()\nparam password string\n`;
  const result = await init({ 'app.bicep': template });
  expect(result.files['app.bicepparam'].toString().match(/^.*param \w+ =.*$/gm)).toEqual([
    "// param image = ''",
  ]);
  expect(result.spec.parametersFrom).toEqual([{ kind: 'Secret', name: 'shop-parameters' }]);
  expect(result.output).toMatch(
    /app.bicepparam: set image\n.*create secret generic shop-parameters --from-literal=password=/s,
  );
});

test('of the parameter files that exist, the first is deployed, whatever their names', async () => {
  const using = "using '../app.bicep'\n";
  const result = await init({
    'app.bicep': APP,
    'a/dev.bicepparam': using,
    'b/[prod] (eu)+!.bicepparam': `${using}broken`,
  });
  expect(result.written).toEqual(['flux/environment.bicep', 'flux/environment.bicepparam']);
  expect(await deployed(result)).toContain('Applications.Core/containers/web');
  expect(result.output).toContain('give it a release of its own');
});

test('an empty placeholder in one is pointed out', async () => {
  const { output } = await init({
    'app.bicep': APP,
    'app.bicepparam': "using 'app.bicep'\nparam application = ''",
  });
  expect(output).toContain('app.bicepparam:2:21: remove the empty application');
});

test('the manifest of a type that is used is listed, and its missing recipe is named', async () => {
  const manifest = (type) =>
    `namespace: Acme.Data\ntypes:\n  ${type}: { apiVersions: { '2026-01-01': { schema: {} } } }`;
  const { spec, output } = await init({
    'app.bicep': `${APP}extension acme\nresource q 'Acme.Data/queues@2026-01-01' = { name: 'q' }`,
    'types/queues.yaml': manifest('queues'),
    'types/unused.yaml': manifest('topics'),
  });
  expect(spec.resourceTypes).toEqual(['./types/queues.yaml']);
  expect(output).toContain('add recipes for Acme.Data/queues');
});

test('what runs already is taken over only when asked, and after an approval', async () => {
  const placed = { group: 'default', environment: 'prod', application: 'blog' };
  const { spec, written } = await init({ 'app.bicep': APP }, placed);
  expect([written, spec.takeOwnership]).toEqual([['app.bicepparam'], undefined]);
  expect((await init({ 'app.bicep': APP }, { ...placed, takeOwnership: true })).spec).toMatchObject({
    ...placed,
    takeOwnership: true,
    approvePlan: 'manual',
    deletionPolicy: 'Orphan',
  });
});

test('beside recipes alone, the starter is written and the config stays', async () => {
  expect((await init({ 'mysql.bicep': RECIPE, 'bicepconfig.json': '{}' })).written).toContain(
    'bicep/app.bicep',
  );
});

test.each([
  [{ 'app.bicep': APP }, { types: 'radius' }, '--types is for the starter'],
  [{ 'app.bicep': APP }, { takeOwnership: true }, '--take-ownership needs the --group'],
  [{ 'mysql.bicep': RECIPE }, { group: 'g' }, '--group is for templates that exist'],
  [{ 'app.bicep': `<<<<<<< HEAD\n${APP}` }, {}, 'app.bicep:1:1: '],
  [{ 'app.bicep': APP, 'flux/releases.yaml': 'mine' }, {}, 'nothing was written'],
])('it refuses case %#', async (files, flags, message) => {
  await expect(init(files, flags)).rejects.toThrow(message);
});
