import { FLUX_SOURCE_KINDS, type SourceKind } from '../pkg/flux/sources.ts';
import type { KubeObject, ObjectMeta, OwnerReference } from '../pkg/kube/objects.ts';
import { type Condition, findCondition } from '../pkg/runtime/conditions.ts';
import type { RadiusCredential } from './credential.ts';
import { RADIUS_RELEASE, ROLLBACK_REQUEST } from './names.ts';
import { ConditionType } from './reasons.ts';
import type { ReleaseSpec, SourceReference } from './release-spec.ts';
import type { ReleaseStatus } from './release-status.ts';

export interface RadiusRelease extends KubeObject {
  metadata: ObjectMeta & { namespace: string };
  spec: ReleaseSpec;
  status?: ReleaseStatus;
}

export const DEFAULT_TIMEOUT = '15m';

export interface SourceName {
  kind: SourceKind;
  namespace: string;
  name: string;
}

export function groupOf({ metadata, spec }: RadiusRelease): string {
  return spec.group ?? metadata.name;
}

export function sourceName(
  { metadata }: RadiusRelease,
  { kind, namespace, name }: SourceReference,
): SourceName {
  return { kind, namespace: namespace ?? metadata.namespace, name };
}

export function sourceKey({ kind, namespace, name }: SourceName): string {
  return `${kind}/${namespace}/${name}`;
}

/** `sourceRef` first, and each source once. */
export function sourcesOf(release: RadiusRelease): SourceName[] {
  const { sourceRef, templateSources = [] } = release.spec;
  const names = [sourceRef, ...templateSources].map((reference) => sourceName(release, reference));
  return [...new Map(names.map((name) => [sourceKey(name), name])).values()];
}

/** An entry of `dependsOn`, with its defaults. */
export interface Dependency {
  apiVersion: string;
  kind: string;
  namespace: string;
  name: string;
  readyExpr?: string;
}

export function dependenciesOf({ metadata, spec }: RadiusRelease): Dependency[] {
  return (spec.dependsOn ?? []).map(
    ({
      apiVersion = RADIUS_RELEASE.apiVersion,
      kind = RADIUS_RELEASE.kind,
      namespace = metadata.namespace,
      ...rest
    }) => ({ apiVersion, kind, namespace, ...rest }),
  );
}

/** The labelled source that the release was made from, if it is not hand-written. */
export function generatingSource({
  metadata,
}: Pick<RadiusRelease, 'metadata'>): (SourceName & { uid: string }) | undefined {
  const { namespace, name, ownerReferences } = metadata;
  const owner = ownerReferences?.find(
    (each) => each.controller && each.name === name && Object.hasOwn(FLUX_SOURCE_KINDS, each.kind),
  );
  return owner && { kind: owner.kind as SourceKind, namespace, name, uid: owner.uid };
}

export function readyCondition(object: RadiusRelease | RadiusCredential): Condition | undefined {
  return findCondition(object.status?.conditions, ConditionType.Ready);
}

/** Whether deleting the release deletes its resources. As in Flux, a suspended one leaves them. */
export function deletesItsResources({ spec }: RadiusRelease): boolean {
  const policy = spec.deletionPolicy ?? 'MirrorPrune';
  return !spec.suspend && (policy === 'Delete' || (policy === 'MirrorPrune' && spec.prune));
}

/** For what Kubernetes should delete along with the release. */
export function ownerReferenceTo({ metadata: { name, uid = '' } }: RadiusRelease): OwnerReference {
  return { apiVersion: RADIUS_RELEASE.apiVersion, kind: RADIUS_RELEASE.kind, name, uid, controller: true };
}

export function isRelease(object: RadiusRelease | RadiusCredential): object is RadiusRelease {
  return 'sourceRef' in object.spec;
}

/** The version that was healthy last. A status that does not name it has it as the newest of its history. */
export function runningVersion({ status }: RadiusRelease): number | undefined {
  return status?.runningVersion ?? status?.history?.[0]?.version;
}

/** Whether a person has asked for `rollbackTo` to be carried out even if the release is suspended, and it has yet to be. */
export function awaitsRollback({ metadata, spec, status }: RadiusRelease): boolean {
  const requestedAt = metadata.annotations?.[ROLLBACK_REQUEST];
  return (
    spec.rollbackTo !== undefined &&
    requestedAt !== undefined &&
    requestedAt !== status?.lastHandledRollbackAt
  );
}
