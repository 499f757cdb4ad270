import type { RadiusCredential } from '../../../api/credential.ts';
import { isRelease, type RadiusRelease, readyCondition, sourceKey } from '../../../api/release.ts';
import type { SourceArtifact } from '../../../release/world.ts';
import { objectKey, type ObjectName } from '../../../pkg/kube/objects.ts';
import { ConditionType } from '../../../api/reasons.ts';
import { findCondition } from '../../../pkg/runtime/conditions.ts';
import { type Failure, waiting } from '../../../pkg/base/failure.ts';
import type { Watches } from '../../watch/watches.ts';

type Lookup = (name: ObjectName) => RadiusRelease | undefined;

/** Undefined once everything in `dependsOn` is ready and, where it shares a source, has applied the same content. */
export function unmetDependency(
  release: RadiusRelease,
  artifacts: SourceArtifact[],
  watches: Watches,
): Failure | undefined {
  const lookup: Lookup = (name) => watches.releases.get(name);
  const circle = findCircle([objectKey(release.metadata)], release, lookup, new Set());
  if (circle)
    return waiting('DependencyNotReady', `dependsOn forms a circle (${circle.join(' → ')}): remove a link`);

  for (const name of dependenciesOf(release)) {
    const problem = problemWith(lookup(name), artifacts);
    if (problem) return waiting('DependencyNotReady', `the release ${objectKey(name)} ${problem}`);
  }
  for (const name of dependenciesOf(release, 'RadiusCredential')) {
    const problem = problemWith(watches.credentials.get(name), []);
    if (problem) return waiting('DependencyNotReady', `the credential ${objectKey(name)} ${problem}`);
  }
  return undefined;
}

function problemWith(
  dependency: RadiusRelease | RadiusCredential | undefined,
  artifacts: SourceArtifact[],
): string | undefined {
  if (dependency === undefined) return 'does not exist: create it, or correct dependsOn';
  // Its deletes may be waiting for this release to drop a reference, so neither would ever go on by itself.
  if (dependency.metadata.deletionTimestamp)
    return 'is being deleted: take it out of dependsOn, or delete this release too';
  if (!servesDependents(dependency)) return 'is not ready';
  if (!isRelease(dependency)) return undefined;

  const shared = (dependency.status?.sources ?? []).flatMap(({ namespace = '', digest, ...name }) =>
    artifacts
      .filter((each) => sourceKey(each) === sourceKey({ ...name, namespace }))
      .map(({ artifact }) => ({ isApplied: artifact.digest === digest })),
  );
  const { rollbackTo } = dependency.spec;
  if (shared.length > 0 && rollbackTo !== undefined)
    return `has not applied this revision, since rollbackTo holds it at version ${rollbackTo}: remove that`;
  return shared.every(({ isApplied }) => isApplied) ? undefined : 'has not applied this revision yet';
}

/**
 * A release whose prune is held has deployed all that it declares, and found it healthy. What holds the prune is
 * often a dependent that has yet to drop a reference, so waiting for Ready would keep both waiting for ever.
 */
export function servesDependents(dependency: RadiusRelease | RadiusCredential): boolean {
  const { generation, deletionTimestamp } = dependency.metadata;
  const ready = readyCondition(dependency);
  const isOnlyPruneHeld =
    ready?.reason === 'PruneHeld' &&
    deletionTimestamp === undefined &&
    findCondition(dependency.status?.conditions, ConditionType.Healthy)?.status === 'True';
  return ready?.observedGeneration === generation && (ready?.status === 'True' || isOnlyPruneHeld);
}

function dependenciesOf({ metadata, spec }: RadiusRelease, wanted = 'RadiusRelease'): ObjectName[] {
  return (spec.dependsOn ?? [])
    .filter(({ kind = 'RadiusRelease' }) => kind === wanted)
    .map(({ namespace = metadata.namespace, name }) => ({ namespace, name }));
}

function findCircle(
  path: string[],
  from: RadiusRelease | undefined,
  lookup: Lookup,
  seen: Set<string>,
): string[] | undefined {
  for (const name of from ? dependenciesOf(from) : []) {
    const key = objectKey(name);
    if (key === path[0]) return [...path, key];
    const circle = seen.has(key)
      ? undefined
      : findCircle([...path, key], lookup(name), lookup, seen.add(key));
    if (circle) return circle;
  }
  return undefined;
}
