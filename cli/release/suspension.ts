import { ROLLBACK_REQUEST, SUSPEND_REASON, SUSPENDED_WITH_SOURCE } from '../../api/names.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';
import { type Choice, chooseObjects, type Managed } from './find.ts';
import { waitForRelease } from './wait.ts';

export async function suspend(
  cluster: Cluster,
  names: string[],
  flags: Choice & { reason?: string },
): Promise<void> {
  const releases = await chooseObjects(cluster, names, flags);
  await forEach(cluster, releases, 'suspending', (release) =>
    setSuspended(cluster, release, true, flags.reason),
  );
}

export async function resume(
  cluster: Cluster,
  names: string[],
  { wait = names.length === 1, ...choice }: Choice & { wait?: boolean },
): Promise<void> {
  const releases = (await chooseObjects(cluster, names, choice)).filter(({ metadata }) => {
    // The controller would suspend such a release again at once.
    const cause = metadata.annotations?.[SUSPENDED_WITH_SOURCE];
    if (cause === undefined) return true;
    const message = `RadiusRelease ${metadata.name} resumes only with the source that it is made from: ${cause}`;
    if (names.length > 0) throw new Error(message);
    log.warning(message);
    return false;
  });
  // All before any wait, since one release may need another.
  await forEach(cluster, releases, 'resuming', (release) => setSuspended(cluster, release, false));
  if (wait)
    await forEach(cluster, releases, 'reconciliation', ({ metadata }) => waitForRelease(cluster, metadata));
}

/** One that fails does not keep the others from their turn. */
async function forEach(
  { signal }: Cluster,
  releases: Managed[],
  step: string,
  work: (release: Managed) => Promise<void>,
): Promise<void> {
  let failures = 0;
  for (const release of releases) {
    await work(release).catch((error: unknown) => {
      if (signal.aborted || releases.length === 1) throw error;
      log.failure(errorMessage(error));
      failures++;
    });
  }
  if (failures > 0) throw new Error(`${step} failed for ${failures} of ${releases.length} releases`);
}

async function setSuspended(
  { kube, kind, context, signal }: Cluster,
  { metadata, spec }: Managed,
  isSuspended: boolean,
  reason?: string,
): Promise<void> {
  const [doing, done] = isSuspended ? ['suspending', 'suspended'] : ['resuming', 'resumed'];
  log.action(
    `${doing} ${kind.kind} ${metadata.name} in ${metadata.namespace} namespace of context ${context}`,
  );
  // Suspending again keeps the reason, but a new suspension must not show that of an old one.
  const kept = isSuspended && spec.suspend ? metadata.annotations?.[SUSPEND_REASON] : undefined;
  const annotations = { [SUSPEND_REASON]: reason ?? kept ?? null, [ROLLBACK_REQUEST]: null };
  // Null removes the field, which leaves the spec as Git has it.
  const body = { metadata: { annotations }, spec: { suspend: isSuspended || null } };
  await kube.patch(kind, metadata, { type: 'merge', body }, signal);
  log.success(`${kind.kind} ${done}`);
}
