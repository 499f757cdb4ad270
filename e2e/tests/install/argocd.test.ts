// On a stack that has no Flux, not even its CRDs.
import { randomBytes } from 'node:crypto';
import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse, parseAllDocuments } from 'yaml';
import { RADIUS_CREDENTIAL, RADIUS_RELEASE } from '../../../api/names.ts';
import { type RadiusRelease, readyCondition } from '../../../api/release.ts';
import { CONFIG_MAP, type KubeObject } from '../../../pkg/kube/objects.ts';
import { blocksOf } from '../../examples/find.ts';
import { COMPONENT, generate, type PluginCall, runLua } from '../../harness/argo-cd.ts';
import { deployment, environmentFiles, extender, shopFiles } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { Cluster } from '../../harness/cluster.ts';
import { eventually } from '../../harness/eventually.ts';
import { type Files, writeFiles } from '../../harness/files.ts';
import { outputOf } from '../../harness/program.ts';
import { TestRelease } from '../../harness/release.ts';
import { Scenario } from '../../harness/scenario.ts';
import { startTemporaryStack, type TemporaryStack } from '../../harness/temporary-stack.ts';
import { FLUX } from '../../stack/stack.ts';

const STAMPED = { name: 'revision', string: '$ARGOCD_APP_REVISION' };
const WEB = 'Applications.Core/containers/web';
const DB = 'Applications.Core/extenders/db';

/** The two objects of Argo CD's installation that the component changes. */
const INSTALLATION = `
apiVersion: v1
kind: ConfigMap
metadata: { name: argocd-cm }
data: { url: https://argocd.example.com }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: argocd-repo-server }
spec:
  selector: { matchLabels: { app: repo-server } }
  template:
    metadata: { labels: { app: repo-server } }
    spec:
      containers: [{ name: argocd-repo-server, image: argocd }]
      volumes: [{ name: var-files, emptyDir: {} }, { name: plugins, emptyDir: {} }]
`;

let temporary: TemporaryStack;
let cluster: Cluster;
let installed: string;
let settings: Record<string, string>;

const kubectl = (args: string[], input?: string) =>
  outputOf('kubectl', args, { input, env: cluster.stack.env });

beforeAll(async () => {
  temporary = await startTemporaryStack({ except: [...FLUX, 'engine'] });
  cluster = new Cluster(temporary.stack);
  const folder = join(cluster.stack.dir, 'argocd');
  const kustomization = 'namespace: default\nresources: [install.yaml]\ncomponents: [component]';
  await writeFiles(folder, { 'install.yaml': INSTALLATION, 'kustomization.yaml': kustomization });
  await cp(COMPONENT, join(folder, 'component'), { recursive: true });
  installed = await kubectl(['kustomize', folder]);
  settings = parseAllDocuments(installed)[0]?.toJS().data;
});

afterAll(async () => {
  cluster.close();
  await temporary[Symbol.asyncDispose]();
  expect(cluster.violations).toEqual([]);
});

const setting = (type: string, kind = '') =>
  settings[
    `resource.customizations.${type}.${kind === 'ConfigMap' ? '' : 'radius.contrib.fluxcd.io_'}${kind}`
  ] ?? '';

async function healthOf(kind: string, ...objects: unknown[]): Promise<string[]> {
  const results = await runLua<{ status: string }>(cluster.stack, setting('health', kind), objects);
  return results.map(({ status }) => status);
}

const health = async (release: TestRelease) => (await healthOf('RadiusRelease', await release.get()))[0];

/** Runs an action that discovery offers, and patches what it changed, as Argo CD does. */
async function act(kind: typeof RADIUS_RELEASE, object: KubeObject, name: string): Promise<void> {
  const actions = parse(setting('actions', kind.kind));
  const [offered] = await runLua<Record<string, object>>(cluster.stack, actions['discovery.lua'], [object]);
  expect(offered?.[name]).toMatchObject({ disabled: false });
  const script = actions.definitions.find((each: { name: string }) => each.name === name)['action.lua'];
  const [changed] = await runLua<RadiusRelease>(cluster.stack, script, [object]);
  const body = {
    metadata: { annotations: changed?.metadata.annotations },
    spec: { suspend: null, ...changed?.spec },
  };
  await cluster.kube.patch(kind, object.metadata, { type: 'merge', body }, cluster.signal);
}

/** An Application and its repository. */
function application(s: Scenario, name: string, call: Partial<PluginCall> = {}) {
  const repository = s.placeFor(name).folder;
  const attempt = async (revision: string, files: Files, parameters = call.parameters) => {
    await writeFiles(repository, files);
    return generate(cluster.stack, {
      repository,
      path: '.',
      name,
      namespace: s.name,
      revision,
      ...call,
      parameters: [STAMPED, ...(parameters ?? [])],
    });
  };
  const commit = async (...args: Parameters<typeof attempt>) => {
    const { stdout, stderr, code } = await attempt(...args);
    if (code !== 0) throw new Error(stderr);
    return stdout;
  };
  return { repository, attempt, commit, release: new TestRelease(cluster, s.name, name) };
}

const sync = (manifests: string, ...flags: string[]) => kubectl(['apply', ...flags, '-f', '-'], manifests);
const under = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
const imageOf = async (s: Scenario) =>
  JSON.stringify((await s.resource(WEB))?.properties).match(/example.test\/(.*?)"/)?.[1];

test('the component adds the sidecar and the scripts, and keeps what Argo CD has', async () => {
  const [, repoServer] = JSON.parse(await sync(installed, '--dry-run=server', '--output=json')).items;
  expect(repoServer.spec.template.spec.containers).toMatchObject([
    { name: 'argocd-repo-server', image: 'argocd' },
    { name: 'flux-radius', securityContext: { runAsUser: 999 } },
  ]);
  expect(settings.url).toBe('https://argocd.example.com');
  expect(await readFile(join(COMPONENT, '../../Dockerfile'), 'utf8')).toContain(
    'deploy/argocd/plugin.yaml /home/argocd/cmp-server/config/plugin.yaml',
  );
  for (const script of ['return string.len("a")', 'return ("a"):len()'])
    await expect(runLua(cluster.stack, script, [{}])).rejects.toThrow('attempt to');
});

test('no wait holds a sync for longer than five minutes', async () => {
  const ago = (seconds: number) => new Date(Date.now() - seconds * 1000).toISOString().replace(/\.\d+/, '');
  const [lately, long] = [ago(0), ago(3600)];
  const wave = { 'argocd.argoproj.io/sync-wave': '0' };
  const object = ({
    reason = '',
    status = 'False',
    since = long,
    written = long,
    annotations = {},
    spec = {},
  }) => ({
    metadata: {
      generation: 1,
      annotations,
      creationTimestamp: long,
      managedFields: [{ time: written }, { time: lately, subresource: 'status' }],
    },
    spec,
    status: {
      conditions: reason
        ? [{ type: 'Ready', status, reason, message: '', observedGeneration: 1, lastTransitionTime: since }]
        : [],
    },
  });
  const releases: [string, Parameters<typeof object>[0]][] = [
    ['Progressing', { written: lately }],
    ['Degraded', {}],
    ['Progressing', { reason: 'Progressing', status: 'Unknown' }],
    ['Progressing', { reason: 'DependencyNotReady', since: lately }],
    ['Progressing', { reason: 'DependencyNotReady', written: lately }],
    ['Degraded', { reason: 'DependencyNotReady' }],
    ['Degraded', { reason: 'ArtifactFailed' }],
    ['Degraded', { reason: 'PruneHeld', since: lately }],
    ['Degraded', { reason: 'PolicyViolation', since: lately }],
    ['Suspended', { reason: 'Frozen' }],
    ['Suspended', { reason: 'ApprovalRequired' }],
    ['Suspended', { reason: 'ApprovalRequired', annotations: wave, since: lately }],
    ['Degraded', { reason: 'ApprovalRequired', annotations: wave }],
    ['Suspended', { spec: { suspend: true } }],
    ['Degraded', { spec: { suspend: true }, annotations: wave }],
  ];
  const noted = (rollout: string, more = {}) => ({
    'radius.contrib.fluxcd.io/digest': 'd',
    'radius.contrib.fluxcd.io/rollout': rollout,
    ...more,
  });
  const bundles: typeof releases = [
    ['Progressing', { annotations: noted('d Progressing') }],
    ['Progressing', { annotations: noted('d Waiting'), written: lately }],
    ['Degraded', { annotations: noted('d Waiting') }],
    ['Degraded', { annotations: noted('earlier Ready') }],
    ['Suspended', { annotations: noted('d Suspended') }],
    ['Degraded', { annotations: noted('d Suspended', wave) }],
  ];
  for (const [kind, rows] of Object.entries({ RadiusRelease: releases, ConfigMap: bundles })) {
    const found = await healthOf(kind, ...rows.map(([, row]) => object(row)));
    expect(rows.map(([, row], index) => [found[index], row])).toEqual(rows);
  }
});

test("a release with a GitRepository says that Flux's CRDs are missing", async () => {
  const s = await Scenario.create(cluster);
  const release = await s.release('shop', { sourceRef: { kind: 'GitRepository', name: 'shop' } });
  expect((await release.reaches('ArtifactFailed')).message).toContain("lacks Flux's CRD for GitRepository");
  await s.abandon();
});

test('a bundle deploys, an earlier one rolls back, and removing it prunes', async () => {
  expect(await kubectl(['get', 'crds', '--output=name'])).not.toContain('toolkit.fluxcd.io');
  const s = await Scenario.create(cluster);
  const app = application(s, s.name, { path: 'apps/prod', parameters: [{ name: 'prune', string: 'true' }] });
  const { release } = app;
  const first = await app.commit('one', {
    ...under('apps/prod', environmentFiles(s.name)),
    'bicep/app.bicep': shopFiles('web:1')['app.bicep'] ?? '',
    'apps/prod/app.bicepparam': "using '../../bicep/app.bicep'",
  });
  expect(await app.commit('one', {})).toBe(first);
  await sync(first);
  expect(await release.ready()).toMatchObject({ lastAppliedRevision: 'one' });
  expect([await imageOf(s), await health(release)]).toEqual(['web:1', 'Healthy']);

  // The ConfigMap arrives first, and then the release that pins it.
  const second = await app.commit('two', {
    'bicep/app.bicep': shopFiles('web:2', 1, extender('db'))['app.bicep'] ?? '',
  });
  const early = await s.writesDuring(async () => {
    await sync(second.split(/^---$/m)[1] ?? '');
    expect((await release.reaches('ArtifactFailed')).message).toContain('the release asks for sha256:');
  });
  expect([early, await health(release)]).toEqual([[], 'Progressing']);
  await sync(second);
  await release.ready();
  expect([await imageOf(s), await s.resource(DB)]).toEqual(['web:2', expect.anything()]);

  // The other way round, the content that is still there must not be taken for the pinned one.
  const late = await s.writesDuring(async () => {
    await sync(first.split(/^---$/m)[2] ?? '');
    // The log tells of this wait half a minute before the status does.
    const wait = `the release asks for ${(await release.get()).spec.sourceRef.digest}`;
    const log = join(cluster.stack.dir, 'controller.log');
    await eventually(async () => expect(await readFile(log, 'utf8')).toContain(wait));
  });
  expect(late).toEqual([]);
  await sync(first);
  expect(await release.ready()).toMatchObject({ lastAppliedRevision: 'one' });
  expect([await imageOf(s), await s.resource(DB)]).toEqual(['web:1', undefined]);

  const failed = await app.attempt('three', { 'bicep/app.bicep': "module a './gone.bicep' = {}" });
  expect(failed).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('bicep/app.bicep:1:10') });
  await sync(await app.commit('four', { 'bicep/app.bicep': 'var a = nothing' }));
  await release.reaches('BuildFailed');
  expect(await health(release)).toBe('Degraded');

  // Of every state that it has been in, those are healthy that are ready for their own pin.
  const states = [...release.history];
  const isSettled = (each: RadiusRelease) =>
    readyCondition(each)?.status === 'True' &&
    each.status?.sources?.[0]?.digest === each.spec.sourceRef.digest;
  expect(states.some((each) => readyCondition(each)?.status === 'True' && !isSettled(each))).toBe(true);
  expect((await healthOf('RadiusRelease', ...states)).map((each) => each === 'Healthy')).toEqual(
    states.map(isSettled),
  );

  await kubectl(['delete', '--cascade=foreground', '-f', '-'], first);
  expect([await s.resource(WEB), await s.resource()]).toEqual([undefined, undefined]);
  expect(await s.kubectl('shop', 'get', 'deployments', '--output=name')).toBe('');
});

test('templates come from another Application, which is healthy only once they have rolled out', async () => {
  const s = await Scenario.create(cluster);
  const templates = application(s, 'shop-app', { parameters: [{ name: 'templates-only', string: 'true' }] });
  const parameters = application(s, s.name, {
    parameters: [{ name: 'template-source', array: ['shop-app'] }],
  });
  const { release } = parameters;
  const publish = async (tag: string) =>
    sync(await templates.commit(tag, { ...environmentFiles(s.name), ...shopFiles(tag) }));
  const templateHealth = async () => {
    const name = { namespace: s.name, name: 'shop-app' };
    return (await healthOf('ConfigMap', await cluster.kube.get(CONFIG_MAP, name, cluster.signal)))[0];
  };
  const becomes = (state: string) => eventually(async () => expect(await templateHealth()).toBe(state), 200);

  // With no reader yet, it holds up no sync wave.
  await publish('web:1');
  await becomes('Healthy');
  await sync(
    await parameters.commit('one', {
      'env.bicepparam': environmentFiles(s.name)['env.bicepparam'] ?? '',
      'app.bicepparam': "using '../shop-app/app.bicep'",
    }),
  );
  await release.ready();

  await cluster.stack.stop('controller', 'SIGKILL');
  await publish('web:2');
  expect(await templateHealth()).toBe('Progressing');
  const seen = release.history.length;
  await cluster.stack.start('controller');
  await becomes('Healthy');
  expect(await imageOf(s)).toBe('web:2');
  await release.ready();
  expect((await healthOf('RadiusRelease', ...release.history.slice(seen)))[0]).toBe('Progressing');

  await sync(await templates.commit('broken', { 'app.bicep': 'var a = nothing' }));
  await becomes('Degraded');
  expect(await health(release)).toBe('Degraded');
  await publish('web:2');
  await becomes('Healthy');
  expect(await healthOf('ConfigMap', { metadata: { name: 'any-other' } })).toEqual(['Healthy']);

  const cli = new TestCli(s);
  const [diff, reconciled, checked, completed] = await Promise.all([
    cli.run(`diff ${s.name} --path ${parameters.repository}`),
    cli.ok(`reconcile ${s.name} --with-source`),
    cli.ok('check --pre'),
    cli.ok('__complete create a --source Con'),
  ]);
  expect(diff).toMatchObject({ code: 0 });
  expect(reconciled.stderr).toMatch(/ConfigMap shop-app takes no requests.*applied revision one/s);
  expect(checked.stderr).toContain('Flux is not installed, so only a ConfigMap can be a source');
  expect(completed.stdout).toContain('ConfigMap/shop-app');
  expect((await cli.ok('get --show-source')).stdout).toContain(`ConfigMap/${s.name}/${s.name}`);
  await s.abandon();
});

test('a plain ConfigMap is a source, and the actions suspend, resume and reconcile its release', async () => {
  const s = await Scenario.create(cluster);
  const files = (size: number) => ({
    ...environmentFiles(s.name),
    ...deployment('db', extender('db', `size: ${size}`)),
  });
  await s.setData('ConfigMap', 'files', files(1));
  await new TestCli(s).ok(`create ${s.name} --source ConfigMap/files --interval 1h`);
  const release = new TestRelease(cluster, s.name, s.name);
  const hasSize = async (size: number) =>
    expect(await s.resource(DB)).toMatchObject({ properties: { size } });
  await s.setData('ConfigMap', 'files', files(2));
  await eventually(() => hasSize(2));
  await eventually(async () => expect((await release.ready()).history).toHaveLength(2));

  await act(RADIUS_RELEASE, await release.get(), 'suspend');
  expect(await health(release)).toBe('Suspended');
  await s.setData('ConfigMap', 'files', files(3));
  await act(RADIUS_RELEASE, await release.get(), 'resume');
  await release.ready();
  await hasSize(3);

  await s.deleteByHand(DB);
  await act(RADIUS_RELEASE, await release.get(), 'reconcile');
  expect((await release.ready()).lastHandledReconcileAt).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
  await hasSize(3);
  expect(await health(release)).toBe('Healthy');

  // Ready, but not at the revision that the Application shows.
  await release.patch({ spec: { rollbackTo: 1 } });
  await release.ready();
  expect(await health(release)).toBe('Degraded');
  await release.patch({ spec: { rollbackTo: null, approvePlan: 'manual' } });
  await release.reaches('ApprovalRequired');
  expect(await health(release)).toBe('Suspended');
  await act(RADIUS_RELEASE, await release.get(), 'approve');
  await release.ready();
  await hasSize(3);

  const pinned = { kind: 'GitRepository', digest: `sha256:${'0'.repeat(64)}` };
  await expect(release.patch({ spec: { sourceRef: pinned } })).rejects.toThrow('only for a ConfigMap');
  await s.abandon();
});

test("the guide's Application is denied by default, and deploys after the guide's grant", async () => {
  await using _default = await cluster.restartController('--trusted-namespaces=flux-system');
  const blocks = blocksOf('argocd.md', await readFile(join(COMPONENT, '../../docs/argocd.md'), 'utf8'));
  const { metadata, spec } = parse(blocks.find(({ language }) => language === 'yaml').text);
  const [grant] = blocks.flatMap(({ text }) => /^flux-radius (grant .*)/.exec(text)?.[1] ?? []);
  const [platform, s] = [
    await Scenario.create(cluster, 'flux-system'),
    await Scenario.create(cluster, 'shop'),
  ];
  await platform.setData('ConfigMap', 'files', environmentFiles('prod'));
  await (
    await platform.release('prod', { group: 'prod', sourceRef: { kind: 'ConfigMap', name: 'files' } })
  ).ready();

  const app = application(s, metadata.name, {
    path: spec.source.path,
    parameters: spec.source.plugin.parameters,
  });
  const files = shopFiles('web:1');
  files['app.bicep'] += '\nparam replicaCount int\noutput replicas int = replicaCount';
  await sync(await app.commit('one', under(spec.source.path, files)));
  expect((await app.release.reaches('AccessDenied')).message).toContain(grant);
  expect(await health(app.release)).toBe('Degraded');

  await new TestCli(s).ok(grant);
  await app.release.request();
  await app.release.ready();
  expect(await kubectl(['get', 'deployments', '-n', 'prod-shop', '-o', 'name'])).toBe('deployment.apps/web');
  await Promise.all([s.abandon(), platform.abandon()]);
});

test('a credential has the same health and actions', async () => {
  const s = await Scenario.create(cluster);
  const metadata = { namespace: s.name, name: 'aws' };
  const credential = {
    metadata,
    spec: { interval: '1h', aws: { accessKey: { secretRef: { name: 'keys' } } } },
  };
  const unseen = await cluster.kube.create(RADIUS_CREDENTIAL, credential, cluster.signal);
  expect(await healthOf('RadiusCredential', unseen)).toEqual(['Progressing']);
  const becomes = (state: string, reason: string) =>
    eventually(async () => {
      const live =
        (await cluster.kube.get<RadiusRelease>(RADIUS_CREDENTIAL, metadata, cluster.signal)) ?? unseen;
      expect(readyCondition(live as RadiusRelease)?.reason).toBe(reason);
      expect(await healthOf('RadiusCredential', live)).toEqual([state]);
      return live;
    }, 200);

  await becomes('Progressing', 'DependencyNotReady');
  await s.setData('Secret', 'keys', { accessKeyId: 'id' });
  await becomes('Degraded', 'InvalidCredentials');
  await s.setData('Secret', 'keys', { accessKeyId: 'id', secretAccessKey: 'key' });
  for (const [state, action] of [
    ['Healthy', 'suspend'],
    ['Suspended', 'resume'],
    ['Healthy', 'reconcile'],
  ])
    await act(RADIUS_CREDENTIAL, await becomes(state, 'ReconciliationSucceeded'), action);
  expect(await becomes('Healthy', 'ReconciliationSucceeded')).toHaveProperty('status.lastHandledReconcileAt');
});

test('a bundle applies up to the size of a ConfigMap, and a file that it leaves out keeps its resources', async () => {
  const s = await Scenario.create(cluster);
  const app = application(s, s.name);
  const padded = (tens: number) => {
    const names = Array.from({ length: tens }, (_, index) => `pad${index}`);
    const loads = names.map(
      (name) => `#disable-next-line no-unused-vars\nvar ${name} = loadFileAsBase64('${name}')`,
    );
    return {
      ...Object.fromEntries(names.map((name) => [name, randomBytes(10_000)])),
      ...deployment('db', extender('db'), ...loads),
    };
  };
  const [small, large] = [
    await app.commit('small', { ...environmentFiles(s.name), ...padded(17) }),
    await app.commit('large', padded(100)),
  ];
  expect([small, large].map((each) => each.includes('ServerSideApply=true'))).toEqual([false, true]);
  await sync(small);
  await app.release.ready();
  await expect(sync(large, '--dry-run=server')).rejects.toThrow(/too long/i);
  await sync(large, '--server-side', '--force-conflicts', '--field-manager=argocd-controller');
  expect(await app.release.ready()).toMatchObject({ lastAppliedRevision: 'large' });

  await sync(await app.commit('without', {}, [{ name: 'exclude', array: ['db.*'] }]));
  expect((await app.release.ready()).deployments).toHaveLength(1);
  expect(await s.resource(DB)).toBeDefined();
  await s.abandon();
});
