import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { artifactOf, downloadableArtifact } from '../../api/config-map-source.ts';
import { deletesItsResources, type RadiusRelease } from '../../api/release.ts';
import type { DataObject } from '../../pkg/kube/objects.ts';
import { bundleCommand } from '../commands/bundle.ts';
import { applyPluginParameters } from './plugin-parameters.ts';
import { type BundleFlags, makeBundle } from './run.ts';

const scratch = mkdtempSync(join(tmpdir(), 'bundle-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function repository(files: Record<string, string | Buffer>): string {
  const root = mkdtempSync(join(scratch, 'repo-'));
  for (const [path, content] of Object.entries({ '.git/HEAD': '', ...files })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

async function bundle(path: string, flags: BundleFlags = {}, environment = {}) {
  const { objects, warnings } = await makeBundle({ path, flags, environment, defaultNamespace: 'default' });
  const [configMap, release] = objects as [DataObject, RadiusRelease];
  const input = Buffer.from((await downloadableArtifact(configMap)).url.split(',')[1] ?? '', 'base64');
  const tar = (...args: string[]) => execFileSync('tar', args, { input, encoding: 'utf8' });
  const paths = tar('-tzf', '-').trim().split('\n');
  return { objects, configMap, release, warnings, paths, read: (file: string) => tar('-xzOf', '-', file) };
}

const SHOP = {
  'bicepconfig.json': '{ "extensions": { "mine": "./types/mine.tgz" } }',
  'types/mine.tgz': Buffer.from([0x1f, 0x8b, 0]),
  'prod/app.bicepparam':
    "using '../bicep/app.bicep'\nextends '../base/base.bicepparam'\nparam a = readEnvironmentVariable('FROM_A_SECRET')",
  'base/base.bicepparam': 'using none',
  'bicep/app.bicep': "extension mine\nmodule db './db.bicep' = {}\nvar a = loadTextContent('../data/a.txt')",
  'bicep/db.bicep': '',
  'bicep/unused.bicep': '',
  'data/a.txt': 'a',
  'prod/README.md': '',
};
const REACHED = [
  ...['base/base.bicepparam', 'bicep/app.bicep', 'bicep/db.bicep', 'bicepconfig.json', 'data/a.txt'],
  ...['prod/app.bicepparam', 'types/mine.tgz'],
];

test('it holds what the folder reaches, and its release pins that', async () => {
  const { paths, configMap, release } = await bundle(join(repository(SHOP), 'prod'));
  expect(paths).toEqual(REACHED);
  expect(release).toEqual({
    apiVersion: 'radius.contrib.fluxcd.io/v1alpha1',
    kind: 'RadiusRelease',
    metadata: { name: 'prod', namespace: 'default' },
    spec: {
      sourceRef: { kind: 'ConfigMap', name: 'prod', digest: artifactOf(configMap).digest },
      path: './prod',
      interval: '10m',
      prune: false,
      deletionPolicy: 'Delete',
    },
  });
});

test.each<[BundleFlags, string, { prunes: boolean; deletes: boolean }]>([
  [{}, '{}', { prunes: false, deletes: true }],
  [{ prune: true }, '{}', { prunes: true, deletes: true }],
  [{ prune: false }, '{}', { prunes: false, deletes: false }],
  [{ spec: 'prune: false' }, '{}', { prunes: false, deletes: false }],
  [{ deletionPolicy: 'Orphan' }, '{}', { prunes: false, deletes: false }],
  [{}, '{prune: true}', { prunes: true, deletes: true }],
  [{}, '{prune: false}', { prunes: false, deletes: false }],
  [{}, '{deletionPolicy: Orphan}', { prunes: false, deletes: false }],
])('with the flags %j and the file %s, it does %j', async (flags, spec, expected) => {
  const root = repository({
    ...SHOP,
    'r.yaml': `kind: RadiusRelease\nmetadata: {name: shop}\nspec: ${spec}`,
  });
  const { release } = await bundle(join(root, 'prod'), { ...flags, release: join(root, 'r.yaml') });
  expect({ prunes: release.spec.prune, deletes: deletesItsResources(release) }).toEqual(expected);
});

test('a linked parameter file is refused, since the bundle would lack it', async () => {
  const root = repository(SHOP);
  symlinkSync('../base/base.bicepparam', join(root, 'prod/more.bicepparam'));
  await expect(bundle(join(root, 'prod'))).rejects.toThrow('more.bicepparam is a symbolic link');
});

test('only the reached content shows in the output', async () => {
  const first = await bundle(join(repository(SHOP), 'prod'));
  const other = repository({
    ...Object.fromEntries(Object.entries(SHOP).reverse()),
    'prod/README.md': 'new',
  });
  utimesSync(join(other, 'data/a.txt'), 5, 5);
  chmodSync(join(other, 'data/a.txt'), 0o755);
  expect(JSON.stringify((await bundle(join(other, 'prod'))).objects)).toBe(JSON.stringify(first.objects));
  const changed = await bundle(join(repository({ ...SHOP, 'data/a.txt': 'b' }), 'prod'));
  expect(changed.release.spec.sourceRef.digest).not.toBe(first.release.spec.sourceRef.digest);
});

test('a commit that touches nothing that the bundle reaches leaves it as it was', async () => {
  const at = async (revision: string, more = {}) => {
    const path = join(repository({ ...SHOP, ...more }), 'prod');
    return (await bundle(path, { exclude: ['old.*'] }, { ARGOCD_APP_REVISION: revision })).objects;
  };
  const others = { 'prod/old.bicepparam': '', 'dev/app.bicepparam': '', 'dev/db.biceparam': '' };
  expect(await at('two', others)).toEqual(await at('one'));
});

test('the commit is the revision only on request', async () => {
  const path = join(repository(SHOP), 'prod');
  const environment = { ARGOCD_APP_REVISION: 'abcdef', ARGOCD_APP_REVISION_SHORT: 'abc' };
  const revisionFor = async (revision: string) =>
    artifactOf((await bundle(path, { revision }, environment)).configMap).revision;
  expect(await revisionFor('v1 $HOME')).toBe('v1 $HOME');
  expect(await revisionFor('$ARGOCD_APP_REVISION')).toBe('abcdef');
  expect(await revisionFor('main@${ARGOCD_APP_REVISION_SHORT}')).toBe('main@abc');
  await expect(revisionFor('$ARGOCD_APP_REVISIONS')).rejects.toThrow(
    'ARGOCD_APP_REVISIONS, which is not set',
  );
});

test('each text file is a key of its own, so that a diff shows it', async () => {
  const { configMap } = await bundle(join(repository(SHOP), 'prod'));
  expect(configMap.data).toMatchObject({ 'bicep_app.bicep': SHOP['bicep/app.bicep'], 'data_a.txt': 'a' });
  expect(configMap.binaryData).toEqual({ 'types_mine.tgz.bin': 'H4sA' });
});

test('paths that make the same key, or no valid one, stay apart', async () => {
  const long = `${'d'.repeat(200)}/${'e'.repeat(200)}`;
  const names = [
    'a/b',
    'a_b',
    'a b',
    'a_b-2',
    '..a',
    '__proto__',
    'artifact.tar.gz',
    'flux-radius.bundle.json',
    long,
    `x${long}`,
  ];
  const root = repository({
    ...Object.fromEntries(names.map((name) => [name, `of ${name}`])),
    'app.bicep': names.map((name, index) => `var v${index} = loadTextContent('${name}')`).join('\n'),
  });
  const { configMap, read } = await bundle(join(root, 'app.bicep'), { name: 'shop' });
  for (const name of names) expect(read(name)).toBe(`of ${name}`);
  for (const key of Object.keys(configMap.data ?? {})) expect(key).toMatch(/^(?!\.\.)[-.\w]{1,253}$/);
});

test("Argo CD's annotations reach both objects, so that they are synced together", async () => {
  const annotations = {
    'argocd.argoproj.io/sync-wave': '-1',
    'argocd.argoproj.io/sync-options': 'Delete=false',
    'argocd.argoproj.io/tracking-id': 'shop',
    team: 'a',
  };
  const root = repository({
    ...SHOP,
    'data/a.txt': randomBytes(190_000),
    'r.yaml': JSON.stringify({ kind: 'RadiusRelease', metadata: { annotations } }),
    'unquoted.yaml': 'kind: RadiusRelease\nmetadata: {annotations: {argocd.argoproj.io/sync-wave: 1}}',
  });
  const [path, file] = [join(root, 'prod'), join(root, 'r.yaml')];
  const { configMap, release } = await bundle(path, { release: file });
  expect(release.metadata.annotations).toEqual(annotations);
  expect(configMap.metadata.annotations).toEqual({
    'argocd.argoproj.io/sync-wave': '-1',
    'argocd.argoproj.io/sync-options': 'Delete=false,ServerSideApply=true',
    'kustomize.toolkit.fluxcd.io/substitute': 'disabled',
  });
  for (const flags of [{ release: file }, { templatesOnly: true }])
    for (const { metadata } of (await bundle(root, { ...flags, name: 'shop', syncWave: '2' })).objects)
      expect(metadata.annotations?.['argocd.argoproj.io/sync-wave']).toBe('2');
  await expect(bundle(path, { release: join(root, 'unquoted.yaml') })).rejects.toThrow('in quotes');
});

test('text that is too large for client-side apply is archived, if that makes it fit', async () => {
  const { configMap, warnings, read } = await bundle(
    join(repository({ ...SHOP, 'data/a.txt': '<'.repeat(50_000) }), 'prod'),
  );
  expect([Object.keys(configMap.binaryData ?? {}), warnings]).toEqual([['artifact.tar.gz'], []]);
  expect(read('data/a.txt')).toHaveLength(50_000);
});

test('a mistyped parameter file is there without its content, so that the controller deletes nothing for it', async () => {
  const { read } = await bundle(join(repository({ ...SHOP, 'prod/db.biceparam': 'private' }), 'prod'));
  expect(read('prod/db.biceparam')).toMatch(/^\/\/ .*\n$/);
});

test('templates of another Application are not looked for, unless the bundle is a template source too', async () => {
  const root = repository({
    'prod/a.bicepparam': "using '../../shop-app/app.bicep'",
    'prod/b.bicepparam': "using './b.bicep'",
    'prod/b.bicep': '',
  });
  const apart = await bundle(join(root, 'prod'), { templateSource: ['shop-app'] });
  expect(apart.paths).toEqual(['prod/a.bicepparam', 'prod/b.bicepparam']);
  expect(apart.release.spec.templateSources).toEqual([{ kind: 'ConfigMap', name: 'shop-app' }]);
  const both = await bundle(join(root, 'prod'), { templateSource: ['shop-app', 'prod'] });
  expect(both.paths).toContain('prod/b.bicep');
  await expect(bundle(join(root, 'prod'))).rejects.toThrow(/a\.bicepparam:1:7: .* templateSources/);
});

test('a file that is imported or extended is taken from where the controller looks for it', async () => {
  const root = repository({
    'prod/a.bicepparam': "using 'app.bicep'\nextends 'base.bicepparam'\nimport { size } from 'sizes.bicep'",
    'templates/app.bicep': '',
    'templates/base.bicepparam': 'using none',
    'templates/sizes.bicep': "var size = loadTextContent('size.txt')",
    'templates/size.txt': '1',
  });
  const bundleWith = (...templateSource: string[]) => bundle(join(root, 'prod'), { templateSource });
  const own = ['app.bicep', 'base.bicepparam', 'size.txt', 'sizes.bicep'].map((name) => `templates/${name}`);
  expect((await bundleWith('prod:./templates')).paths).toEqual(['prod/a.bicepparam', ...own]);
  expect((await bundleWith('shop-app', 'prod:./templates')).paths).toEqual(['prod/a.bicepparam', ...own]);
  expect((await bundleWith('shop-app')).paths).not.toContain('templates/sizes.bicep');
  await expect(bundleWith('prod:./prod')).rejects.toThrow('prod/base.bicepparam does not exist');
});

test('--templates-only holds every template, and no release', async () => {
  const arm =
    '{"$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"}';
  const root = repository({ ...SHOP, 'bicep/arm.json': arm, 'bicep/package.json': '{}' });
  const { objects, paths, configMap } = await bundle(join(root, 'bicep'), { templatesOnly: true });
  expect(objects).toHaveLength(1);
  expect(paths).toEqual([
    ...['bicep/app.bicep', 'bicep/arm.json', 'bicep/db.bicep', 'bicep/unused.bicep'],
    ...['bicepconfig.json', 'data/a.txt', 'types/mine.tgz'],
  ]);
  expect(configMap.metadata.annotations?.['radius.contrib.fluxcd.io/digest']).toBe(
    artifactOf(configMap).digest,
  );
});

test('manifests of resource types are taken from where the controller looks for them', async () => {
  const root = repository({ ...SHOP, 'types/queue.yaml': '', 'bicep/topic.yaml': '' });
  const pathsOf = async (path: string, flags: BundleFlags) => (await bundle(join(root, path), flags)).paths;
  expect(await pathsOf('prod', { resourceType: ['./types/queue.yaml'] })).toContain('types/queue.yaml');
  const topic = { resourceType: ['topic.yaml'] };
  expect(await pathsOf('bicep', { ...topic, templatesOnly: true })).toContain('bicep/topic.yaml');
  expect(await pathsOf('prod', { ...topic, templateSource: ['prod:bicep'] })).toContain('bicep/topic.yaml');
  expect(await pathsOf('prod', { ...topic, templateSource: ['other'] })).not.toContain('bicep/topic.yaml');
  await expect(pathsOf('prod', topic)).rejects.toThrow('does not exist (tried topic.yaml)');
});

test('an extension that a manifest stands in for needs no archive', async () => {
  const { 'types/mine.tgz': _archive, ...files } = SHOP;
  const path = join(repository({ ...files, 'types/queue.yaml': '' }), 'prod');
  expect((await bundle(path, { resourceType: ['types/queue.yaml'] })).paths).toContain('bicep/app.bicep');
  await expect(bundle(path)).rejects.toThrow('types/mine.tgz does not exist');
});

test('the file, the flags and --spec each win over the one before', async () => {
  const root = repository({
    ...SHOP,
    'release.yaml':
      'kind: RadiusRelease\nmetadata: {name: shop, annotations: {a: b}}\nspec: {group: a, environment: a, application: a, prune: false, parameters: {id: 9007199254740993}}',
  });
  const { release } = await bundle(
    join(root, 'prod'),
    { release: join(root, 'release.yaml'), environment: 'b', application: 'b', spec: 'application: c' },
    { ARGOCD_APP_NAMESPACE: 'apps', ARGOCD_ENV_STAGE: 'prod' },
  );
  expect(release.metadata).toEqual({ name: 'shop', namespace: 'apps', annotations: { a: 'b' } });
  expect(release.spec).toMatchObject({ group: 'a', environment: 'b', application: 'c', prune: false });
  expect(release.spec.env).toEqual({ STAGE: 'prod' });
  expect(String(release.spec.parameters?.id as bigint)).toBe('9007199254740993');
});

test.each<[string, BundleFlags, RegExp]>([
  ['missing', {}, /does not exist/],
  ['data', {}, /holds no parameter file.*--allow-empty/],
  ['base', {}, /nothing would be deployed/],
  ['data', { templatesOnly: true }, /holds no template/],
  ['broken', {}, /app\.bicep:1:10: .*gone\.bicep does not exist/],
  ['prod', { name: 'Shop' }, /"Shop" cannot name an object/],
  ['prod', { spec: 'retian: [a]' }, /--spec:1:.* no field "retian"/],
  ['prod', { spec: 'a: [' }, /--spec:1:.* not valid YAML/],
  ['prod', { spec: 'prune: maybe' }, /spec\.prune "maybe" must be boolean/],
  ['prod', { parametersFrom: ['ConfigMap/prod'] }, /would replace the ConfigMap prod/],
  ['prod', { syncWave: 'first' }, /"first" is no wave/],
  ['prod', { release: 'missing.yaml' }, /missing\.yaml cannot be read/],
])('%s with %j is refused', async (path, flags, message) => {
  const broken = {
    'broken/a.bicepparam': "using 'app.bicep'",
    'broken/app.bicep': "module a 'gone.bicep' = {}",
  };
  await expect(bundle(join(repository({ ...SHOP, ...broken }), path), flags)).rejects.toThrow(message);
});

test('--allow-empty keeps the folder, so that the release prunes and does not stall', async () => {
  const { paths } = await bundle(join(repository({ 'prod/README.md': '' }), 'prod'), { allowEmpty: true });
  expect(paths).toEqual(['prod/.gitkeep']);
});

test('a large bundle asks for server-side apply, and one past 1 MiB is refused with advice', async () => {
  const ofSize = (bytes: number) =>
    bundle(join(repository({ ...SHOP, 'data/a.txt': randomBytes(bytes) }), 'prod'));
  expect((await ofSize(170_000)).warnings).toEqual([]);
  const { configMap, warnings } = await ofSize(190_000);
  expect(configMap.metadata.annotations?.['argocd.argoproj.io/sync-options']).toBe('ServerSideApply=true');
  expect(warnings).toEqual([expect.stringContaining('--server-side')]);
  await expect(ofSize(1_050_000)).rejects.toThrow(
    /holds 1024 KiB\. The largest files are data\/a\.txt .*registry/,
  );
});

function flagsFrom(parameters: unknown) {
  const command = bundleCommand();
  applyPluginParameters(command, JSON.stringify(parameters));
  return command.opts();
}

test("an Application's parameters are flags", () => {
  expect(flagsFrom(null)).toEqual({});
  expect(
    flagsFrom([
      { name: 'group', string: '--templates-only' },
      { name: 'environment', string: '' },
      { name: 'prune', string: 'false' },
      { name: 'retain', array: ['a', 'b'] },
      { name: 'parameter', map: { a: '1', b: 'x=y' } },
    ]),
  ).toEqual({ group: '--templates-only', prune: false, retain: ['a', 'b'], parameter: ['a=1', 'b=x=y'] });
  expect(() => flagsFrom([{ name: 'grup', string: 'a' }])).toThrow(/"grup": it is unknown: use .*group/);
  expect(() => flagsFrom([{ name: 'prune', string: 'no' }])).toThrow("write 'true' or 'false'");
  expect(() => flagsFrom([{ name: 'group', array: ['a', 'b'] }])).toThrow('one value');
  expect(() => flagsFrom([{ name: 'deletion-policy', string: 'Keep' }])).toThrow('Orphan');
});

test('each parameter that the plugin announces is a flag', () => {
  const plugin = parse(readFileSync(new URL('../../deploy/argocd/plugin.yaml', import.meta.url), 'utf8'));
  const announced = plugin.spec.parameters.static.map(({ name }: { name: string }) => name);
  expect(bundleCommand().options.map((option) => option.name())).toEqual(expect.arrayContaining(announced));
});
