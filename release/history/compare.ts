// What differs between two versions of a release.
import { sourceKey } from '../../api/release.ts';
import type { SourceRevision } from '../../api/release-status.ts';
import { stringifyJson } from '../../pkg/base/json/json.ts';
import { FORCED } from '../../pkg/deploy/inventory/inventory.ts';
import { foldId, shortId } from '../../pkg/radius/ids.ts';
import type { SourceArtifact } from '../world.ts';
import type { Snapshot } from './snapshot.ts';

export function sourceRevisions(sources: SourceArtifact[]): SourceRevision[] {
  return sources.map(({ kind, namespace, name, artifact: { revision } }) => ({
    kind,
    namespace,
    name,
    revision,
  }));
}

/** The inputs whose change has led from one version to the other, such as `GitRepository/shop` or `spec.parameters`. */
export function causesOf(before: Snapshot, after: Snapshot): string[] {
  // A new spec may reach other files of the same artifact, and a new artifact may leave the reached files as they are.
  const sources = after.sources.filter((source) => {
    const earlier = before.sources.find((each) => sourceKey(each) === sourceKey(source));
    return (
      earlier !== undefined &&
      earlier.artifact.digest !== source.artifact.digest &&
      changedKeys(earlier.files, source.files).length > 0
    );
  });
  // A module that only one of the two has is the effect of a changed file. One that both have was published again.
  const modules = changedKeys(before.modules, after.modules).filter(
    (address) => before.modules?.[address] !== undefined && after.modules?.[address] !== undefined,
  );
  return [
    ...sources.map(({ kind, name }) => `${kind}/${name}`),
    ...changedKeys(before.spec, after.spec).map((field) => `spec.${field}`),
    ...changedKeys(before.configMaps, after.configMaps).map((name) => `ConfigMap/${name}`),
    ...modules,
  ];
}

/** A line for each resource that differs. There is none if a version was stored without its resources. */
export function resourceChanges(before: Snapshot['resources'], after: Snapshot['resources']): string[] {
  if (before === undefined || after === undefined) return [];
  const folded = (resources: Record<string, string>): Map<string, string> =>
    new Map(Object.entries(resources).map(([id, fingerprint]) => [foldId(id), fingerprint]));
  const [earlier, later] = [folded(before), folded(after)];
  const removed = Object.keys(before).filter((id) => !later.has(foldId(id)));
  const written = Object.entries(after).flatMap(([id, fingerprint]) => {
    const old = earlier.get(foldId(id));
    if (old === undefined) return `${shortId(id)} added`;
    // A resource that is only ever created keeps the mark of a forced reconcile.
    return old === fingerprint || [old, fingerprint].includes(FORCED) ? [] : `${shortId(id)} changed`;
  });
  return [...removed.map((id) => `${shortId(id)} removed`), ...written];
}

/** The keys that only one of the two has, or whose values differ. */
export function changedKeys(before: object = {}, after: object = {}): string[] {
  const [one, other] = [before, after].map((each) => new Map(Object.entries(each)));
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .filter((key) => stringifyJson(one?.get(key) ?? null) !== stringifyJson(other?.get(key) ?? null))
    .sort();
}
