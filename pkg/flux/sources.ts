import { CONFIG_MAP, type KubeObject, type ResourceKind } from '../kube/objects.ts';
import { type Condition, findCondition } from '../runtime/conditions.ts';

const apiVersion = 'source.toolkit.fluxcd.io/v1';

export const FLUX_SOURCE_KINDS = {
  GitRepository: { apiVersion, kind: 'GitRepository', plural: 'gitrepositories' },
  OCIRepository: { apiVersion, kind: 'OCIRepository', plural: 'ocirepositories' },
  Bucket: { apiVersion, kind: 'Bucket', plural: 'buckets' },
  ExternalArtifact: { apiVersion, kind: 'ExternalArtifact', plural: 'externalartifacts' },
} satisfies Record<string, ResourceKind>;

/** What a release can read files from. A ConfigMap needs no Flux. */
export const SOURCE_KINDS = { ...FLUX_SOURCE_KINDS, ConfigMap: CONFIG_MAP };

export type SourceKind = keyof typeof SOURCE_KINDS;

export interface Artifact {
  url: string;
  revision: string;
  /** `<algorithm>:<hex>` of the served bytes. Content can change under one revision, but not under this. */
  digest: string;
  lastUpdateTime?: string;
  metadata?: Record<string, string>;
}

/** What the kinds of source have in common. */
export interface FluxSource extends KubeObject {
  spec?: { suspend?: boolean; url?: string; ref?: Record<string, string | undefined> };
  status?: {
    artifact?: Artifact;
    conditions?: Condition[];
    observedGeneration?: number;
    lastHandledReconcileAt?: string;
  };
}

/**
 * Whether its artifact was made for an earlier spec, such as another tag. source-controller observes a generation
 * when it has fetched it, or has stalled on it. A suspended source never catches up, so it is taken as it is.
 */
export function isBehindSpec({ metadata, spec, status }: FluxSource): boolean {
  if (spec?.suspend || status?.artifact === undefined) return false;
  const { observedGeneration = 0, conditions } = status;
  const isUnobserved = observedGeneration > 0 && observedGeneration < (metadata.generation ?? 0);
  return isUnobserved || findCondition(conditions, 'Stalled')?.status === 'True';
}

/** Why the fetch of its present spec has failed, if it has. */
export function fetchFailure({ metadata, status }: FluxSource): string | undefined {
  const ready = findCondition(status?.conditions, 'Ready');
  const isPresent = (ready?.observedGeneration ?? metadata.generation) === metadata.generation;
  return ready?.status === 'False' && isPresent ? ready.message : undefined;
}

/** Any new value asks for a reconcile, and comes back in `status.lastHandledReconcileAt`. */
export const RECONCILE_ANNOTATION = 'reconcile.fluxcd.io/requestedAt';

/** With the same value as the reconcile request, it asks to deploy even what has not changed. */
export const FORCE_ANNOTATION = 'reconcile.fluxcd.io/forceAt';

/** The key in an artifact's metadata under which `flux push artifact` records the commit that it was built from. */
export const ORIGIN_REVISION = 'org.opencontainers.image.revision';

export const FINALIZER = 'finalizers.fluxcd.io';
