// Releases beside Flux's own appliers: the real kustomize-controller and helm-controller.
import { setTimeout } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { RADIUS_RELEASE } from '../../../api/names.ts';
import { KUSTOMIZATION } from '../../../pkg/flux/kustomizations.ts';
import { addAccount, bindRole, grantOnGroup } from '../../harness/accounts.ts';
import { deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { outputOf } from '../../harness/program.ts';
import { TestRelease } from '../../harness/release.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const { stack } = cluster;

const DB = 'Applications.Core/extenders/db';
const kubectl = (args, object?) =>
  outputOf('kubectl', args, { env: stack.env, input: JSON.stringify(object) });
const apply = (object) => kubectl(['apply', '--filename=-'], object);

function releaseFile(s, more = {}) {
  const { apiVersion, kind } = RADIUS_RELEASE;
  const sourceRef = { kind: 'GitRepository', name: 'all' };
  const spec = { sourceRef, interval: '1h', prune: true, group: s.name, ...more };
  return {
    'release.yaml': stringify({ apiVersion, kind, metadata: { namespace: s.name, name: 'shop' }, spec }),
  };
}

test.each([
  ['kustomize-controller', false],
  ['kustomize-controller', true],
  ['controller', true],
])(
  'retain in the commit that removes a file keeps the database, if %s is slower and wait is %s',
  (slower, wait) =>
    inScenario(async (s) => {
      const source = await s.git('all', {
        ...environmentFiles(s.name),
        ...deployment('app', extender('db'), extender('cache')),
        ...releaseFile(s),
      });
      const metadata = { namespace: s.name, name: 'shop' };
      const spec = { sourceRef: source.ref, interval: '1h', prune: false, wait };
      await cluster.kube.apply(KUSTOMIZATION, { metadata, spec }, cluster.signal);
      const release = new TestRelease(cluster, s.name, 'shop');
      const isApplied = (revision) =>
        eventually(async () => {
          const { status } = await cluster.kube.get(KUSTOMIZATION, metadata, cluster.signal);
          expect(status.lastAppliedRevision).toBe(revision);
        });
      await eventually(() => release.get());
      await isApplied((await release.ready()).lastAppliedRevision);

      let revision;
      {
        using _slow = stack.pause(slower);
        revision = await source.commit({ 'app.bicepparam': null, ...releaseFile(s, { retain: [DB] }) });
        // The other controller needs a fraction of this time to act on the commit.
        await setTimeout(2000);
      }
      await isApplied(revision);
      await release.ready();
      expect((await s.writes()).filter((write) => write.startsWith('DELETE'))).toEqual([
        'DELETE Applications.Core/extenders/cache',
      ]);
      expect(await s.resource(DB)).toBeDefined();
      await cluster.kube.delete(KUSTOMIZATION, metadata, cluster.signal);
    })(),
);

test(
  'a release waits for a HelmRelease, and wakes when that is ready',
  inScenario(async (s) => {
    await stack.start('helm-controller');
    await using _helm = { [Symbol.asyncDispose]: () => stack.stop('helm-controller') };
    const source = await s.git('all', environmentFiles(s.name));
    const dependency = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', name: 'radius' };
    // Its retry is an hour away, so only the HelmRelease can wake it.
    const release = await s.release('shop', {
      sourceRef: source.ref,
      dependsOn: [dependency],
      retryInterval: '1h',
    });
    expect((await release.reaches('DependencyNotReady')).message).toContain(
      `the HelmRelease ${s.name}/radius does not exist`,
    );

    const { name, ...type } = dependency;
    const chart = { spec: { chart: './chart', sourceRef: { kind: 'GitRepository', name: 'charts' } } };
    await apply({ ...type, metadata: { namespace: s.name, name }, spec: { interval: '1h', chart } });
    await eventually(async () =>
      expect((await release.reaches('DependencyNotReady')).message).toContain('is not ready'),
    );
    expect(await s.writes()).toEqual([]);

    await s.git('charts', { 'chart/Chart.yaml': 'apiVersion: v2\nname: radius\nversion: 1.0.0\n' });
    await release.ready();
    await kubectl(['delete', 'helmrelease/radius', `--namespace=${s.name}`]);
  }),
);

test(
  "a release waits for a custom object by readyExpr, which it reads with its account's rights",
  inScenario(async (s) => {
    const group = `${s.name}.example.test`;
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    await apply({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `gates.${group}` },
      spec: {
        group,
        scope: 'Namespaced',
        names: { kind: 'Gate', plural: 'gates' },
        versions: [{ name: 'v1', served: true, storage: true, schema }],
      },
    });
    const type = { apiVersion: `${group}/v1`, kind: 'Gate' };
    const setGate = (opensFor) => apply({ ...type, metadata: { namespace: s.name, name: 'main' }, opensFor });
    await eventually(() => setGate('another'), 250);
    await addAccount(s, 'shop');
    await grantOnGroup(s, 'shop', s.name, 'deploy', 'administer');
    await bindRole(s, 'shop', 'edit', s.name);

    const source = await s.git('all', environmentFiles(s.name));
    const spec = {
      sourceRef: source.ref,
      serviceAccountName: 'shop',
      dependsOn: [{ ...type, name: 'main', readyExpr: 'dep.opensFor == self.metadata.name' }],
      retryInterval: '1h',
    };
    const denied = await s.release('denied', spec);
    expect((await denied.reaches('AccessDenied')).message).toContain(`gates.${group}`);
    await denied.delete();

    await kubectl(['create', 'clusterrole', s.name, '--verb=get', `--resource=gates.${group}`]);
    await bindRole(s, 'shop', s.name, s.name);
    const release = await s.release('shop', spec);
    expect((await release.reaches('DependencyNotReady')).message).toContain(`the Gate ${s.name}/main`);
    expect(await s.writes()).toEqual([]);

    await setGate('shop');
    await release.ready();
  }),
);
