import type { RadiusRelease } from '../../../api/release.ts';
import { Journal } from '../../../pkg/deploy/inventory/journal.ts';
import type { InventoryEntry } from '../../../pkg/deploy/inventory/inventory.ts';
import { resourceId } from '../../../pkg/radius/ids.ts';
import { failed } from '../../../pkg/base/failure.ts';
import { initialOutcome, type Outcome } from '../outcome.ts';

/** Each character takes three or six bytes in etcd. */
const COSTLY_TEXT = '<界\u0001&'.repeat(3000);

const long = (start: string, length = 63): string => start.padEnd(length, 'x');

/** Deployed containers whose group, namespace and name are as long as they can be, each with a file of its own. */
export function longEntries(count: number, prefix = 'web'): InventoryEntry[] {
  return Array.from({ length: count }, (_, index) => {
    const name = long(`${prefix}-${index}-`);
    return {
      id: resourceId({ group: long('group'), type: 'Applications.Core/containers', name }),
      apiVersion: '2023-10-01-preview',
      files: [`${long(`apps/${prefix}-${index}/`, 89)}.bicepparam`],
      fingerprint: long('', 52),
      record: long('', 13),
      workloads: [{ key: `Deployment/${long('namespace')}/${name}`, digest: long('', 13) }],
    };
  });
}

/** A run in which every file fails at length, and every other part of the status is as large as it gets. */
export function worstOutcome(
  release: RadiusRelease,
  entries: InventoryEntry[],
  claims: string[] = [],
): Outcome {
  const revision = `${long('branch', 250)}@sha1:${long('', 40)}`;
  const save = (): Promise<void> => Promise.resolve();
  return {
    ...initialOutcome(release, save),
    journal: new Journal(
      { entries, claims, rendered: { generation: 1, digests: [`sha256:${long('', 64)}`] } },
      save,
    ),
    files: entries.map(({ files: [path = ''] = [] }) => ({
      path,
      template: long('templates/', 100),
      source: `GitRepository/${long('source')}`,
      warnings: [path + COSTLY_TEXT],
      failures: [failed('DeploymentFailed', path + COSTLY_TEXT)],
    })),
    warnings: Array.from({ length: 100 }, (_, index) => `${index}${COSTLY_TEXT}`),
    health: { status: 'False', message: COSTLY_TEXT },
    drift: [COSTLY_TEXT],
    remediation: { inputs: long('', 12), failures: 1, message: COSTLY_TEXT },
    pendingPlan: {
      id: 'plan-000000000000',
      inputs: long('', 12),
      summary: COSTLY_TEXT,
      covers: [...entries, ...claims].map(() => long('', 8)),
    },
    history: Array.from({ length: 10 }, (_, index) => ({
      version: 10 - index,
      revision,
      digest: long('', 12),
      deployedAt: '2026-01-01T00:00:00Z',
    })),
  };
}
