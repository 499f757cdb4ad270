import { RADIUS_RELEASE } from '../../api/names.ts';
import { type RadiusRelease, readyCondition, runningVersion } from '../../api/release.ts';
import type { HistoryEntry } from '../../api/release-status.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';
import { getActiveRelease, getRelease } from './find.ts';
import { noHistory } from './history.ts';
import { waitForRelease } from './wait.ts';

export async function rollBack(cluster: Cluster, name: string, written: string | undefined): Promise<void> {
  const release = await getActiveRelease(cluster, name);
  const { version, revision } = chooseVersion(release, written);
  log.action(`rolling RadiusRelease ${name} back to version ${version} (${revision})`);
  await setRollbackTo(cluster, release, version);
  log.success(`new commits wait until: flux radius rollback ${name} -n ${cluster.namespace} --clear`);
  await waitForRelease(cluster, release.metadata);
}

export async function clearRollback(cluster: Cluster, name: string): Promise<void> {
  const release = await getRelease(cluster, name);
  if (release.spec.rollbackTo === undefined) {
    log.success(`RadiusRelease ${name} is not rolled back`);
    return;
  }
  await setRollbackTo(cluster, release, null);
  log.success(`RadiusRelease ${name} follows its sources again`);
  if (!release.spec.suspend) await waitForRelease(cluster, release.metadata);
}

export function chooseVersion(release: RadiusRelease, written: string | undefined): HistoryEntry {
  const { metadata, spec, status } = release;
  const history = status?.history ?? [];
  const newest = history.find(({ version }) => version === runningVersion(release)) ?? history[0];
  if (newest === undefined) throw noHistory(metadata.name);
  // Only what became ready is in the history, so a release that is not ready has moved on from the newest.
  if (written === undefined && readyCondition(release)?.status !== 'True') return newest;

  const running = spec.rollbackTo ?? newest.version;
  const chosen = history.find(({ version }) =>
    written === undefined ? version < running : String(version) === written,
  );
  if (chosen) return chosen;
  const versions = history.map(({ version }) => version).join(', ');
  throw new Error(
    `RadiusRelease ${metadata.name} has no version ${written ?? `before ${running}`} (it has: ${versions})`,
  );
}

async function setRollbackTo(
  { kube, signal }: Cluster,
  { metadata }: RadiusRelease,
  rollbackTo: number | null,
): Promise<void> {
  await kube.patch(RADIUS_RELEASE, metadata, { type: 'merge', body: { spec: { rollbackTo } } }, signal);
}
