import { expect, test } from '@jest/globals';
import { finalStatus } from '../../../controller/release/status/report.ts';
import { RADIUS_RELEASE } from '../../../api/names.ts';
import { StatusWriter } from '../../../pkg/runtime/status-writer.ts';
import { longEntries, worstOutcome } from '../../../controller/release/testing/large-release.ts';
import { CORE, deployment, environmentFiles } from '../../harness/bicep.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

test(
  'etcd takes the worst status of 2,000 resources, and the release can still be edited',
  inScenario(async (s) => {
    // Suspended, so that the controller leaves the status to this test.
    const release = await s.release('large', {
      sourceRef: { kind: 'GitRepository', name: 'absent' },
      suspend: true,
      deletionPolicy: 'Orphan',
    });
    const stored = await release.get();
    const writer = new StatusWriter(cluster.kube, RADIUS_RELEASE, stored);
    const entries = longEntries(2000);

    for (const claims of [[], longEntries(2000, 'new').map(({ id }) => id)]) {
      const outcome = worstOutcome(stored, entries, claims);
      await writer.write(finalStatus(stored, writer.latest, outcome, new Date()));
      const { status } = await release.get();
      expect(status.inventory.entries.filter(({ workloads }) => workloads)).toHaveLength(2000);
      expect(status.pendingPlan.covers).toHaveLength(2000 + claims.length);
      expect(status.conditions.find(({ type }) => type === 'Ready').reason).toBe('DeploymentFailed');
    }
    await release.patch({ metadata: { annotations: { note: 'x'.repeat(10_000) } } });

    // So the room that the controller allows itself is close to all that there is.
    const larger = { ...writer.latest, warnings: [...writer.latest.warnings, 'x'.repeat(50_000)] };
    await expect(writer.write(larger)).rejects.toThrow(/too large|larger than max/);
  }),
);

test(
  'a release whose inventory would not fit is refused before any write',
  inScenario(async (s) => {
    const loop = (
      name,
    ) => `resource ${name} 'Applications.Core/extenders@${CORE}' = [for i in range(0, 700): {
  name: '${name}-\${i}'
  properties: { environment: environment, resourceProvisioning: 'manual' }
}]`;
    // Each entry names its file, so a long path fills the status with few resources.
    const path = `${`${'folder'.repeat(33)}/`.repeat(4)}many`;
    const git = await s.git('app', {
      ...environmentFiles(s.name),
      ...deployment(path, loop('a'), loop('b')),
    });
    const release = await s.release('large', { sourceRef: git.ref });

    const verdict = await release.reaches('LimitExceeded');
    expect(verdict.message).toMatch(/^an inventory of 1402 resources needs \d+ KiB.*split the release/);
    expect([verdict.isStalled, verdict.inventory.entries, await s.writes()]).toEqual([true, [], []]);

    await git.commit(deployment(path));
    expect((await release.ready()).inventory.entries).toHaveLength(2);
  }),
);
