import { type RadiusRelease, sourceKey } from '../../api/release.ts';
import type { HistoryEntry, SourceRevision } from '../../api/release-status.ts';
import { toYaml } from '../../pkg/base/json/yaml.ts';
import { hasStatus } from '../../pkg/kube/client.ts';
import { changedKeys, resourceChanges, sourceRevisions } from '../../release/history/compare.ts';
import { readSnapshot, type Snapshot, SNAPSHOT_FORMAT } from '../../release/history/snapshot.ts';
import { describer } from '../../release/render.ts';
import type { Cluster } from '../cluster.ts';
import { shortHashes } from '../listing.ts';
import { log } from '../output.ts';
import { findVersion } from './list.ts';
import { unifiedDiff } from './unified-diff.ts';

export interface VersionDiff {
  from: number;
  to: number;
  sources: { name: string; from?: string; to?: string }[];
  /** These two are absent for a user who may not read the history's Secrets. */
  resources?: string[];
  inputs?: { name: string; diff: string }[];
}

export async function diffVersions(
  cluster: Cluster,
  release: RadiusRelease,
  written: [string, string],
): Promise<VersionDiff> {
  const [from, to] = [findVersion(release, written[0]), findVersion(release, written[1])];
  try {
    return await diffSnapshots(await open(cluster, from), await open(cluster, to));
  } catch (error) {
    if (!hasStatus(error, 403) || !from.sources || !to.sources) throw error;
    log.warning(
      `only revisions are compared, since files and values need get on the Secrets in ${cluster.namespace}`,
    );
    return { from: from.version, to: to.version, sources: sourceChanges(from.sources, to.sources) };
  }
}

async function open(
  { kube, namespace, signal }: Cluster,
  { version, secret }: HistoryEntry,
): Promise<Snapshot> {
  if (secret === undefined)
    throw new Error(
      `the status does not say where version ${version} is stored: upgrade the controller, and reconcile`,
    );
  const snapshot = await readSnapshot(kube, { namespace, name: secret }, signal);
  if (snapshot?.version !== version)
    throw new Error(`the Secret ${secret} no longer holds version ${version}: compare other versions`);
  if (snapshot.format > SNAPSHOT_FORMAT)
    throw new Error('the controller is newer than this program: upgrade the plugin');
  return snapshot;
}

export async function diffSnapshots(from: Snapshot, to: Snapshot): Promise<VersionDiff> {
  if (!from.resources || !to.resources)
    log.warning('resources are not compared, since an earlier controller has stored a version without them');
  const [before, after] = [inputsOf(from), inputsOf(to)];
  const inputs: VersionDiff['inputs'] = [];
  for (const name of changedKeys(before, after)) {
    const side = (content: string | undefined, version: number): { label: string; content: Buffer } => ({
      label: `${name} (${content === undefined ? 'not in ' : ''}version ${version})`,
      content: Buffer.from(content ?? '', 'base64'),
    });
    inputs.push({
      name,
      diff: await unifiedDiff(side(before[name], from.version), side(after[name], to.version)),
    });
  }
  return {
    from: from.version,
    to: to.version,
    sources: sourceChanges(sourceRevisions(from.sources), sourceRevisions(to.sources)),
    resources: resourceChanges(from.resources, to.resources),
    inputs,
  };
}

/** All that a version was rendered from, in base64, by the name that a message would give it. */
function inputsOf({ spec, configMaps, sources, modules = {} }: Snapshot): Record<string, string> {
  const asYaml = (value: unknown): string => Buffer.from(toYaml(value)).toString('base64');
  return Object.fromEntries([
    ['[RadiusRelease] spec', asYaml(spec)],
    ...Object.entries(configMaps).map(([name, { data, binaryData }]): [string, string] => [
      `[ConfigMap/${name}]`,
      asYaml({ data, binaryData }),
    ]),
    ...sources.flatMap((source, index) =>
      Object.entries(source.files).map(([path, content]): [string, string] => [
        describer(source, index)(path),
        content,
      ]),
    ),
    ...Object.entries(modules),
  ]);
}

function sourceChanges(from: SourceRevision[], to: SourceRevision[]): VersionDiff['sources'] {
  const byName = (sources: SourceRevision[]): Record<string, string> =>
    Object.fromEntries(
      sources.map(({ namespace = '', revision, ...rest }) => [sourceKey({ ...rest, namespace }), revision]),
    );
  const [before, after] = [byName(from), byName(to)];
  return changedKeys(before, after).map((name) => ({ name, from: before[name], to: after[name] }));
}

export function formatVersionDiff({ sources, resources = [], inputs }: VersionDiff): string {
  const revisions = sources.map(
    ({ name, from = '(none)', to = '(none)' }) => `${name}: ${shortHashes(from)} → ${shortHashes(to)}\n`,
  );
  const sections = [revisions, resources.map((line) => `${line}\n`), inputs?.map(({ diff }) => diff) ?? []]
    .map((lines) => lines.join(''))
    .filter(Boolean);
  return sections.join('\n') || (inputs ? 'No differences.\n' : 'The revisions are the same.\n');
}
