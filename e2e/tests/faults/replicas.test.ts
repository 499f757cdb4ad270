import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { BICEP_VERSION } from '../../../api/names.ts';
import { judgeConfinement } from '../../../cli/check/confinement.ts';
import { leaderNotes, readLeases } from '../../../cli/check/leader-notes.ts';
import { SOURCE_KINDS } from '../../../pkg/flux/sources.ts';
import { LEASE } from '../../../pkg/runtime/lease.ts';
import { deployment, environmentFiles, extender, shopFiles } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { TestRelease } from '../../harness/release.ts';
import { startReplica } from '../../harness/replica.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const { stack } = cluster;
const WEB = 'Applications.Core/containers/web';
const SHARD = 'sharding.fluxcd.io/key';

beforeAll(() => stack.stop('controller', 'SIGKILL'));
afterAll(() => stack.start('controller'));

test(
  'when the leader is killed or frozen in mid-deployment, the next loses nothing, and no two write at once',
  inScenario(async (s) => {
    const flags = [
      '--enable-leader-election',
      '--leader-election-lease-duration=12s',
      '--leader-election-renew-deadline=10s',
      '--leader-election-retry-period=500ms',
    ];
    const writers = [];
    const start = (name) => startReplica(stack, flags, () => writers.at(-1) === name || writers.push(name));
    const leads = (replica) => eventually(() => expect(replica.log).toContain('"Leading"'));
    await using first = await start('first');
    await leads(first);
    const leases = await readLeases(cluster, 'flux-system');
    expect(leaderNotes(leases, BICEP_VERSION).join()).toMatch(/^\d+\.\d+\.\d+$/);
    // The toolchain's Bicep needs files beside its own, so it is not confined on any machine.
    const { cause } = JSON.parse(/^.*the kernel does not confine Bicep.*$/m.exec(first.log)[0]);
    expect(judgeConfinement(leases)).toEqual([
      {
        level: 'warning',
        message: expect.stringContaining(`does not confine the controller's Bicep (${cause})`),
      },
    ]);
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...shopFiles('web:1', 1, extender('old')),
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    await using second = await start('second');
    await release.ready();

    /** Interrupts the leader while Radius waits for the pods of a change. */
    async function interrupt(leader, signal, files) {
      await stack.stop('kubelet');
      await source.commit(files);
      await eventually(async () =>
        expect((await s.resource(WEB)).properties.provisioningState).toBe('Updating'),
      );
      leader.signal(signal);
      await stack.start('kubelet');
    }
    await interrupt(first, 'SIGKILL', shopFiles('web:2'));
    await using third = await start('third');
    await release.ready();
    const [heir, last] = second.log.includes('"Leading"') ? [second, third] : [third, second];
    expect(heir.writes).toEqual(['DELETE old']);

    const chained = extender('after', 'image: web.properties.container.image');
    await interrupt(heir, 'SIGSTOP', shopFiles('web:3', 1, chained));
    await leads(last);
    heir.signal('SIGCONT');
    expect(await heir.exited).toEqual([1, null]);
    expect(heir.log).toContain('lost the Lease');
    await release.ready();
    expect([heir.writes, last.writes]).toEqual([['DELETE old', 'PUT web'], ['PUT after']]);
    expect((await s.resource('Applications.Core/extenders/after')).properties.image).toBe(
      'example.test/web:3',
    );
    expect(writers).toHaveLength(3);

    last.signal('SIGTERM');
    expect(await last.exited).toEqual([0, null]);
    const name = { namespace: 'flux-system', name: 'flux-radius-controller-leader-election' };
    expect((await cluster.kube.get(LEASE, name, cluster.signal)).spec.holderIdentity).toBeFalsy();
  }),
);

test(
  'shards serve their own releases, and a file moves between them without a delete',
  inScenario(async (s) => {
    const [main, shard] = await Promise.all(
      [`!${SHARD}`, `${SHARD}=one`].map((selector) =>
        startReplica(stack, [`--watch-label-selector=${selector}`]),
      ),
    );
    await using _main = main;
    await using _shard = shard;
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...deployment('a/db', extender('db')),
      'b/.keep': '',
    });
    const a = await s.release('a', { sourceRef: source.ref, exclude: ['b/**'] });
    const b = await s.release('b', { sourceRef: source.ref, path: 'b', suspend: true });
    await b.patch({ metadata: { labels: { [SHARD]: 'one' } }, spec: { suspend: null } });
    await Promise.all([a.ready(), b.ready()]);
    expect([main.writes.at(-1), shard.writes]).toEqual(['PUT db', []]);

    await source.commit({ 'a/db.bicepparam': null, ...deployment('b/db', extender('db')) });
    await Promise.all([a.ready(), b.ready()]);
    await eventually(async () =>
      expect((await a.get()).status.inventory.entries.map(({ id }) => id).join()).not.toContain('/db'),
    );
    expect([main.writes.at(-1), shard.writes]).toEqual(['PUT db', ['PUT db']]);

    const labelled = await s.git('labelled', deployment('app', extender('cache')));
    const label = (labels) =>
      cluster.kube.patch(
        SOURCE_KINDS.GitRepository,
        labelled.place,
        { type: 'merge', body: { metadata: { labels } } },
        cluster.signal,
      );
    await label({
      'radius.contrib.fluxcd.io/release': 'enabled',
      'radius.contrib.fluxcd.io/group': s.name,
      [SHARD]: 'one',
    });
    const made = new TestRelease(cluster, s.name, 'labelled');
    await eventually(() => made.ready());
    await label({ [SHARD]: null });
    await eventually(async () => expect((await made.get()).metadata.labels).toBeUndefined());
    await labelled.commit(deployment('app', extender('cache', 'size: 2')));
    await made.ready();
    expect([main, shard].map(({ writes }) => writes.filter((write) => write === 'PUT cache').length)).toEqual(
      [1, 1],
    );
    await labelled.delete();
  }),
);
