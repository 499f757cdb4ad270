import type { Inputs } from '../../../release/render.ts';
import { readValues } from '../../../release/values.ts';
import { stalled } from '../../../pkg/base/failure.ts';
import { timestamp } from '../../../pkg/base/time.ts';
import type { Run } from '../run.ts';
import { HistorySecrets, KEPT_VERSIONS, type StoredEntry } from './secrets.ts';
import {
  compress,
  type Recorder,
  restoreModules,
  restoreSources,
  restoreSpec,
  SNAPSHOT_FORMAT,
} from './snapshot.ts';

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
  // This is set first, so that no rollback goes past the version even if it cannot be stored.
  outcome.runningVersion = version;
  if (isStored) return;
  const bytes = await compress(await recorder.snapshot(version));
  const secrets = secretsOf(run);
  const entry: StoredEntry = {
    version,
    revision: recorder.inputs.sources[0]?.artifact.revision ?? '',
    digest,
    deployedAt: timestamp(new Date()),
    secret: secrets.nameAfter(history[0], version),
  };
  await secrets.write(entry, bytes);
  outcome.history = [entry, ...history].slice(0, KEPT_VERSIONS);
}

/** The inputs of an earlier version, with the present values of its Secrets. */
export async function inputsOfVersion(run: Run, version: number): Promise<Inputs> {
  const { release, services, signal } = run;
  const history = await openHistory(run);
  const entry = history.find((each) => each.version === version);
  const snapshot = entry && (await secretsOf(run).read(entry.secret));
  if (snapshot?.version !== version) {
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
