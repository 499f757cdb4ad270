// Releases that are deleted together go in the reverse order of `dependsOn`.
import { DEFAULT_TIMEOUT, type RadiusRelease, readyCondition } from '../../../api/release.ts';
import { parseDuration } from '../../../pkg/base/duration.ts';
import { briefly, type Failure, waiting } from '../../../pkg/base/failure.ts';
import { FINALIZER } from '../../../pkg/flux/sources.ts';
import { objectKey } from '../../../pkg/kube/objects.ts';
import type { Run } from '../run.ts';
import { DEPENDENCY_PATIENCE_MS, findPath, releaseKey, releasesNeededBy } from './dependencies.ts';

/** kubectl, Flux and a namespace delete their objects one after the other. A timestamp is up to a second early. */
const TOGETHER_MS = 4000;

/** Undefined once a release that is being deleted may delete its resources. */
export function remainingDependent({ release, services }: Run): Failure | undefined {
  const { releases } = services.watches;
  const key = objectKey(release.metadata);
  const deletedFor = Date.now() - Date.parse(release.metadata.deletionTimestamp ?? '');
  const dependent = releases
    .values()
    .filter((other) => releasesNeededBy(other).some((name) => objectKey(name) === key))
    // In a circle, none can be last.
    .filter((other) => !findPath(release, other.metadata, services.watches))
    .find((other) => goesFirst(other, release, deletedFor));
  if (dependent === undefined) return undefined;

  const name = objectKey(dependent.metadata);
  services.readers.note(key, releaseKey(dependent.metadata));
  const state = dependent.metadata.deletionTimestamp
    ? 'has to finish deleting its resources first'
    : 'may be about to be deleted too';
  const message = `the release ${name} depends on this one, and ${state}`;
  return briefly(waiting('DependencyNotReady', message), DEPENDENCY_PATIENCE_MS);
}

function goesFirst(dependent: RadiusRelease, { metadata, spec }: RadiusRelease, deletedFor: number): boolean {
  const { deletionTimestamp, finalizers, generation, namespace } = dependent.metadata;
  if (!finalizers?.includes(FINALIZER)) return false;
  if (deletionTimestamp === undefined) return deletedFor < TOGETHER_MS;
  // What holds its deletes may be a reference from one of this release's resources.
  const ready = readyCondition(dependent);
  if (ready?.reason === 'PruneHeld' && ready.observedGeneration === generation) return false;
  // Any tenant can name any release in `dependsOn`, and must not be able to keep it for ever.
  return namespace === metadata.namespace || deletedFor < parseDuration(spec.timeout ?? DEFAULT_TIMEOUT);
}
