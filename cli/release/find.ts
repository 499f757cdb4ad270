import { RADIUS_RELEASE } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { hasStatus, type Selection } from '../../pkg/kube/client.ts';
import type { Cluster } from '../cluster.ts';

export const NOT_INSTALLED = 'this cluster has no RadiusRelease CRD: run flux radius install';

export async function listReleases(
  { kube, signal }: Cluster,
  selection: Selection,
): Promise<RadiusRelease[]> {
  try {
    return (await kube.list<RadiusRelease>(RADIUS_RELEASE, selection, signal)).items;
  } catch (error) {
    throw hasStatus(error, 404) ? new Error(NOT_INSTALLED) : error;
  }
}

export async function getRelease(cluster: Cluster, name: string): Promise<RadiusRelease> {
  const { kube, namespace, signal } = cluster;
  if (name === '') throw new Error('the name of the release is empty');
  const release = await kube.get<RadiusRelease>(RADIUS_RELEASE, { namespace, name }, signal);
  if (release) return release;
  // Only a list tells a missing kind from a missing object.
  await listReleases(cluster, { namespace, metadataOnly: true }).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
  });
  throw notFound(namespace, name);
}

/** For a command that needs the controller to act. */
export async function getActiveRelease(cluster: Cluster, name: string): Promise<RadiusRelease> {
  const release = await getRelease(cluster, name);
  if (release.spec.suspend)
    throw new Error(`RadiusRelease ${name} is suspended: flux radius resume lifts that`);
  return release;
}

export function notFound(namespace: string | undefined, name?: string): Error {
  const where = `${namespace === undefined ? 'any' : `"${namespace}"`} namespace`;
  return new Error(
    name === undefined
      ? `no RadiusRelease objects found in ${where}`
      : `RadiusRelease object '${name}' not found in ${where}`,
  );
}

/** The named releases, or with `--all` those of the namespace. One wrong name stops the command. */
export async function chooseReleases(
  cluster: Cluster,
  names: string[],
  all = false,
): Promise<RadiusRelease[]> {
  if (names.length > 0) return Promise.all([...new Set(names)].map((name) => getRelease(cluster, name)));
  if (!all) throw new Error('name a release, or pass --all');
  const releases = await listReleases(cluster, { namespace: cluster.namespace });
  if (releases.length === 0) throw notFound(cluster.namespace);
  return releases;
}
