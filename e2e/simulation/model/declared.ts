// What a release asks for, worked out from the commits. Nothing in this folder calls the controller's code.
import type { RadiusRelease } from '../../../api/release.ts';
import type { ReleaseStatus } from '../../../api/release-status.ts';
import { isSoundImage } from '../stand-ins/deployments.ts';
import type { Resource } from '../stand-ins/radius.ts';
import { type Commit, type Declaration, idOf, type SourceFile } from '../stand-ins/repository.ts';
import type { World } from '../world.ts';

export function readyOf(
  release: RadiusRelease | undefined,
): NonNullable<ReleaseStatus['conditions']>[number] | undefined {
  return release?.status?.conditions?.find(({ type }) => type === 'Ready');
}

export function nameOf(id: string): string {
  return id.slice(id.lastIndexOf('/') + 1);
}

export function isSameId(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

/** The name of the release in a resource's owner tag. */
export function ownerOf(resource: Resource | undefined): string | undefined {
  return resource?.tags['flux-radius-owner']?.split('/')[2];
}

export function filesOf({ spec }: RadiusRelease, commit: Commit | undefined): SourceFile[] {
  return Object.entries(commit?.tree ?? {}).flatMap(([path, file]) =>
    path.startsWith(`${spec.path ?? ''}/`) ? [file] : [],
  );
}

export function declarationsOf(release: RadiusRelease, commit: Commit | undefined): Declaration[] {
  return filesOf(release, commit).flatMap(({ resources }) => resources);
}

export function declarationIn(
  release: RadiusRelease,
  commit: Commit | undefined,
  id: string,
): Declaration | undefined {
  return declarationsOf(release, commit).find((each) => isSameId(idOf(each), id));
}

/** The newest commit, or the one that `rollbackTo` names. Undefined if the history lacks that version. */
export function wantedCommit({ spec, status }: RadiusRelease, world: World): Commit | undefined {
  if (spec.rollbackTo === undefined) return world.head;
  const entry = status?.history?.find(({ version }) => version === spec.rollbackTo);
  return entry && world.commit(entry.revision);
}

/** The commit that the release has asked to go back to after a failure. */
export function fallbackCommit({ spec, status }: RadiusRelease, world: World): Commit | undefined {
  const running = status?.history?.find(({ version }) => version === status.runningVersion);
  return spec.remediation?.rollback && running ? world.commit(running.revision) : undefined;
}

/** Whether it follows its source: it is neither suspended nor being deleted. */
export function isActive({ metadata, spec }: RadiusRelease): boolean {
  return metadata.deletionTimestamp === undefined && !spec.suspend;
}

export function needsApproval({ spec }: RadiusRelease): boolean {
  return (spec.approvePlan ?? 'auto') !== 'auto';
}

export function deletesOnDeletion({ spec }: RadiusRelease): boolean {
  return (
    !spec.suspend && (spec.deletionPolicy === 'Delete' || (spec.deletionPolicy !== 'Orphan' && spec.prune))
  );
}

// The patterns of a simulation are all of the form `*/*/name`.
export function isRetained({ spec }: RadiusRelease, id: string): boolean {
  return spec.retain?.some((pattern) => nameOf(pattern) === nameOf(id)) ?? false;
}

export function cannotWork({ kind, name, version }: Declaration): boolean {
  return kind === 'container' ? !isSoundImage(`${name}:${version}`) : version === 'failing';
}

export function refersTo(properties: object, id: string): boolean {
  return referencesIn(properties).some((each) => isSameId(each, id));
}

/** The IDs that some properties refer to. */
export function referencesIn(properties: object): string[] {
  return JSON.stringify(properties).match(/\/planes\/radius\/[^"]+/g) ?? [];
}
