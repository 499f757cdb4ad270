// Kubernetes deletes an object along with its CRD or its namespace. Where that removes the tooling, nobody has asked
// to remove what the tooling deployed.
import { API_GROUP, DEFAULT_NAMESPACE } from '../api/names.ts';
import type { Targeting } from '../api/target.ts';
import { CRD, NAMESPACE, type ResourceKind } from '../pkg/kube/objects.ts';
import type { Services } from './manager/services.ts';
import { loggerFor } from './release/status/log.ts';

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
  const cause = await uninstalled(kind, object.metadata.namespace, services, signal);
  if (cause === undefined) return false;
  loggerFor(object, services.log, kind.kind).info(
    `Orphaned what it has in Radius, since ${cause} is being deleted`,
  );
  return true;
}

async function uninstalled(
  { plural }: ResourceKind,
  name: string,
  { kube, options }: Services,
  signal: AbortSignal,
): Promise<string | undefined> {
  const crd = await kube.get(CRD, { name: `${plural}.${API_GROUP}` }, signal);
  if (crd?.metadata.deletionTimestamp) return 'its CRD';
  const { deletionTimestamp, labels } = (await kube.get(NAMESPACE, { name }, signal))?.metadata ?? {};
  if (deletionTimestamp === undefined) return undefined;
  if (name === options.namespace) return "the controller's namespace";
  const isOfFlux = name === DEFAULT_NAMESPACE || labels?.['app.kubernetes.io/part-of'] === 'flux';
  return isOfFlux ? "Flux's namespace" : undefined;
}
