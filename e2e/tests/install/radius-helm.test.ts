import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { filesIn } from '../../examples/find.ts';
import { Cluster } from '../../harness/cluster.ts';
import { eventually } from '../../harness/eventually.ts';
import { writeFiles } from '../../harness/files.ts';
import { outputOf } from '../../harness/program.ts';
import { Scenario } from '../../harness/scenario.ts';
import { startTemporaryStack } from '../../harness/temporary-stack.ts';
import { repository } from '../../stack/toolchain.ts';

// The chart takes over Radius's APIService, so it gets a cluster of its own. Its pods are only marked ready.
// The tests are the steps of one story.
const DATABASE = 'crd/resources.ucp.dev';
const HELM_RELEASE = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', plural: 'helmreleases' };
const manifests = filesIn(join(repository, 'deploy/radius/flux/radius'));
let temporary;
let cluster;
let platform;

const run = (program, args, input) =>
  outputOf(program, args, { input, env: { ...cluster.stack.env, HOME: join(cluster.stack.dir, 'home') } });
const kubectl = (...args) => run('kubectl', ['--namespace', 'radius-system', ...args]);
const get = async (name) => JSON.parse(await kubectl('get', name, '-o', 'json'));
const helmRelease = () =>
  cluster.kube.get(HELM_RELEASE, { namespace: 'radius-system', name: 'radius' }, cluster.signal);
const create = (object) => run('kubectl', ['create', '-f', '-'], JSON.stringify(object));

/** Pushes Radius's chart under a version, after `edit` has had a copy of it. */
async function publishChart(version, edit) {
  const { dir, env } = cluster.stack;
  const folder = join(dir, 'charts', version);
  await writeFiles(folder, filesIn(join(process.env.RADIUS_MODULE, 'deploy/Chart')));
  await edit?.(folder);
  await run('helm', [
    'package',
    folder,
    '--version',
    version,
    '--app-version',
    version,
    '--destination',
    folder,
  ]);
  await run('helm', ['push', '--plain-http', join(folder, `radius-${version}.tgz`), `oci://${env.REGISTRY}`]);
}

/** The shipped manifests, with the local registry. */
function radiusFiles(tag, moreValues = {}) {
  const [source, release] = ['source.yaml', 'release.yaml'].map((name) => parse(manifests[name]));
  Object.assign(source.spec, {
    url: `oci://${cluster.stack.env.REGISTRY}/radius`,
    insecure: true,
    ref: { tag },
  });
  Object.assign(release.spec.values, moreValues);
  const files = { ...manifests, 'source.yaml': stringify(source), 'release.yaml': stringify(release) };
  return Object.fromEntries(
    Object.entries(files).map(([name, text]) => [`radius/flux/radius/${name}`, text]),
  );
}

const released = (version) =>
  eventually(async () => {
    const { status } = await helmRelease();
    expect(status).toMatchObject({
      conditions: expect.arrayContaining([expect.objectContaining({ type: 'Ready', status: 'True' })]),
    });
    expect(status.history[0]).toMatchObject({ version, status: 'deployed' });
  }, 500);

async function generated() {
  const [ucp, controller, key, api, webhook] = await Promise.all(
    [
      'secret/ucp-cert',
      'secret/controller-cert',
      'secret/radius-encryption-key',
      'apiservice/v1alpha3.api.ucp.dev',
      'validatingwebhookconfiguration/recipe-webhook.radapp.io',
    ].map(get),
  );
  expect(api.spec.caBundle).toBe(ucp.data['ca.crt']);
  expect(webhook.webhooks[0].clientConfig.caBundle).toBe(controller.data['ca.crt']);
  return {
    ucp: ucp.data,
    controller: controller.data,
    key: key.data,
    rotated: key.metadata.annotations['radius.dev/last-rotation'],
  };
}

async function applyKustomization() {
  const file = join(repository, 'docs/examples/layout/platform/cluster/radius.yaml');
  await create(parse((await readFile(file, 'utf8')).split('---')[0]));
}

beforeAll(async () => {
  temporary = await startTemporaryStack({
    only: [
      'kube-controller-manager',
      'kubelet',
      'kustomize-controller',
      'helm-controller',
      'git',
      'registry',
    ],
  });
  cluster = new Cluster(temporary.stack);
});
afterAll(async () => {
  cluster?.close();
  await temporary?.[Symbol.asyncDispose]();
});

let before;

test('a commit installs Radius', async () => {
  const { tag } = parse(manifests['source.yaml']).spec.ref;
  await publishChart(tag);
  platform = await (await Scenario.create(cluster, 'flux-system')).git('flux-system', radiusFiles(tag));
  await applyKustomization();
  await released(1);

  expect((await get('deployment/ucp')).spec.template.spec.containers[0].image).toMatch(/ucpd:0\.60$/);
  await create({
    apiVersion: 'ucp.dev/v1alpha1',
    kind: 'Resource',
    metadata: { name: 'record', namespace: 'radius-system' },
    entries: [],
  });
  before = await generated();
  expect(Buffer.from(before.key['keys.json'], 'base64').toString()).toContain('currentVersion');
});

test('a commit upgrades it and its CRDs, and keeps the certificates, the key and the records', async () => {
  await publishChart('0.61.0', async (folder) => {
    const file = 'crds/ucpd/ucp.dev_resources.yaml';
    const crd = parse(await readFile(join(folder, file), 'utf8'));
    crd.spec.names.shortNames = ['upgraded'];
    await writeFiles(folder, { [file]: stringify(crd) });
  });
  await platform.commit(radiusFiles('0.61.0'));
  await released(2);

  expect((await get('deployment/ucp')).spec.template.spec.containers[0].image).toMatch(/ucpd:0\.61$/);
  expect((await get(DATABASE)).spec.names.shortNames).toEqual(['upgraded']);
  expect(await generated()).toEqual(before);
  await get('resources.ucp.dev/record');
});

test('drift is corrected, but a rotated key stays', async () => {
  // What the chart's CronJob does.
  const rotation = { key: { 'keys.json': btoa('{"currentVersion":2}') }, rotated: '2030-01-01T00:00:00Z' };
  const patch = {
    data: rotation.key,
    metadata: { annotations: { 'radius.dev/last-rotation': rotation.rotated } },
  };
  await kubectl('patch', 'secret/radius-encryption-key', '--type=merge', '--patch', JSON.stringify(patch));
  await kubectl('delete', 'service/ucp');
  await kubectl('annotate', 'helmrelease/radius', 'reconcile.fluxcd.io/requestedAt=drift');
  await eventually(
    async () => expect((await helmRelease()).status.lastHandledReconcileAt).toBe('drift'),
    500,
  );
  await eventually(() => get('service/ucp'), 500);

  before = { ...before, ...rotation };
  expect(await generated()).toEqual(before);
});

test("a change of values runs no hook, and leaves the rotated key and the user's PostgreSQL password", async () => {
  await kubectl('create', 'secret', 'generic', 'database-secret', '--from-literal=POSTGRES_PASSWORD=mine');
  await platform.commit(radiusFiles('0.61.0', { database: { enabled: true } }));
  // This cluster has no controller for StatefulSets.
  const { metadata } = await eventually(() => get('statefulset/database'), 500);
  const status = {
    observedGeneration: metadata.generation,
    replicas: 1,
    readyReplicas: 1,
    currentReplicas: 1,
    updatedReplicas: 1,
  };
  await kubectl(
    'patch',
    'statefulset/database',
    '--subresource=status',
    '--type=merge',
    '--patch',
    JSON.stringify({ status }),
  );
  await released(3);

  expect((await get('secret/database-secret')).data).toEqual({ POSTGRES_PASSWORD: btoa('mine') });
  expect((await get('jobs')).items).toEqual([]);
  expect(await generated()).toEqual(before);
});

test('removing it from Git keeps the records and their key, and the next install takes them up', async () => {
  await run('kubectl', ['delete', '--namespace', 'flux-system', 'kustomization/radius']);
  await eventually(async () => expect(await helmRelease()).toBeUndefined(), 500);
  expect((await get('deployments')).items).toEqual([]);
  expect((await get('namespace/radius-system')).status.phase).toBe('Active');

  await platform.commit(radiusFiles('0.61.0'));
  await applyKustomization();
  await released(1);
  expect((await generated()).key).toEqual(before.key);
  await get('resources.ucp.dev/record');
});
