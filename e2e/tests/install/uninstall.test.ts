// Removing flux-radius or Flux leaves what was deployed. These tests wreck their cluster, so they have one of their own.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { CONTROLLER_NAME, RADIUS_CREDENTIAL, RADIUS_RELEASE, SourceLabel } from '../../../api/names.ts';
import { addressOf } from '../../../controller/credential/desired.ts';
import { environmentFiles, shopFiles } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { Cluster } from '../../harness/cluster.ts';
import { eventually } from '../../harness/eventually.ts';
import { writeFiles } from '../../harness/files.ts';
import { outputOf } from '../../harness/program.ts';
import { TestRelease } from '../../harness/release.ts';
import { startReplica } from '../../harness/replica.ts';
import { Scenario } from '../../harness/scenario.ts';
import { startTemporaryStack } from '../../harness/temporary-stack.ts';
import { repository } from '../../stack/toolchain.ts';

const IMAGE = '--image=example.test/controller:1';
const CREDENTIAL = {
  interval: '1h',
  deletionPolicy: 'Delete',
  aws: { irsa: { roleARN: 'arn:aws:iam::1:role/a' } },
};

let temporary, cluster;
beforeAll(async () => {
  temporary = await startTemporaryStack({ except: ['engine', 'registry', 's3'] });
  cluster = new Cluster(temporary.stack);
});
afterAll(async () => {
  cluster?.close();
  await temporary?.[Symbol.asyncDispose]();
  expect(cluster.violations).toEqual([]);
});

const kubectl = (line, input?) => outputOf('kubectl', line.split(' '), { input, env: cluster.stack.env });
const finalizersIn = (s) =>
  kubectl(`get radiusreleases,radiuscredentials -n ${s.name} -o jsonpath={.items[*].metadata.finalizers[*]}`);
const gone = (what) =>
  eventually(async () => expect(await kubectl(`get ${what} --ignore-not-found -o name`)).toBe(''), 250);

function filesFor({ name }) {
  const shop = shopFiles('web:1', 1, "output url string = 'http://web'");
  return { ...environmentFiles(name), ...shop };
}

/** Creates a namespace with a release and a credential. If they were there before, they take their resources back. */
async function deployIn(namespace) {
  const s = await Scenario.create(cluster, namespace);
  const source = await s.git('all', filesFor(s));
  const metadata = { namespace, name: 'aws' };
  await cluster.kube.create(RADIUS_CREDENTIAL, { metadata, spec: CREDENTIAL }, cluster.signal);
  const release = await s.release('shop', {
    sourceRef: source.ref,
    writeOutputsTo: { configMapName: 'outputs' },
  });
  const { inventory } = await release.ready();
  await kubectl(`wait radiuscredential/aws -n ${namespace} --for=condition=Ready --timeout=2m`);
  return { s, release, addresses: [...inventory.entries, addressOf({ spec: CREDENTIAL })] };
}

/** Gives a check that the scenario's pod and these resources are still as they are now. */
async function remember({ s, addresses }) {
  const state = async () => ({
    pods: (await s.readyPods('shop')).map(({ metadata }) => metadata.uid),
    resources: await Promise.all(
      addresses.map(async (address) => {
        const { id, properties } = (await cluster.radius.get(address, cluster.signal))?.record ?? {};
        return { id, ...properties, status: undefined };
      }),
    ),
  });
  const before = await state();
  expect(before.pods).toHaveLength(1);
  expect(before.resources.filter(({ id }) => id).length).toBeGreaterThanOrEqual(4);
  return async () => expect(await state()).toEqual(before);
}

/** The stack applies the CRDs and the rights whenever it starts the controller. */
async function reinstall(...settings) {
  await Scenario.create(cluster, 'flux-system');
  await cluster.restartController(...settings);
}

/** Has kustomize-controller apply the objects, with variables substituted, and prune what leaves them. */
async function applyWithFlux(s, objects) {
  const source = await s.git('manifests', { 'all.yaml': objects });
  const kustomization = {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { namespace: s.name, name: 'manifests' },
    spec: { interval: '1h', prune: true, sourceRef: source.ref, postBuild: { substitute: { a: 'b' } } },
  };
  await kubectl('apply -f -', stringify(kustomization));
  await kubectl(`wait kustomization/manifests -n ${s.name} --for=condition=Ready --timeout=2m`);
}

test('uninstall removes all that install and the patch added, and a new install takes the rest back', async () => {
  const deployed = await deployIn('team');
  const { s } = deployed;
  const isUnchanged = await remember(deployed);
  const cli = new TestCli(s);
  const components = 'grafana-dashboard,network-policy,openshift';
  await cli.ok(`install -n flux-system ${IMAGE} --components-extra=${components}`);
  await kubectl(`apply --server-side -f ${join(repository, 'deploy/flux/rbac.yaml')}`);
  const kinds =
    'crds,clusterroles,clusterrolebindings,roles,rolebindings,serviceaccounts,deployments,configmaps,networkpolicies,resourcequotas';
  const installed = async () =>
    (await kubectl(`get ${kinds} -A -o name`)).match(/.*(flux-radius|radius\.contrib).*/g);
  const all = await installed();

  const context = await kubectl('config current-context');
  const refused = await cli.run('uninstall', { input: 'n\n' });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(`from the context ${context}?`) });
  expect((await cli.ok('uninstall --dry-run')).stderr).toContain('every RadiusRelease (1) will be deleted');
  expect(await installed()).toEqual(all);

  // The stack's controller is a process, so it runs all the while, as one outside the cluster would.
  expect(await s.writesDuring(() => cli.ok('uninstall', { input: 'y\n' }))).toEqual([]);
  expect(await installed()).toBeNull();
  expect((await cli.ok('uninstall')).stderr).toContain('nothing of flux-radius is in the context');
  await isUnchanged();

  await reinstall();
  const outputs = JSON.parse(await kubectl('get configmap/outputs -n team -o json'));
  expect([outputs.data, outputs.metadata.ownerReferences]).toEqual([{ url: 'http://web' }, undefined]);
  await kubectl('delete gitrepository/all -n team');
  await deployIn('team');
  await isUnchanged();
});

test('a Kustomization applies the dashboard as it is, and does not prune the CRDs', async () => {
  const s = await Scenario.create(cluster, 'platform');
  const { stdout } = await new TestCli(s).ok(
    `install --export ${IMAGE} --components-extra=grafana-dashboard`,
  );
  const chosen = stdout
    .split(/^---\n/m)
    .filter((text) => /^kind: (CustomResourceDefinition|ConfigMap)$/m.test(text));
  await applyWithFlux(s, chosen.join('---\n'));
  const { data } = JSON.parse(await kubectl('get configmap/flux-radius-dashboard -n platform -o json'));
  expect(data).toEqual(parse(chosen.at(-1)).data);
  expect(data['flux-radius.json']).toContain('${datasource}');

  const crds = () =>
    kubectl(
      'get crds -l kustomize.toolkit.fluxcd.io/name=manifests -o jsonpath={.items[*].status.conditions[*].type}',
    );
  const before = await crds();
  expect(before.match(/Established/g)).toHaveLength(3);
  await kubectl('delete kustomization/manifests -n platform');
  await gone('configmap/flux-radius-dashboard -n platform');
  expect(await crds()).toBe(before);
});

test('a controller deploys without the CRD of policies, and deleting the others by hand deletes nothing in Radius', async () => {
  await kubectl('delete radiuscredentials --all -A');
  await cluster.stack.stop('controller');
  await kubectl('delete crd radiuspolicies.radius.contrib.fluxcd.io --timeout=2m');
  // Starting the stack's own would bring the CRD back.
  await using controller = await startReplica(cluster.stack, []);
  const deployed = await deployIn('by-hand');
  expect(controller.log).not.toContain('the watch of radiuspolicies failed');

  const isUnchanged = await remember(deployed);
  const crds = 'radiusreleases.radius.contrib.fluxcd.io radiuscredentials.radius.contrib.fluxcd.io';
  const writes = [...controller.writes];
  await kubectl(`delete crd ${crds} --timeout=2m`);
  expect(controller.writes).toEqual(writes);
  await isUnchanged();
});

test('flux-system goes with the controller inside it, and after a new install no pod restarts', async () => {
  await reinstall();
  const deployed = await deployIn('flux-system');
  const { s } = deployed;
  const isUnchanged = await remember(deployed);
  // This pod stands in for the controller's, and its finalizer for the kubelet, which waits for the process to exit.
  const pod = { metadata: { finalizers: ['example.test/running'] } };
  await kubectl(`run controller -n flux-system ${IMAGE} --overrides=${JSON.stringify(pod)}`);

  const writes = await s.writesDuring(async () => {
    await kubectl('delete namespace flux-system --wait=false');
    await kubectl(
      'wait pod/controller -n flux-system --for=jsonpath={.metadata.deletionTimestamp} --timeout=2m',
    );
    await cluster.stack.stop('controller');
    await kubectl('patch pod/controller -n flux-system --type=merge -p {"metadata":{"finalizers":null}}');
    await gone('namespace/flux-system');
  });
  expect(writes).toEqual([]);
  await isUnchanged();

  // The key has gone with the namespace.
  await reinstall();
  await deployIn('flux-system');
  await isUnchanged();
});

test('the controller keeps the finalizers when its pod is replaced, and frees them when its Deployment goes', async () => {
  const s = await Scenario.create(cluster, 'flux-system');
  await new TestCli(s).ok(`install ${IMAGE}`);
  const held = await finalizersIn(s);
  expect(held).toBe('finalizers.fluxcd.io finalizers.fluxcd.io');
  await reinstall();
  await cluster.stack.stop('controller');
  expect(await finalizersIn(s)).toBe(held);

  // The manual's command, for a controller that had no chance to do it.
  const manual = await readFile(join(repository, 'docs/install.md'), 'utf8');
  const [command] = /^kubectl get radiusreleases,radiuscredentials[^`]*/m.exec(manual);
  await outputOf('sh', ['-c', command], { env: { ...cluster.stack.env, NAMESPACE: s.name } });
  expect(await finalizersIn(s)).toBe('');

  await reinstall();
  await eventually(async () => expect(await finalizersIn(s)).toBe(held), 250);
  await kubectl(`delete deployment/${CONTROLLER_NAME} -n flux-system`);
  await cluster.stack.stop('controller');
  expect(await finalizersIn(s)).toBe('');
});

test("with the controller outside it, flux-system and Flux's CRDs go, and only a tenant's namespace takes its resources along", async () => {
  const home = await Scenario.create(cluster, 'gitops');
  await kubectl(`create serviceaccount ${CONTROLLER_NAME} -n gitops`);
  await kubectl(
    `create clusterrolebinding outside --clusterrole=${CONTROLLER_NAME} --serviceaccount=gitops:${CONTROLLER_NAME}`,
  );
  const config = parse(await readFile(cluster.stack.env.KUBECONFIG, 'utf8'));
  config.users[0].user = { token: await kubectl(`create token ${CONTROLLER_NAME} -n gitops`) };
  await writeFiles(cluster.stack.dir, { 'outside.kubeconfig': stringify(config) });
  await reinstall({
    RUNTIME_NAMESPACE: home.name,
    KUBECONFIG: join(cluster.stack.dir, 'outside.kubeconfig'),
  });

  const [flux, applied, labelled, tenant] = await Promise.all(
    ['flux-system', 'applied', 'labelled', 'tenant'].map((name) => Scenario.create(cluster, name)),
  );
  const [ofApplied, ofLabelled, ofTenant] = await Promise.all(
    [applied, labelled, tenant].map((s) => s.git('shop', filesFor(s))),
  );
  const spec = { interval: '1h', prune: true, group: applied.name, sourceRef: ofApplied.ref };
  const { apiVersion, kind } = RADIUS_RELEASE;
  await applyWithFlux(
    flux,
    stringify({ apiVersion, kind, metadata: { namespace: applied.name, name: 'shop' }, spec }),
  );
  await kubectl(
    `label gitrepository/${ofLabelled.ref.name} -n labelled ${SourceLabel.release}=enabled ${SourceLabel.prune}=true ${SourceLabel.group}=labelled`,
  );
  await tenant.release('shop', { sourceRef: ofTenant.ref });
  const checks = [];
  for (const s of [flux, applied, labelled, tenant]) {
    const release = new TestRelease(cluster, s.name, 'shop');
    await eventually(() => release.request());
    const { inventory } = await release.ready();
    expect((await release.get()).spec.prune).toBe(true);
    if (s !== tenant) checks.push(await remember({ s, addresses: inventory.entries }));
  }

  await kubectl('delete namespace flux-system tenant --timeout=2m');
  await gone('radiusrelease/shop -n applied');
  await kubectl('delete crd gitrepositories.source.toolkit.fluxcd.io --timeout=2m');
  await gone('radiusrelease/shop -n labelled');
  for (const isUnchanged of checks) await isUnchanged();
  expect(await tenant.resource('Applications.Core/containers/web')).toBeUndefined();
});
