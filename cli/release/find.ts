import type { RadiusCredential } from '../../api/credential.ts';
import { RADIUS_POLICY, RADIUS_RELEASE, SUSPEND_REASON } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { hasStatus, type Selection } from '../../pkg/kube/client.ts';
import type { KubeObject, ResourceKind } from '../../pkg/kube/objects.ts';
import type { Cluster } from '../cluster.ts';

/** Of the cluster's `kind`. */
export type Managed = RadiusRelease | RadiusCredential;

export function notInstalled({ kind }: ResourceKind): string {
  return `this cluster has no ${kind} CRD: run flux radius install`;
}

/** A policy belongs to no namespace. */
export function scopeOf({ kind, namespace }: Cluster, allNamespaces = false): string | undefined {
  return allNamespaces || kind === RADIUS_POLICY ? undefined : namespace;
}

export async function listObjects<T extends KubeObject = Managed>(
  { kube, kind, signal }: Cluster,
  selection: Selection,
): Promise<T[]> {
  try {
    return (await kube.list<T>(kind, selection, signal)).items;
  } catch (error) {
    throw hasStatus(error, 404) ? new Error(notInstalled(kind)) : error;
  }
}

export async function getObject<T extends KubeObject = Managed>(cluster: Cluster, name: string): Promise<T> {
  const { kube, kind, signal } = cluster;
  const namespace = scopeOf(cluster);
  if (name === '') throw new Error('the name is empty');
  const object = await kube.get<T>(kind, { namespace, name }, signal);
  if (object) return object;
  // Only a list tells a missing kind from a missing object.
  await listObjects(cluster, { namespace, metadataOnly: true }).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
  });
  throw notFound(kind, namespace, name);
}

export function listReleases(cluster: Cluster, selection: Selection): Promise<RadiusRelease[]> {
  return listObjects({ ...cluster, kind: RADIUS_RELEASE }, selection);
}

export function getRelease(cluster: Cluster, name: string): Promise<RadiusRelease> {
  return getObject({ ...cluster, kind: RADIUS_RELEASE }, name);
}

/** For a command that needs the controller to act. */
export function active<T extends Managed>(object: T): T {
  const { kind = '', metadata, spec } = object;
  if (!spec.suspend) return object;
  const reason = metadata.annotations?.[SUSPEND_REASON];
  throw new Error(
    `${kind} ${metadata.name} is suspended${reason ? ` (${reason})` : ''}: flux radius resume lifts that`,
  );
}

export function notFound({ kind }: ResourceKind, namespace: string | undefined, name?: string): Error {
  const place = namespace === undefined ? 'any' : `"${namespace}"`;
  const where = kind === RADIUS_POLICY.kind ? '' : ` in ${place} namespace`;
  return new Error(
    name === undefined ? `no ${kind} objects found${where}` : `${kind} object '${name}' not found${where}`,
  );
}

export interface Choice {
  all?: boolean;
  allNamespaces?: boolean;
  labelSelector?: string;
}

/** The named objects, or those that the flags select. One wrong name stops the command. */
export async function chooseObjects<T extends KubeObject = Managed>(
  cluster: Cluster,
  names: string[],
  { all, allNamespaces, labelSelector }: Choice,
): Promise<T[]> {
  const selects = allNamespaces === true || labelSelector !== undefined;
  if (names.length > 0 && selects) throw new Error('give names, or select with -l and -A, but not both');
  if (names.length > 0) return Promise.all([...new Set(names)].map((name) => getObject<T>(cluster, name)));
  if (!all && !selects)
    throw new Error(`name a ${cluster.kind.kind.replace('Radius', '').toLowerCase()}, or pass --all`);
  // A shell variable that is not set must not select everything.
  if (labelSelector?.trim() === '') throw new Error('the label selector is empty: write it like team=shop');
  const namespace = scopeOf(cluster, allNamespaces);
  const objects = await listObjects<T>(cluster, { namespace, labelSelector });
  if (objects.length === 0) throw notFound(cluster.kind, namespace);
  return objects;
}
