// Real Argo CD with our sidecar, and the controller with its default trust, on a real node without Flux.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cp, readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { parse, parseAllDocuments } from 'yaml';
import { blocksOf } from '../../../examples/find.ts';
import { TestApplication } from '../../../harness/argo-application.ts';
import { deployment, environmentFiles, extender, shopFiles } from '../../../harness/bicep.ts';
import { TestCli } from '../../../harness/cli.ts';
import { meanMillicores, peakMiB } from '../../../harness/container-use.ts';
import { eventually } from '../../../harness/eventually.ts';
import type { Files } from '../../../harness/files.ts';
import { outputOf } from '../../../harness/program.ts';
import { TestRelease } from '../../../harness/release.ts';
import { Scenario } from '../../../harness/scenario.ts';
import { useStack } from '../../../harness/suite.ts';
import { repository } from '../../../stack/toolchain.ts';

const { cluster } = useStack();
const PROD = '/planes/radius/local/resourceGroups/prod/providers/Applications.Core/environments/prod';
/** The controller trusts it, so its releases need no grant. */
const TRUSTED = 'flux-system';
const PREVIEWS = join(repository, 'docs/examples/previews');

const guide = blocksOf('argocd.md', await readFile(join(repository, 'docs/argocd.md'), 'utf8'));
const examples = guide
  .filter(({ language }) => language === 'yaml')
  .map(({ text }) => parseAllDocuments(text)[0].toJS());
const retrying = examples.find((each) => each.syncPolicy?.retry).syncPolicy;

const kubectl = (args: string[], input?: string) =>
  outputOf('kubectl', args, { input, env: cluster.stack.env });
const apply = (...items: object[]) =>
  kubectl(['apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
const under = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
const database = (size: number | string) => deployment('db', extender('db', `size: ${size}`));
const releaseOf = (name: string) => new TestRelease(cluster, TRUSTED, name);

async function sizeIn(group: string) {
  const id = `/planes/radius/local/resourceGroups/${group}/providers/Applications.Core/extenders/db`;
  return (await cluster.radius.get({ id, apiVersion: '2023-10-01-preview' }, cluster.signal))?.record
    .properties.size;
}

async function answerIn(namespace: string): Promise<string> {
  const address = await kubectl([
    'get',
    'pods',
    '-n',
    namespace,
    '--output=jsonpath={.items[*].status.podIP}',
  ]);
  // While a rollout still has two pods, this is no address.
  expect(address).toMatch(/^[\d.]+$/);
  return (
    await (await fetch(`http://${address}:3000/`, { signal: AbortSignal.timeout(5000) })).text()
  ).trim();
}

const answers = (namespace: string, version: string) =>
  eventually(async () => expect(await answerIn(namespace)).toBe(version), 500);

/** An Application with a source for each path, whose values are the plugin's parameters. */
async function deploy(
  name: string,
  files: Files,
  paths: Record<string, Record<string, string | string[]>>,
  syncPolicy = {},
) {
  const app = new TestApplication(cluster, name);
  await app.push(files);
  const sources = Object.entries(paths).map(([path, values]) => {
    const parameters = Object.entries({ environment: PROD, ...values }).map(([key, value]) => ({
      name: key,
      [Array.isArray(value) ? 'array' : 'string']: value,
    }));
    return {
      repoURL: app.repoURL,
      targetRevision: 'main',
      path,
      plugin: { name: 'flux-radius', parameters },
    };
  });
  await app.create({
    project: 'default',
    ...(sources.length > 1 ? { sources } : { source: sources[0] }),
    destination: { server: 'https://kubernetes.default.svc', namespace: TRUSTED },
    syncPolicy: { automated: { prune: true }, ...syncPolicy },
  });
  return app;
}

/** The first release has its wave in its file, and the second as a parameter. */
function inWaves(name: string, first: Files) {
  return deploy(
    name,
    { ...under('first', first), ...under('second', database(1)) },
    {
      first: { name: `${name}-first`, release: 'release.yaml' },
      second: { name: `${name}-second`, 'sync-wave': '1' },
    },
    retrying,
  );
}

const firstWave = (spec = {}) => ({
  'release.yaml': JSON.stringify({
    kind: 'RadiusRelease',
    metadata: { annotations: { 'argocd.argoproj.io/sync-wave': '-1' } },
    spec,
  }),
});

let platform: Scenario;
let endless: TestApplication;

beforeAll(async () => {
  platform = await Scenario.create(cluster, TRUSTED);
  await platform.setData('ConfigMap', 'files', environmentFiles('prod'));
  await (
    await platform.release('prod', { group: 'prod', sourceRef: { kind: 'ConfigMap', name: 'files' } })
  ).ready();

  // Its wait takes five minutes to run out, so the other tests run meanwhile.
  endless = await inWaves('endless', { ...database(1), ...firstWave({ dependsOn: [{ name: 'nothing' }] }) });
  await endless.until(({ status }) => /waiting for healthy state/.test(status?.operationState?.message));
  await eventually(() => releaseOf('endless-first').reaches('DependencyNotReady'));
  await endless.commit(under('first', firstWave()));
});

test("the guide's Application brings each commit to a pod, rolls back and deletes", async () => {
  const { metadata, spec } = examples[0];
  const [grant] = guide.flatMap(({ text }) => /^flux-radius (grant .*)/.exec(text)?.[1] ?? []);
  const app = new TestApplication(cluster, metadata.name);
  const release = new TestRelease(cluster, 'shop', metadata.name);
  const version = (tag: string) => {
    const files = shopFiles(tag);
    files['app.bicep'] += 'param replicaCount int\noutput replicas int = replicaCount\n';
    return under(spec.source.path, files);
  };
  await app.push(version('web:1'));
  await app.create({ ...spec, source: { ...spec.source, repoURL: app.repoURL } }, metadata);
  await app.settles('Degraded');
  expect((await release.reaches('AccessDenied')).message).toContain(grant);
  await new TestCli(platform).ok(grant);
  await app.ok('actions run', 'reconcile', '--kind=RadiusRelease');
  await app.settles('Healthy');
  await answers('prod-shop', 'web:1');

  await app.commit(version('web:2'));
  await answers('prod-shop', 'web:2');
  const { history } = (await app.settles('Healthy')).status;
  expect((await app.cli('rollback', String(history[0].id))).stderr).toContain('auto-sync is enabled');

  // Without `automated`, nothing could hide a difference by syncing it.
  await app.patch({ spec: { syncPolicy: { automated: null } } });
  const unrelated = await app.commit({ 'README.md': 'Hello', ...under('dev', database(1)) });
  expect(unrelated.status.sync.status).toBe('Synced');

  expect((await app.commit(version('web:3'))).status.sync.status).toBe('OutOfSync');
  const change =
    /^< +container: \{ image: 'example.test\/web:2' \}$.*^> +container: \{ image: 'example.test\/web:3' \}$/ms;
  expect((await app.cli('diff')).stdout).toMatch(change);
  expect(
    await app.cli('diff', `--local=${app.git.place.folder}`, '--server-side-generate', '--local-include=*'),
  ).toMatchObject({
    stdout: expect.stringMatching(change),
  });

  await app.ok('rollback', String(history[0].id));
  await answers('prod-shop', 'web:1');

  await app.ok('delete', '--yes');
  await eventually(async () => expect(await app.get()).toBeUndefined(), 500);
  expect(await kubectl(['get', 'deployments', '-n', 'prod-shop', '--output=name'])).toBe('');
});

test('an approval survives selfHeal, from the action as from the plugin', async () => {
  const app = await deploy(
    'approved',
    database(1),
    { '.': { spec: 'approvePlan: manual' } },
    { automated: { selfHeal: true } },
  );
  await app.settles('Suspended');
  expect(await sizeIn(app.name)).toBeUndefined();
  await app.ok('actions run', 'approve', '--kind=RadiusRelease');
  await app.settles('Healthy');
  expect(await sizeIn(app.name)).toBe(1);

  await app.commit(database(2));
  await app.settles('Suspended');
  const { pendingPlan } = await releaseOf(app.name).reaches('ApprovalRequired');
  await new TestCli(platform).ok(`approve ${app.name}`);
  expect(await sizeIn(app.name)).toBe(2);

  // selfHeal applies the whole release again to undo this edit.
  await releaseOf(app.name).patch({ spec: { interval: '3m' } });
  await eventually(async () => expect((await releaseOf(app.name).get()).spec.interval).toBe('10m'), 500);
  await app.settles('Healthy');
  expect((await releaseOf(app.name).get()).metadata.annotations).toMatchObject({
    'radius.contrib.fluxcd.io/approved-plan': pendingPlan.id,
  });
});

test('a wave waits for the release before it, and a commit cures one that has failed', async () => {
  const app = await inWaves('waves', { ...database('nothing'), ...firstWave() });
  await app.until(({ status }) => /BuildFailed|Retrying/.test(status?.operationState?.message));
  await releaseOf('waves-first').reaches('BuildFailed');
  await expect(releaseOf('waves-second').get()).rejects.toThrow('does not exist');

  await app.commit(under('first', database(2)));
  await app.settles('Healthy');
  expect([await sizeIn('waves-first'), await sizeIn('waves-second')]).toEqual([2, 1]);
});

test('every byte arrives, in each form of a bundle and from one form to the next', async () => {
  const awkward = [
    '\uFEFFa\r\nb\r\n',
    '\ta \n---\n \n\n',
    ' ${a} $b <&> 😀\u2028\u0085',
    '\0',
    '\uFFFD\uFFFF',
    'a\uFEFF\n',
    'no',
    '1e3',
    '\n',
    '',
  ];
  const loading = (size: number, contents: (string | Buffer)[]) => ({
    ...Object.fromEntries(contents.map((content, index) => [`file${index}`, content])),
    ...deployment(
      'db',
      extender('db', `size: ${size}`),
      ...contents.map(
        (_, index) =>
          `#disable-next-line no-unused-vars\nvar file${index} = loadFileAsBase64('file${index}')`,
      ),
    ),
  });
  const repeated = (count: number, make: () => string | Buffer) => Array.from({ length: count }, make);
  const forms: [contents: (string | Buffer)[], isArchive: boolean, isServerSide: boolean][] = [
    [awkward, false, false],
    [repeated(20, () => randomBytes(20_000)), false, true],
    [repeated(20, () => randomBytes(35_000).toString('hex')), true, true],
    [awkward, false, false],
    [repeated(5, () => 'a'.repeat(90_000)), true, false],
  ];
  let app: TestApplication | undefined;
  for (const [size, [contents, isArchive, isServerSide]] of forms.entries()) {
    await app?.commit(loading(size, contents));
    app ??= await deploy('forms', loading(size, contents), { '.': {} });
    // The release pins the digest of the files, so it deploys only if none was changed on the way.
    await eventually(async () => expect(await sizeIn('forms')).toBe(size), 500);
    await app.settles('Healthy');
    const { data, metadata } = JSON.parse(
      await kubectl(['get', 'configmap/forms', '-n', TRUSTED, '--output=json']),
    );
    expect('archive' in JSON.parse(data['flux-radius.bundle.json'])).toBe(isArchive);
    if (isServerSide)
      expect(metadata.annotations['argocd.argoproj.io/sync-options']).toBe('ServerSideApply=true');
  }
});

test('an Application of templates has the health of their rollout', async () => {
  const only = (size: number | string) => ({ 'db.bicep': database(size)['db.bicep'] });
  const templates = await deploy('templates', only(1), { '.': { 'templates-only': 'true' } });
  await templates.settles('Healthy');
  const parameters = { 'db.bicepparam': "using '../templates/db.bicep'" };
  await (
    await deploy('reader', parameters, { '.': { 'template-source': ['templates'] } })
  ).settles('Healthy');

  await templates.commit(only('nothing'));
  await templates.settles('Degraded');
  await templates.commit(only(2));
  await templates.settles('Healthy');
  expect(await sizeIn('reader')).toBe(2);
});

test('a policy is healthy if it compiles', async () => {
  const policy = (expression: string) => ({
    'policy.json': JSON.stringify({
      apiVersion: 'radius.contrib.fluxcd.io/v1alpha1',
      kind: 'RadiusPolicy',
      metadata: { name: 'elsewhere' },
      spec: { groups: ['elsewhere'], validations: [{ expression, message: 'Name it.' }] },
    }),
  });
  const app = new TestApplication(cluster, 'policy');
  await app.push(policy('resource.name !='));
  await app.create({
    project: 'default',
    source: { repoURL: app.repoURL, targetRevision: 'main', path: '.' },
    destination: { server: 'https://kubernetes.default.svc' },
    syncPolicy: { automated: {} },
  });
  await app.settles('Degraded');
  await app.commit(policy("resource.name != ''"));
  expect((await app.settles('Healthy')).status.history).toHaveLength(2);
});

/** A mock of GitHub's list of pull requests, behind a Service. */
async function serveGitHub(pullRequests: () => object[]) {
  const server = createServer((_request, response) =>
    response.setHeader('content-type', 'application/json').end(JSON.stringify(pullRequests())),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const metadata = { namespace: 'argocd', name: 'github' };
  await apply(
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { ports: [{ port: 80, targetPort: server.address().port }] },
    },
    { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { token: 'none' } },
  );
  return {
    api: 'http://github.argocd.svc.cluster.local/',
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

test("a pull request gets a preview, and the example's project confines it", async () => {
  await platform.setData('ConfigMap', 'shared', deployment('catalog', extender('catalog')));
  const sourceRef = { kind: 'ConfigMap', name: 'shared' } as const;
  await (await platform.release('shared', { group: 'shop-shared', environment: PROD, sourceRef })).ready();

  const app = new TestApplication(cluster, 'shop-pr-7');
  await cp(join(PREVIEWS, 'shop'), app.git.place.folder, { recursive: true });
  let sha: string | undefined = await app.push({});
  const pullRequest = {
    number: 7,
    title: 'Try',
    labels: [{ name: 'preview' }],
    base: { ref: 'main' },
    user: { login: 'a' },
  };
  using gitHub = await serveGitHub(() => (sha ? [{ ...pullRequest, head: { ref: 'try', sha } }] : []));
  const text = (await readFile(join(PREVIEWS, 'applicationset.yaml'), 'utf8'))
    .replaceAll('https://github.com/example/shop', app.repoURL)
    .replace(/image: .*/, 'image: example.test/web:1');
  const [project, set] = parseAllDocuments(text).map((document) => document.toJS());
  set.spec.generators[0].pullRequest.github.api = gitHub.api;
  await kubectl(['apply', '-f', join(PREVIEWS, 'account.yaml')]);
  await apply(project, set);
  await app.settles('Healthy');
  await answers('shop-pr-7-shop', 'web:1');
  const release = new TestRelease(cluster, 'previews', app.name);
  expect((await release.ready()).lastAppliedRevision).toBe(sha);

  const update = async (head: string | undefined) => {
    sha = head;
    const refresh = 'argocd.argoproj.io/application-set-refresh=true';
    await kubectl([
      'annotate',
      '--overwrite',
      '-n',
      'argocd',
      `applicationset/${set.metadata.name}`,
      refresh,
    ]);
  };
  const override = async (plugin: object, more = {}) => {
    await update(await app.push({ 'preview/.argocd-source.yaml': JSON.stringify({ plugin }), ...more }));
    await app.until(({ status }) => status.sync.revision === sha);
  };

  const elsewhere = { kind: 'RadiusRelease', metadata: { namespace: TRUSTED }, spec: {} };
  await override(
    { parameters: [{ name: 'release', string: 'mine.yaml' }] },
    { 'preview/mine.yaml': JSON.stringify(elsewhere) },
  );
  await app.until(({ status }) =>
    JSON.stringify(status.operationState).includes(
      "namespace flux-system is not permitted in project 'previews'",
    ),
  );
  // Argo CD would retry for minutes before it took the next commit.
  await app.cli('terminate-op');
  await app.until(({ status }) => status.operationState.phase.match(/Failed|Error/));
  await expect(releaseOf(app.name).get()).rejects.toThrow('does not exist');

  // Inside the namespace it may write any spec, and without the account that has no right.
  await override({ parameters: [{ name: 'prune', string: 'true' }] });
  await eventually(async () => expect((await release.get()).spec.serviceAccountName).toBeUndefined(), 500);
  await release.reaches('AccessDenied');

  await override({});
  await app.settles('Healthy');
  await update(undefined);
  await release.gone();
  await eventually(
    async () => expect(await kubectl(['get', 'namespaces', '--output=name'])).not.toContain('shop-pr-7'),
    1000,
  );
});

test('a wait that would never end gives way to the commit that cures it', async () => {
  await endless.settles('Healthy');
  expect([await sizeIn('endless-first'), await sizeIn('endless-second')]).toEqual([1, 1]);
});

test('the sidecar requests the memory that its server has used', async () => {
  const sidecar = ['deployment/argocd-repo-server', '-n', 'argocd', '--container=flux-radius'];
  const inSidecar = (script) => kubectl(['exec', ...sidecar, '--', 'sh', '-c', script]);
  const [usedMiB, millicores] = [await peakMiB(inSidecar), await meanMillicores(inSidecar)];
  const { spec } = parse(await readFile(join(repository, 'deploy/argocd/repo-server.yaml'), 'utf8'));
  const requestedMiB = parseInt(spec.template.spec.containers[1].resources.requests.memory);
  process.stderr.write(
    `The sidecar's server has used ${Math.round(usedMiB)} of ${requestedMiB} MiB, and ${Math.round(millicores)}m of CPU\n`,
  );
  expect(usedMiB).toBeLessThan(requestedMiB);
  expect(usedMiB).toBeGreaterThan(requestedMiB / 3);
});
