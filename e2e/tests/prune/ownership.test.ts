import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import {
  application,
  container,
  deployment,
  environmentFiles,
  extender,
  shopFiles,
} from '../../harness/bicep.ts';
import { outputOf } from '../../harness/program.ts';
import { Scenario } from '../../harness/scenario.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const [DB, WEB] = ['Applications.Core/extenders/db', 'Applications.Core/containers/web'];
const deletes = async (s) => (await s.writes()).filter((write) => write.startsWith('DELETE'));

test.concurrent.each(['giver', 'taker'])(
  'a file moved between two releases in one commit is never deleted when the %s runs first',
  (first) =>
    inScenario(async (s) => {
      const source = await s.git('all', {
        ...environmentFiles(s.name),
        ...deployment('one/app', extender('db')),
        'two/.gitkeep': '',
      });
      const releases = {
        giver: await s.release('giver', { sourceRef: source.ref, exclude: ['two'] }),
        taker: await s.release('taker', { sourceRef: source.ref, path: 'two' }),
      };
      await Promise.all(Object.values(releases).map((release) => release.ready()));

      // The other one is kept from rendering, but is not suspended.
      const second = releases[first === 'giver' ? 'taker' : 'giver'];
      await second.patch({ spec: { envFrom: [{ kind: 'ConfigMap', name: 'absent' }] } });
      await source.commit({
        'one/app.bicep': null,
        'one/app.bicepparam': null,
        ...deployment('two/app', extender('db')),
      });
      await releases[first].reaches(first === 'giver' ? 'PruneHeld' : 'OwnershipConflict');

      await second.patch({ spec: { envFrom: null } });
      await Promise.all(Object.values(releases).map((release) => release.ready()));
      expect(await deletes(s)).toEqual([]);
      expect((await s.resource(DB)).tags['flux-radius-owner']).toMatch(/\/taker$/);
    })(),
);

test.concurrent(
  'two groups that map to one workload cannot destroy each other',
  inScenario(async (s) => {
    const other = await Scenario.create(cluster);
    try {
      const source = await s.git('all', { ...environmentFiles(s.name), ...shopFiles('web:1') });
      const release = await s.release('shop', { sourceRef: source.ref });
      await release.ready();
      const rival = await other.release('shop', {
        sourceRef: (await other.git('all', { ...environmentFiles(s.name), ...shopFiles('rival:1') })).ref,
      });
      expect((await rival.reaches('OwnershipConflict')).message).toContain(
        `would overwrite Deployment/${s.name}-shop/web`,
      );
      await rival.patch({ spec: { suspend: true } });

      // Another tool is not so careful. Then neither of the two can be deleted without the other's workload.
      const { properties, tags } = await s.resource(WEB);
      await other.putByHand(WEB, {
        tags,
        properties: { ...properties, application: other.address('Applications.Core/applications/shop').id },
      });
      await source.commit({ 'app.bicep': application('shop') });
      expect((await release.reaches('PruneHeld')).message).toContain(
        `in group ${other.name} shares its workload`,
      );
      expect((await s.readyPods('shop')).map(({ spec }) => spec.containers[0].image)).toEqual([
        'example.test/web:1',
      ]);
    } finally {
      await other.abandon();
    }
  }),
);

test.concurrent(
  'a change that Radius cannot make in place stalls before any write',
  inScenario(async (s) => {
    const files = { ...environmentFiles(s.name), ...shopFiles('web:1') };
    const source = await s.git('all', files);
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    const ownNamespace =
      "environment: environment, extensions: [{ kind: 'kubernetesNamespace', namespace: 'elsewhere' }]";
    const changes = [
      [
        { 'app.bicep': application('renamed', container('web')) },
        /^app\.bicep:7:10: .*web cannot move to the application/,
      ],
      [
        { 'app.bicep': files['app.bicep'].replace('environment: environment', ownNamespace) },
        /shop cannot move from the namespace/,
      ],
      [
        { 'env.bicep': files['env.bicep'].replace("'prod'", "'live'") },
        /^env\.bicep:3:10: .*live cannot take over the namespace/,
      ],
    ];
    const writes = await s.writesDuring(async () => {
      for (const [change, message] of changes) {
        await source.commit({ ...files, ...change });
        expect(await release.reaches('ReplacementRequired')).toMatchObject({
          isStalled: true,
          message: expect.stringMatching(message),
        });
      }
      await source.commit(files);
      await release.ready();
    });
    expect(writes).toEqual([]);
  }),
);

test(
  "a resource that Radius's own controller holds is refused, even with takeOwnership",
  inScenario(async (s) => {
    const kubectl = (input, ...args) => outputOf('kubectl', args, { env: cluster.stack.env, input });
    const crd = join(
      process.env.RADIUS_MODULE,
      'deploy/Chart/crds/radius/radapp.io_deploymentresources.yaml',
    );
    await kubectl('', 'apply', '--server-side', '--force-conflicts', '-f', crd);
    await kubectl('', 'wait', '--for=condition=Established', '-f', crd);
    const source = await s.git('all', environmentFiles(s.name));
    const release = await s.release('shop', { sourceRef: source.ref, takeOwnership: true });
    await release.ready();

    await s.putByHand(DB, {
      properties: {
        environment: s.address('Applications.Core/environments/prod').id,
        resourceProvisioning: 'manual',
      },
    });
    const holder = JSON.stringify({
      apiVersion: 'radapp.io/v1alpha3',
      kind: 'DeploymentResource',
      metadata: { namespace: s.name, name: 'db' },
      spec: { id: s.address(DB).id },
    });
    await kubectl(holder, 'create', '-f', '-');
    await source.commit(deployment('app', extender('db')));
    expect((await release.reaches('OwnershipConflict')).message).toContain(
      `held by Radius's own controller, through DeploymentResource ${s.name}/db`,
    );

    await kubectl(holder, 'delete', '-f', '-');
    await release.request();
    await release.ready();
  }),
);

test.concurrent(
  'a delete that cannot succeed says why and how to let go, and Orphan frees the release',
  inScenario(async (s) => {
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...deployment('app', extender('db').replace("'manual'", "'recipe'")),
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.reaches('DeploymentFailed');
    // Without its environment, Radius cannot load the resource to delete it.
    await release.patch({ spec: { suspend: true } });
    await s.deleteByHand('Applications.Core/environments/prod');
    await release.patch({ spec: { suspend: false, path: 'absent' } });
    await release.reaches('PathNotFound');

    await release.delete();
    expect((await release.reaches('PruneFailed')).message).toMatch(
      /extenders\/db could not be deleted \(.+\): .*retain.*deletionPolicy: Orphan/s,
    );
    await release.patch({ spec: { deletionPolicy: 'Orphan' } });
    await release.gone();
  }),
);
