import type { RadiusCredential } from '../../../api/credential.ts';
import { API_GROUP, RADIUS_CREDENTIAL, RADIUS_RELEASE } from '../../../api/names.ts';
import { ConditionType } from '../../../api/reasons.ts';
import {
  dependenciesOf,
  type Dependency,
  isRelease,
  type RadiusRelease,
  readyCondition,
  sourceKey,
  sourceName,
} from '../../../api/release.ts';
import { briefly, type Failure, waiting } from '../../../pkg/base/failure.ts';
import { objectKey, type ObjectName } from '../../../pkg/kube/objects.ts';
import { findCondition } from '../../../pkg/runtime/conditions.ts';
import type { SourceArtifact } from '../../../release/world.ts';
import type { Watches } from '../../watch/watches.ts';
import type { Run } from '../run.ts';
import { type Problem, problemWithObject } from './object-dependency.ts';

/** Each commit makes a release wait for a dependency that shares its source. */
export const DEPENDENCY_PATIENCE_MS = 30_000;

const NOUNS = new Map([
  [RADIUS_RELEASE.kind, 'release'],
  [RADIUS_CREDENTIAL.kind, 'credential'],
]);

/** Undefined once everything in `dependsOn` is ready and, where it shares a source, has applied the same content. */
export async function unmetDependency(run: Run, artifacts: SourceArtifact[]): Promise<Failure | undefined> {
  const { release, services } = run;
  // An expression may well hold for a release that is itself waiting.
  const circle = findPath(release, release.metadata, services.watches, ({ readyExpr }) => !readyExpr);
  if (circle)
    return waiting('DependencyNotReady', `dependsOn forms a circle (${circle.join(' → ')}): remove a link`);

  for (const dependency of dependenciesOf(release)) {
    const noun = isOurs(dependency) ? NOUNS.get(dependency.kind) : undefined;
    // An expression can ask for any field, so it needs the right to read the object, whatever its kind.
    const problem =
      noun === undefined || dependency.readyExpr
        ? await problemWithObject(dependency, artifacts, run)
        : problemWithOurs(dependency, artifacts, run);
    if (problem === undefined) continue;
    const name = problem.isClusterWide ? dependency.name : objectKey(dependency);
    const failure = waiting('DependencyNotReady', `the ${noun ?? dependency.kind} ${name} ${problem.text}`);
    return problem.isPassing ? briefly(failure, DEPENDENCY_PATIENCE_MS) : failure;
  }
  return undefined;
}

/** Under this name a release notes that it waits for another, and is run when that changes. */
export function releaseKey(name: ObjectName): string {
  return `${RADIUS_RELEASE.kind}/${objectKey(name)}`;
}

function isOurs({ apiVersion }: Dependency): boolean {
  return apiVersion.startsWith(`${API_GROUP}/`);
}

function problemWithOurs(name: Dependency, artifacts: SourceArtifact[], run: Run): Problem | undefined {
  const { watches, readers } = run.services;
  const dependency = (name.kind === RADIUS_RELEASE.kind ? watches.releases : watches.credentials).get(name);
  if (dependency === undefined) return { text: 'does not exist: create it, or correct dependsOn' };
  // Its deletes may be waiting for this release to drop a reference, so neither would ever go on by itself.
  if (dependency.metadata.deletionTimestamp)
    return { text: 'is being deleted: take it out of dependsOn, or delete this release too' };
  if (!isRelease(dependency)) return servesDependents(dependency) ? undefined : { text: 'is not ready' };

  const text = servesDependents(dependency) ? lagOf(dependency, artifacts) : 'is not ready';
  if (text === undefined) return undefined;
  readers.note(objectKey(run.release.metadata), releaseKey(name));
  const { suspend, rollbackTo } = dependency.spec;
  return {
    text,
    isPassing: !suspend && rollbackTo === undefined && readyCondition(dependency)?.status !== 'False',
  };
}

function lagOf(dependency: RadiusRelease, artifacts: SourceArtifact[]): string | undefined {
  const { sources = [], lastAppliedSources } = dependency.status ?? {};
  // After a rollback that was cleared during a suspension, `sources` is ahead of what runs.
  const running = readyCondition(dependency)?.status === 'True' ? lastAppliedSources : undefined;
  const shared = sources.flatMap((tried) => {
    const key = sourceKey(sourceName(dependency, tried));
    const { revision } = running?.find((each) => sourceKey(sourceName(dependency, each)) === key) ?? tried;
    return artifacts
      .filter((each) => sourceKey(each) === key)
      .map(({ artifact }) => ({
        isApplied: artifact.digest === tried.digest && revision === tried.revision,
      }));
  });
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

export function releasesNeededBy(release: RadiusRelease): Dependency[] {
  return dependenciesOf(release).filter((each) => isOurs(each) && each.kind === RADIUS_RELEASE.kind);
}

/** The keys of the releases by which one depends on another, with those two, along the entries that count. */
export function findPath(
  from: RadiusRelease,
  to: ObjectName,
  { releases }: Watches,
  counts: (dependency: Dependency) => boolean = () => true,
): string[] | undefined {
  const seen = new Set<string>();
  const search = (release: RadiusRelease | undefined, path: string[]): string[] | undefined => {
    for (const name of release ? releasesNeededBy(release).filter(counts) : []) {
      const key = objectKey(name);
      if (key === objectKey(to)) return [...path, key];
      if (seen.has(key)) continue;
      seen.add(key);
      const found = search(releases.get(name), [...path, key]);
      if (found) return found;
    }
    return undefined;
  };
  return search(from, [objectKey(from.metadata)]);
}
