import type { Inputs } from '../../../release/render.ts';
import { readValues } from '../../../release/values.ts';
import { API_GROUP } from '../../../api/names.ts';
import { ownerReferenceTo, type RadiusRelease } from '../../../api/release.ts';
import type { HistoryEntry } from '../../../api/release-status.ts';
import { type DataObject, type ObjectName, SECRET } from '../../../pkg/kube/objects.ts';
import { stalled } from '../../../pkg/base/failure.ts';
import { timestamp } from '../../../pkg/base/time.ts';
import type { Run } from '../run.ts';
import {
  compress,
  decompress,
  type Recorder,
  restoreModules,
  restoreSources,
  restoreSpec,
  SNAPSHOT_FORMAT,
} from './snapshot.ts';

const KEPT_VERSIONS = 10;
/** What a Secret can hold, less room for its metadata. */
const MAX_BYTES = 1_000_000;

/** The Secrets are reused in turn. There is one to spare, so a new version never overwrites one that is listed. */
function secretName(
  { metadata: { namespace, uid = '' } }: RadiusRelease,
  version: number,
): Required<ObjectName> {
  return { namespace, name: `flux-radius.history.${uid}.${version % (KEPT_VERSIONS + 1)}` };
}

/** Adds a version, unless the newest has the same files and values. Old artifacts vanish, so they are copied. */
export async function recordVersion(
  { release, services, outcome, signal }: Run,
  recorder: Recorder,
  digest: string,
): Promise<void> {
  const history = release.status?.history ?? [];
  if (history[0]?.digest === digest) return;
  const version = (history[0]?.version ?? 0) + 1;
  const bytes = await compress(await recorder.snapshot(version));
  if (bytes.length > MAX_BYTES) {
    outcome.warnings?.push(
      'its files exceed 1 MB when compressed, so this revision is not in the history: split the release',
    );
    return;
  }
  const metadata = { ...secretName(release, version), ownerReferences: [ownerReferenceTo(release)] };
  await services.kube.apply(
    SECRET,
    { metadata, type: `${API_GROUP}/history`, data: { snapshot: bytes.toString('base64') } },
    signal,
  );
  const revision = recorder.inputs.sources[0]?.artifact.revision ?? '';
  const entry: HistoryEntry = { version, revision, digest, deployedAt: timestamp(new Date()) };
  outcome.history = [entry, ...history].slice(0, KEPT_VERSIONS);
}

/** The inputs of an earlier version, with the present values of its Secrets. */
export async function inputsOfVersion({ release, services, signal }: Run, version: number): Promise<Inputs> {
  const versions = release.status?.history?.map((entry) => entry.version) ?? [];
  const secret = versions.includes(version)
    ? await services.kube.get<DataObject>(SECRET, secretName(release, version), signal)
    : undefined;
  const stored = secret?.data?.snapshot;
  const snapshot = stored === undefined ? undefined : await decompress(Buffer.from(stored, 'base64'));
  if (snapshot?.version !== version) {
    const others = versions.filter((each) => each !== version).join(', ') || 'none';
    throw stalled(
      'VersionNotFound',
      `the history has no version ${version} (it has: ${others}): choose another, or remove rollbackTo`,
    );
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
