import { SUSPENDED_WITH_SOURCE } from '../../api/names.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';
import { chooseObjects, type Managed } from './find.ts';
import { waitForRelease } from './wait.ts';

export async function suspend(cluster: Cluster, names: string[], { all }: { all?: boolean }): Promise<void> {
  for (const release of await chooseObjects(cluster, names, all)) await setSuspended(cluster, release, true);
}

export async function resume(
  cluster: Cluster,
  names: string[],
  { all, wait = names.length === 1 }: { all?: boolean; wait?: boolean },
): Promise<void> {
  const releases = (await chooseObjects(cluster, names, all)).filter(({ metadata }) => {
    // The controller would suspend such a release again at once.
    const cause = metadata.annotations?.[SUSPENDED_WITH_SOURCE];
    if (cause === undefined) return true;
    const message = `RadiusRelease ${metadata.name} resumes only with the source that it is made from: ${cause}`;
    if (names.length > 0) throw new Error(message);
    log.warning(message);
    return false;
  });
  // All before any wait, since one release may need another.
  for (const release of releases) await setSuspended(cluster, release, false);
  if (!wait) return;

  let failures = 0;
  for (const { metadata } of releases) {
    await waitForRelease(cluster, metadata).catch((error: unknown) => {
      if (cluster.signal.aborted || releases.length === 1) throw error;
      log.failure(errorMessage(error));
      failures++;
    });
  }
  if (failures > 0) throw new Error(`reconciliation failed for ${failures} of ${releases.length} releases`);
}

async function setSuspended(
  { kube, kind, signal }: Cluster,
  { metadata }: Managed,
  isSuspended: boolean,
): Promise<void> {
  const [doing, done] = isSuspended ? ['suspending', 'suspended'] : ['resuming', 'resumed'];
  log.action(`${doing} ${kind.kind} ${metadata.name} in ${metadata.namespace} namespace`);
  // Null removes the field, which leaves the spec as Git has it.
  const body = { spec: { suspend: isSuspended || null } };
  await kube.patch(kind, metadata, { type: 'merge', body }, signal);
  log.success(`${kind.kind} ${done}`);
}
