import type { RadiusCredential } from '../../../api/credential.ts';
import { isRelease, type RadiusRelease, readyCondition, sourceKey } from '../../../api/release.ts';
import type { SourceArtifact } from '../../../release/world.ts';
import { objectKey, type ObjectName } from '../../../pkg/kube/objects.ts';
import { waiting } from '../../../pkg/base/failure.ts';
import type { Watches } from '../../watch/watches.ts';

type Lookup = (name: ObjectName) => RadiusRelease | undefined;

/** Throws until everything in `dependsOn` is ready and, where it shares a source, has applied the same content. */
export function checkDependencies(
  release: RadiusRelease,
  artifacts: SourceArtifact[],
  watches: Watches,
): void {
  const lookup: Lookup = (name) => watches.releases.get(name);
  const circle = findCircle([objectKey(release.metadata)], release, lookup, new Set());
  if (circle)
    throw waiting('DependencyNotReady', `dependsOn forms a circle (${circle.join(' → ')}): remove a link`);

  for (const name of dependenciesOf(release)) {
    const problem = problemWith(lookup(name), artifacts);
    if (problem) throw waiting('DependencyNotReady', `the release ${objectKey(name)} ${problem}`);
  }
  for (const name of dependenciesOf(release, 'RadiusCredential')) {
    const problem = problemWith(watches.credentials.get(name), []);
    if (problem) throw waiting('DependencyNotReady', `the credential ${objectKey(name)} ${problem}`);
  }
}

function problemWith(
  dependency: RadiusRelease | RadiusCredential | undefined,
  artifacts: SourceArtifact[],
): string | undefined {
  if (dependency === undefined) return 'does not exist: create it, or correct dependsOn';
  const ready = readyCondition(dependency);
  if (ready?.status !== 'True' || ready.observedGeneration !== dependency.metadata.generation)
    return 'is not ready';
  const isBehind =
    isRelease(dependency) &&
    dependency.status?.sources?.some(({ namespace = '', digest, ...name }) =>
      artifacts.some(
        (each) => sourceKey(each) === sourceKey({ ...name, namespace }) && each.artifact.digest !== digest,
      ),
    );
  return isBehind ? 'has not applied this revision yet' : undefined;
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
