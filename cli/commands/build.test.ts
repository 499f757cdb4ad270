import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, jest, test } from '@jest/globals';
import { parse } from 'yaml';
import { extender, radiusTemplate } from '../../pkg/bicep/testing/templates.ts';
import { CLOSED_PROXY, openWarmCompiler } from '../../pkg/bicep/testing/test-compiler.ts';
import { createScratch } from '../../pkg/base/scratch.ts';
import { logThrown } from '../output.ts';
import { run } from '../program.ts';

const MAIN = fileURLToPath(new URL('../main.ts', import.meta.url));
const PROVIDERS = (group) => `/planes/radius/local/resourceGroups/${group}/providers/Applications.Core`;

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

// Bicep takes seconds to start, so the commands that run in this process share one, which none of them may end.
jest.unstable_mockModule('../review/compiler.ts', () => ({
  openLocalCompiler: async () => ({
    documents: bicep.compiler.documents,
    compile: (...args) => bicep.compiler.compile(...args),
    diagnose: (...args) => bicep.compiler.diagnose(...args),
    [Symbol.asyncDispose]: async () => {},
  }),
}));

async function folderWith(files) {
  const folder = await createScratch('work');
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder.path, path)), { recursive: true });
    await writeFile(join(folder.path, path), content, { mode: 0o700 });
  }
  return folder;
}

/** Runs the command among the files, in this process. */
async function build(files, args) {
  await using work = await folderWith(files);
  using cleanUp = new DisposableStack();
  cleanUp.adopt(process.cwd(), (before) => process.chdir(before));
  process.chdir(work.path);
  const result = { status: 0, stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    cleanUp.use(jest.spyOn(process[stream], 'write').mockImplementation((text) => (result[stream] += text)));
  await run(['build', ...args.split(' ')]).catch((error) => {
    result.status = 1;
    logThrown(error);
  });
  return result;
}

/** Like `build`, as a program with a Bicep of its own. It checks that no temporary file is left. */
async function buildAsProgram(files, args, whileRunning = async () => {}) {
  await using work = await folderWith(files);
  await using temporary = await createScratch('tmp');
  const proxies = { HTTPS_PROXY: CLOSED_PROXY, https_proxy: CLOSED_PROXY, NO_PROXY: '', no_proxy: '' };
  const options = { cwd: work.path, env: { ...process.env, ...proxies, TMPDIR: temporary.path } };
  const { promise, resolve } = Promise.withResolvers();
  const child = execFile(
    process.execPath,
    [MAIN, 'build', ...args.split(' ')],
    options,
    (error, stdout, stderr) => resolve({ status: error?.signal ?? error?.code ?? 0, stdout, stderr }),
  );
  await whileRunning(child, work.path);
  const result = await promise;
  expect(await readdir(temporary.path)).toEqual([]);
  return result;
}

test('prints YAML, with what is secure or unknown masked, and warns apart from it', async () => {
  const template = [
    'param environment string',
    '@secure()',
    'param password string',
    extender('web', "all: [environment, password, 'on']"),
  ];
  const { status, stdout, stderr } = await buildAsProgram(
    { 'app.bicep': template.join('\n') },
    'app.bicep --parameter password=a=b',
  );
  expect([status, stderr]).toEqual([
    0,
    expect.stringContaining('app.bicep:1:1: this file declares Radius resources'),
  ]);
  expect(parse(stdout, { version: '1.1' })).toEqual({
    id: `${PROVIDERS('default')}/extenders/web`,
    type: 'Applications.Core/extenders',
    body: {
      name: 'web',
      location: 'global',
      properties: { environment: 'e', all: ['(known after deployment)', '(secure)', 'on'] },
    },
  });
});

test('prints JSON from two checkouts, as each flag says', async () => {
  const files = {
    'params/.git': '',
    'params/eu/a.prod.bicepparam':
      "using '../../shop/app.bicep'\nparam stage = readEnvironmentVariable('STAGE')\nparam count = 1",
    'params/eu/a.dev.bicepparam': 'broken',
    'params/eu/old.prod.bicepparam': 'broken',
    'checkout/.git': '',
    'checkout/app.bicep': radiusTemplate(
      ...['environment string', 'application string', 'stage string', 'count int'].map(
        (each) => `param ${each}`,
      ),
      extender('web', 'all: [environment, application, stage, count]'),
    ),
  };
  const { status, stdout, stderr } = await build(
    files,
    'params/eu -o json --template-source shop=checkout --include *.prod.* --exclude old.* --group g --environment prod --application store --env STAGE=live --parameter count=9223372036854775807',
  );
  expect([status, stderr]).toEqual([0, '']);
  const [application, web] = JSON.parse(stdout);
  expect(application.id).toBe(`${PROVIDERS('g')}/applications/store`);
  expect(web.body.properties.all.slice(0, 3)).toEqual([
    `${PROVIDERS('g')}/environments/prod`,
    application.id,
    'live',
  ]);
  expect(stdout).toContain('9223372036854775807');
});

test('reports every file that fails, with line and column, and prints no resource', async () => {
  const files = {
    'app.bicep': 'param n int\noutput n int = n',
    'a.bicepparam': "using 'app.bicep'\nparam n = 'x'",
    'b.bicepparam': "using 'gone.bicep'",
  };
  expect(await buildAsProgram(files, '.')).toEqual({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(
      /^✗ a.bicepparam:2:11: .* must be an int.*\n✗ b.bicepparam:1:7: .* not found/,
    ),
  });
});

test('a manifest gives its extension, and a misspelt type of it is an error', async () => {
  const queue = (version) =>
    `extension queues\nresource q 'Acme.Messaging/queues@${version}' = { name: 'q', properties: { environment: 'e' } }`;
  const files = {
    'types.yaml':
      "namespace: Acme.Messaging\ntypes: { queues: { apiVersions: { '2026-01-01': { schema: {} } } } }",
    'right.bicep': queue('2026-01-01'),
    'right.bicepparam': "using 'right.bicep'",
    'wrong.bicep': queue('2026-01-02'),
    'wrong.bicepparam': "using 'wrong.bicep'",
  };
  expect(await build(files, '. --resource-type types.yaml')).toEqual({
    status: 1,
    stdout: '',
    stderr:
      '✗ wrong.bicep:2:10: the type Acme.Messaging/queues has no API version 2026-01-02: use 2026-01-01\n',
  });
});

test('without a parameter file it suggests the entry template, and no recipe or module', async () => {
  const files = {
    'a-mysql.bicep': 'param context object\noutput result object = {}',
    'b-module.bicep': radiusTemplate(extender('a')),
    'shop.bicep': "module m 'b-module.bicep' = { name: 'm' }",
  };
  const { stderr } = await build(files, '.');
  expect(stderr.match(/[\w-]+\.bicep\b/g)).toEqual(['shop.bicep']);
});

test.each([
  ['app.bicep --resource-type gone.yaml', 'gone.yaml cannot be read (ENOENT)'],
  ['gone', 'gone does not exist'],
  ['app.bicep --parameter count', 'NAME=VALUE'],
  ['app.bicep --group a/b', 'cannot be a group'],
  ['app.bicep --bicep-path ./gone', 'Bicep could not be started as "./gone"'],
])('build %s fails', async (args, message) => {
  expect(await buildAsProgram({ 'app.bicep': '' }, args)).toEqual({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test('cleans up when it is told to stop', async () => {
  const files = { 'app.bicep': '', slow: '#!/bin/sh\n: >started\nexec sleep 100' };
  const result = await buildAsProgram(files, 'app.bicep --bicep-path ./slow', async (child, folder) => {
    while (!existsSync(join(folder, 'started'))) await setTimeout(10);
    child.kill('SIGTERM');
  });
  expect(result).toEqual({ status: 1, stdout: '', stderr: '✗ interrupted\n' });
});

const release = (...lines) =>
  [
    'apiVersion: radius.contrib.fluxcd.io/v1alpha1',
    'kind: RadiusRelease',
    'metadata: { name: shop }',
    'spec:',
    '  sourceRef: { kind: GitRepository, name: params }',
    '  path: ./prod',
    '  interval: 10m',
    '  prune: true',
    ...lines,
  ].join('\n');

test("--release takes the file's fields and ConfigMaps, and needs no Secret", async () => {
  const names = ['image', 'size', 'token', 'region', 'password'];
  const files = {
    // The checkouts are folders of one repository, so only the release's path tells where its source starts.
    '.git': '',
    'params/prod/app.bicepparam':
      "using '../../app/app.bicep'\nparam image = 'old'\nparam region = readEnvironmentVariable('REGION')",
    'params/prod/release.yaml': release(
      '  templateSources: [{ kind: OCIRepository, name: app }]',
      '  parameters: { image: web:2 }',
      '  parametersFrom: [{ kind: Secret, name: keys }, { kind: ConfigMap, name: sizes }]',
      '  envFrom: [{ kind: Secret, name: variables }]',
      '---',
      '{ apiVersion: v1, kind: ConfigMap, metadata: { name: sizes }, data: { size: large } }',
    ),
    'app/app.bicep': radiusTemplate(
      ...names.map((name) => `${name === 'password' ? '@secure()\n' : ''}param ${name} string`),
      extender('web', `all: [${names.join(', ')}]`),
    ),
  };
  const { status, stdout, stderr } = await build(
    files,
    '--release params/prod/release.yaml --template-source app=app --strict -o json',
  );
  expect([status, stderr]).toEqual([
    0,
    '► the values of keys, variables are in the cluster, and count as unknown\n',
  ]);
  const unknown = '(known after deployment)';
  expect(JSON.parse(stdout)).toMatchObject([
    {
      id: `${PROVIDERS('shop')}/extenders/web`,
      body: { properties: { all: ['web:2', 'large', unknown, unknown, unknown] } },
    },
  ]);
});

test('--strict fails on a mistyped ending, which is otherwise a warning', async () => {
  const files = { 'prod/app.biceparam': "using '../app.bicep'" };
  expect(await build(files, 'prod')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('⚠️ prod holds no'),
  });
  expect(await build(files, 'prod --strict')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(
      /^✗ prod holds no parameter file\n✗ .* rename it to prod\/app.bicepparam\n$/,
    ),
  });
});

test('--strict fails on a hand-off, which is otherwise only told', async () => {
  const files = {
    'prod/app.bicepparam': "using '../app.bicep'",
    '.git': '',
    'app.bicep':
      "resource zone 'Microsoft.Network/dnsZones@2018-05-01' = { name: 'a.test', location: 'global' }",
  };
  const handOff = "prod/app.bicepparam is handed to Radius's engine because";
  expect(await build(files, 'prod')).toMatchObject({ status: 0, stderr: expect.stringContaining(handOff) });
  expect(await build(files, 'prod --strict')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`✗ ${handOff}`),
  });
});

test('a template that no template source has brings a note on which folder was taken as the root', async () => {
  const files = {
    'params/.git': '',
    'params/prod/app.bicepparam': "using '../../shop/gone.bicep'",
    'checkout/.git': '',
  };
  expect(await build(files, 'params/prod --template-source shop=checkout')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('paths start at params, taken as the root of the source'),
  });
  expect(await build(files, 'params/prod')).toMatchObject({
    status: 1,
    stderr: expect.not.stringContaining('paths start at'),
  });
});

test('-o github points at a file that Flux would leave out', async () => {
  const files = {
    'prod/logo.png': '',
    'prod/app.bicep': "output logo string = loadFileAsBase64('logo.png')",
    'prod/app.bicepparam': "using 'app.bicep'",
    'release.yaml': release(),
  };
  expect(await build(files, 'prod --release release.yaml -o github')).toEqual({
    status: 1,
    stdout: expect.stringMatching(
      /^::error file=(\S+\/)?prod\/app.bicep,line=1,col=39::.*by default Flux leaves.*\n$/,
    ),
    stderr: '✗ 1 error\n',
  });
});

test('a literal is masked where its type calls the field sensitive', async () => {
  const files = {
    'types.yaml':
      "namespace: Acme.Data\ntypes: { stores: { apiVersions: { '2026-01-01': { schema: { type: object, properties: { key: { type: string, x-radius-sensitive: true } } } } } } }",
    'app.bicep': radiusTemplate(
      'extension stores',
      "resource a 'Acme.Data/stores@2026-01-01' = { name: 'a', properties: { environment: 'e', key: 'marker' } }",
      "resource b 'Radius.Security/secrets@2025-08-01-preview' = { name: 'b', properties: { environment: 'e', data: { k: { value: 'marker' } } } }",
      extender('c', "secrets: { k: 'marker' }"),
    ),
  };
  const { stdout } = await build(files, 'app.bicep --resource-type types.yaml -o json');
  expect(JSON.parse(stdout).map(({ body }) => body.properties)).toEqual([
    { environment: 'e', key: '(secure)' },
    { environment: 'e', data: { k: { value: '(secure)' } } },
    { environment: 'e', secrets: '(secure)' },
  ]);
});

test('--policy fails at the line that breaks a rule, unless the policy is for another group', async () => {
  const validations = [
    { expression: "resource.properties.tag != 'latest'", message: 'Pin it.' },
    { expression: 'oldResource != null' },
    { expression: 'has(resource.tags.team)', message: 'Name a team.', action: 'Warn' },
  ];
  const files = {
    'app.bicep': radiusTemplate(extender('web', "tag: 'latest'")),
    'policy.yaml': JSON.stringify({
      apiVersion: 'radius.contrib.fluxcd.io/v1alpha1',
      kind: 'RadiusPolicy',
      metadata: { name: 'rules' },
      spec: { groups: ['*-prod'], validations },
    }),
  };
  const { status, stdout, stderr } = await build(files, 'app.bicep --policy policy.yaml');
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr.split('\n')).toEqual([
    expect.stringContaining('the policy rules is taken to select the group'),
    expect.stringMatching(/^► .* has yet to meet spec.validations\[1\]/),
    expect.stringMatching(/^⚠️ .*: Name a team.$/),
    '✗ app.bicep:2:10: Applications.Core/extenders/web breaks the policy rules: Pin it.',
    '',
  ]);
  expect(await build(files, 'app.bicep --policy policy.yaml --group dev')).toMatchObject({
    status: 0,
    stderr: '► the policy rules does not select this release\n',
  });
});
