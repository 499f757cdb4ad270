import { RADIUS_RELEASE, ROLLBACK_REQUEST } from '../../api/names.ts';
import { type RadiusRelease, readyCondition, runningVersion } from '../../api/release.ts';
import type { HistoryEntry } from '../../api/release-status.ts';
import { RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';
import { getRelease } from '../release/find.ts';
import { namedRevisions } from '../status/running.ts';
import { waitForRelease } from '../release/wait.ts';
import { findVersion, noHistory, noSuchVersion } from './list.ts';

export async function rollBack(cluster: Cluster, name: string, written: string | undefined): Promise<void> {
  const release = await getRelease(cluster, name);
  const { version, revision, sources = [] } = chooseVersion(release, written);
  const revisions = [revision, namedRevisions(sources.slice(1))].filter(Boolean).join(', ');
  log.action(
    `rolling RadiusRelease ${name} back to version ${version} (${revisions}) in context ${cluster.context}`,
  );
  // The reconcile request lets the wait tell the answer from the status that the release was suspended with.
  const now = new Date().toISOString();
  const annotations: Record<string, string> = release.spec.suspend
    ? { [ROLLBACK_REQUEST]: now, [RECONCILE_ANNOTATION]: now }
    : {};
  await setRollbackTo(cluster, release, version, annotations);
  log.success(`new commits wait until: flux radius rollback ${name} -n ${cluster.namespace} --clear`);
  await waitForRelease(cluster, release.metadata);
  if (release.spec.suspend) log.success(`RadiusRelease ${name} stays suspended`);
}

export async function clearRollback(cluster: Cluster, name: string): Promise<void> {
  const release = await getRelease(cluster, name);
  if (release.spec.rollbackTo === undefined) {
    log.success(`RadiusRelease ${name} is not rolled back`);
    return;
  }
  log.action(`ending the hold of RadiusRelease ${name} in context ${cluster.context}`);
  await setRollbackTo(cluster, release, null, { [ROLLBACK_REQUEST]: null });
  const { suspend } = release.spec;
  log.success(`RadiusRelease ${name} follows its sources again${suspend ? ' once it is resumed' : ''}`);
  if (!suspend) await waitForRelease(cluster, release.metadata);
}

/** Without `written`, it is the version that undoes the last change. */
export function chooseVersion(release: RadiusRelease, written: string | undefined): HistoryEntry {
  if (written !== undefined) return findVersion(release, written);
  const history = release.status?.history ?? [];
  const running = history.find(({ version }) => version === runningVersion(release)) ?? history[0];
  if (running === undefined) throw noHistory(release.metadata.name);
  if (hasMovedOn(release, running)) return running;

  const from = history.find(({ version }) => version === release.spec.rollbackTo) ?? running;
  let chosen = predecessorOf(from, history);
  // A commit that repeats what a hold was running has changed nothing, so the change to undo is the one before.
  while (chosen?.digest === from.digest) chosen = predecessorOf(chosen, history);
  if (chosen === undefined) throw noSuchVersion(release, `before ${from.version}`);
  return chosen;
}

/** Whether the last change has not become a version. Otherwise the release may be unready because that very version fails. */
function hasMovedOn(release: RadiusRelease, running: HistoryEntry): boolean {
  const ready = readyCondition(release);
  if (ready?.status === 'True') return false;
  if (release.spec.rollbackTo !== undefined) return release.spec.rollbackTo !== running.version;
  // A release that waits like this may not have looked at its new inputs yet.
  const awaitsInputs = ['DependencyNotReady', 'ArtifactFailed'].includes(ready?.reason ?? '');
  return awaitsInputs || release.status?.lastAttemptedDigest !== running.digest;
}

function predecessorOf(entry: HistoryEntry, history: HistoryEntry[]): HistoryEntry | undefined {
  const older = history.filter(({ version }) => version < entry.version);
  // After a hold, that is not the next older version, which is the one that was fled.
  if (entry.previous !== undefined) return older.find(({ version }) => version === entry.previous);
  // The first release of the controller did not note it, and could store each half of one commit as a version.
  return older.find(({ revision }) => revision !== entry.revision) ?? older[0];
}

async function setRollbackTo(
  { kube, signal }: Cluster,
  { metadata }: RadiusRelease,
  rollbackTo: number | null,
  annotations: Record<string, string | null>,
): Promise<void> {
  const body = { metadata: { annotations }, spec: { rollbackTo } };
  await kube.patch(RADIUS_RELEASE, metadata, { type: 'merge', body }, signal);
}
