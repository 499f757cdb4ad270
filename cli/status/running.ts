// What a release runs, which is not what its sources have during a hold or after a failed attempt.
import { type RadiusRelease, readyCondition, runningVersion, sourceKey } from '../../api/release.ts';
import type { SourceRevision } from '../../api/release-status.ts';
import { shortHashes } from '../listing.ts';

export interface SourceState {
  /** As `kind/namespace/name`. */
  name: string;
  /** The revision that was healthy last. */
  applied?: string;
  /** What the source had at the last reconcile, if that is another. */
  available?: string;
}

/** The sources of what was healthy last, `sourceRef` first. */
export function appliedSources(release: RadiusRelease): SourceRevision[] {
  const { spec, status } = release;
  if (status?.lastAppliedSources) return status.lastAppliedSources;
  // An earlier controller has not stored them, and a release that is suspended keeps such a status.
  const isAsSources = readyCondition(release)?.status === 'True' && spec.rollbackTo === undefined;
  return isAsSources ? (status?.sources ?? []).map(({ digest, ...source }) => source) : [];
}

/** Those that run and those that were seen last, each once. */
export function sourceStates(release: RadiusRelease): SourceState[] {
  const byKey = (sources: SourceRevision[]): Map<string, string> =>
    new Map(
      sources.map(({ namespace = '', revision, ...rest }) => [sourceKey({ ...rest, namespace }), revision]),
    );
  const [applied, seen] = [byKey(appliedSources(release)), byKey(release.status?.sources ?? [])];
  return [...new Set([...applied.keys(), ...seen.keys()])].map((name) => ({
    name,
    applied: applied.get(name),
    available: seen.get(name) === applied.get(name) ? undefined : seen.get(name),
  }));
}

export function describeSource({ applied, available }: SourceState): string {
  return [applied ?? [], available === undefined ? [] : `not applied: ${available}`].flat().join('; ');
}

export function describeHold(release: RadiusRelease): string | undefined {
  const { rollbackTo } = release.spec;
  if (rollbackTo === undefined) return undefined;
  return rollbackTo === runningVersion(release)
    ? `held at version ${rollbackTo}`
    : `to be held at version ${rollbackTo}, which is not applied`;
}

/** As in `shop-app 1.2.0@sha256:4f1c20aa`. */
export function namedRevisions(sources: SourceRevision[]): string {
  return sources.map(({ name, revision }) => `${name} ${shortHashes(revision)}`).join(', ');
}
