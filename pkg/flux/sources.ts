import { CONFIG_MAP, type KubeObject, type ResourceKind } from '../kube/objects.ts';
import type { Condition } from '../runtime/conditions.ts';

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
  spec?: { suspend?: boolean };
  status?: {
    artifact?: Artifact;
    conditions?: Condition[];
    observedGeneration?: number;
    lastHandledReconcileAt?: string;
  };
}

/** Any new value asks for a reconcile, and comes back in `status.lastHandledReconcileAt`. */
export const RECONCILE_ANNOTATION = 'reconcile.fluxcd.io/requestedAt';

/** With the same value as the reconcile request, it asks to deploy even what has not changed. */
export const FORCE_ANNOTATION = 'reconcile.fluxcd.io/forceAt';

/** The key in an artifact's metadata under which `flux push artifact` records the commit that it was built from. */
export const ORIGIN_REVISION = 'org.opencontainers.image.revision';

export const FINALIZER = 'finalizers.fluxcd.io';
