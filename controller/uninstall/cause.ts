// Kubernetes deletes an object along with its CRD, its namespace or its owner. Where that removes the tooling, nobody
// has asked to remove what the tooling deployed.
import { DEFAULT_NAMESPACE } from '../../api/names.ts';
import { generatingSource } from '../../api/release.ts';
import type { Targeting } from '../../api/target.ts';
import { SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import { CRD, crdName, type KubeObject, NAMESPACE, type ResourceKind } from '../../pkg/kube/objects.ts';
import type { Services } from '../manager/services.ts';
import { loggerFor } from '../release/status/log.ts';

/** A Kustomization, a HelmRelease and a ResourceSet each label what they apply with their own namespace. */
const APPLIER_LABELS = [
  'kustomize.toolkit.fluxcd.io/namespace',
  'helm.toolkit.fluxcd.io/namespace',
  'resourceset.fluxcd.controlplane.io/namespace',
];

/**
 * Whether a namespace is Flux's or the controller's. A tenant can give its own namespace Flux's label, so the answer
 * may only ever affect objects that are in that namespace or were applied from it.
 */
export function holdsTooling({ metadata: { name, labels } }: KubeObject, ownNamespace: string): boolean {
  return [ownNamespace, DEFAULT_NAMESPACE].includes(name) || labels?.['app.kubernetes.io/part-of'] === 'flux';
}

/**
 * Whether a deleted object goes because flux-radius or Flux is being uninstalled, and so must orphan what it has in Radius.
 * Kubernetes marks a CRD or a namespace before its objects, so a fresh read cannot miss that. A failed read deletes nothing.
 */
export async function goesWithUninstall(
  kind: ResourceKind,
  object: Targeting,
  services: Services,
  signal: AbortSignal,
): Promise<boolean> {
  const cause =
    (await deletedCrd(kind, services, signal)) ??
    (await deletedNamespace(object, services, signal)) ??
    (await deletedSourceCrd(object, services, signal));
  if (cause === undefined) return false;
  loggerFor(object, services.log, kind.kind).info(
    `Orphaned what it has in Radius, since it goes with ${cause}`,
  );
  return true;
}

async function deletedCrd(
  kind: ResourceKind,
  { kube }: Services,
  signal: AbortSignal,
): Promise<string | undefined> {
  const crd = await kube.get(CRD, { name: crdName(kind) }, signal);
  return crd?.metadata.deletionTimestamp ? 'its CRD' : undefined;
}

/** An applier that is deleted with Flux's namespace prunes what it has applied in any other. */
async function deletedNamespace(
  { metadata: { namespace: own, labels } }: Targeting,
  { kube, options }: Services,
  signal: AbortSignal,
): Promise<string | undefined> {
  for (const name of new Set([own, ...APPLIER_LABELS.flatMap((label) => labels?.[label] || [])])) {
    const namespace = await kube.get(NAMESPACE, { name }, signal);
    if (namespace?.metadata.deletionTimestamp && holdsTooling(namespace, options.namespace))
      return `the namespace ${name}`;
  }
  return undefined;
}

/** `flux uninstall` deletes every source with its CRD, and a labelled source takes its release along. */
async function deletedSourceCrd(
  object: Targeting,
  { kube }: Services,
  signal: AbortSignal,
): Promise<string | undefined> {
  const source = generatingSource(object);
  if (source === undefined) return undefined;
  const crd = await kube.get(CRD, { name: crdName(SOURCE_KINDS[source.kind]) }, signal);
  // A CRD that is younger than the release is that of a new installation of Flux.
  const isNew = (crd?.metadata.creationTimestamp ?? '') > (object.metadata.creationTimestamp ?? '');
  return !crd || crd.metadata.deletionTimestamp || isNew ? `Flux's CRD for ${source.kind}` : undefined;
}
