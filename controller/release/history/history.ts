import type { HistoryEntry } from '../../../api/release-status.ts';
import { causesOf, resourceChanges, sourceRevisions } from '../../../release/history/compare.ts';
import { compress, type Snapshot, SNAPSHOT_FORMAT } from '../../../release/history/snapshot.ts';
import type { Inputs } from '../../../release/render.ts';
import { readValues } from '../../../release/values.ts';
import { stalled } from '../../../pkg/base/failure.ts';
import { timestamp } from '../../../pkg/base/time.ts';
import type { Inventory } from '../../../pkg/deploy/inventory/inventory.ts';
import { isGroupId } from '../../../pkg/radius/ids.ts';
import type { Outcome } from '../outcome.ts';
import type { Run } from '../run.ts';
import { HistorySecrets, KEPT_VERSIONS, type StoredEntry } from './secrets.ts';
import { type Recorder, restoreModules, restoreSources, restoreSpec } from './snapshot.ts';

/** How many causes and changes an entry lists. The snapshots have them all. */
const MOST_LISTED = 10;

/** Returns the history and puts it in the outcome. After a restore, it first takes back the history's Secrets. */
async function openHistory(run: Run): Promise<StoredEntry[]> {
  const history = await secretsOf(run).claim(run.outcome.history ?? [], run.services.identity.key);
  if (history.length > 0) run.outcome.history = history;
  return history;
}

function secretsOf({ release, services, signal }: Run): HistorySecrets {
  return new HistorySecrets(release, services.kube, signal);
}

/** Adds a version, unless the newest has the same files and values. Old artifacts vanish, so they are copied. */
export async function recordVersion(run: Run, recorder: Recorder, digest: string): Promise<void> {
  const { outcome } = run;
  const history = await openHistory(run);
  const isStored = history[0]?.digest === digest;
  const version = (history[0]?.version ?? 0) + (isStored ? 0 : 1);
  const previous = runningEntry(outcome);
  // This is set first, so that no rollback goes past the version even if it cannot be stored.
  outcome.runningVersion = version;
  if (isStored) return;
  const snapshot = { ...(await recorder.snapshot(version)), resources: fingerprintsOf(outcome.journal) };
  const earlier = await snapshotOf(run, previous);
  const secrets = secretsOf(run);
  const entry: StoredEntry = {
    version,
    revision: recorder.inputs.sources[0]?.artifact.revision ?? '',
    digest,
    deployedAt: timestamp(new Date()),
    secret: secrets.nameAfter(history[0], version),
    previous: previous?.version,
    sources: sourceRevisions(snapshot.sources),
    causes: earlier && abridged(causesOf(earlier, snapshot)),
    changes: abridged(resourceChanges(previous ? earlier?.resources : {}, snapshot.resources)),
  };
  await secrets.write(entry, await compress(snapshot));
  outcome.history = [entry, ...history].slice(0, KEPT_VERSIONS);
}

/** The version that was healthy last, or the newest if that one could not be stored. */
export function runningEntry({ history = [], runningVersion }: Outcome): HistoryEntry | undefined {
  return history.find(({ version }) => version === runningVersion) ?? history[0];
}

/** Undefined if the version's Secret is lost. */
export async function snapshotOf(run: Run, entry: HistoryEntry | undefined): Promise<Snapshot | undefined> {
  if (entry?.secret === undefined) return undefined;
  const snapshot = await secretsOf(run).read(entry.secret);
  return snapshot?.version === entry.version ? snapshot : undefined;
}

export function abridged(lines: string[]): string[] | undefined {
  if (lines.length <= MOST_LISTED) return lines.length > 0 ? lines : undefined;
  return [...lines.slice(0, MOST_LISTED - 1), `and ${lines.length - MOST_LISTED + 1} more`];
}

function fingerprintsOf(inventory: Inventory): Record<string, string> {
  const declared = inventory.entries().filter(({ id, departing }) => !departing && !isGroupId(id));
  return Object.fromEntries(declared.map(({ id, fingerprint = '' }) => [id, fingerprint]));
}

/** The inputs of an earlier version, with the present values of its Secrets. */
export async function inputsOfVersion(run: Run, version: number): Promise<Inputs> {
  const { release, services, signal } = run;
  const history = await openHistory(run);
  const entry = history.find((each) => each.version === version);
  const snapshot = await snapshotOf(run, entry);
  if (snapshot === undefined) {
    const others = history.flatMap((each) => (each === entry ? [] : each.version)).join(', ') || 'none';
    const remedy =
      release.spec.rollbackTo === undefined
        ? 'commit a fix, or set rollbackTo to another'
        : 'choose another, or remove rollbackTo';
    throw stalled('VersionNotFound', `the history has no version ${version} (it has: ${others}): ${remedy}`);
  }
  if (snapshot.format > SNAPSHOT_FORMAT)
    throw new Error(`version ${version} was stored by a newer controller: upgrade this one`);

  const earlier = { ...release, spec: restoreSpec(release.spec, snapshot) };
  return {
    release: earlier,
    sources: restoreSources(snapshot),
    modules: restoreModules(snapshot),
    ...(await readValues(earlier, services.kube, signal, snapshot.configMaps)),
  };
}
