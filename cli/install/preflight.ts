import { CONTROLLER_NAME, CONTROLLER_SELECTOR } from '../../api/names.ts';
import { hasStatus } from '../../pkg/kube/client.ts';
import { DEPLOYMENT, type ResourceKind } from '../../pkg/kube/objects.ts';
import type { Cluster } from '../cluster.ts';
import type { Manifest } from './kustomization.ts';

interface ServedResource {
  name: string;
  kind: string;
}

export async function refuseOtherInstallation(
  { kube, namespace, signal }: Cluster,
  force: boolean,
): Promise<void> {
  const { items } = await kube.list(DEPLOYMENT, { labelSelector: CONTROLLER_SELECTOR }, signal);
  for (const { metadata } of items) {
    if (metadata.namespace !== namespace) {
      throw new Error(
        `${CONTROLLER_NAME} is installed in ${metadata.namespace ?? ''}, and a cluster can have only one: name that namespace, or delete the Deployment there`,
      );
    }
    const parent = metadata.labels?.['kustomize.toolkit.fluxcd.io/name'];
    const manager = parent
      ? `the Kustomization ${parent}`
      : metadata.labels?.['app.kubernetes.io/managed-by'];
    if (manager && !force) {
      throw new Error(`${CONTROLLER_NAME} is managed by ${manager}: upgrade it there, or pass --force`);
    }
  }
}

/** Pairs each manifest with the resource that the cluster serves for it. */
export function resolveKinds(
  cluster: Cluster,
  manifests: Manifest[],
): Promise<{ manifest: Manifest; kind: ResourceKind }[]> {
  return Promise.all(
    manifests.map(async (manifest) => {
      const { apiVersion, kind } = manifest;
      const resources = await discover(cluster, apiVersion);
      const plural = resources.find((each) => each.kind === kind && !each.name.includes('/'))?.name;
      if (plural !== undefined) return { manifest, kind: { apiVersion, kind, plural } };
      throw new Error(
        `the cluster has no kind ${kind} in ${apiVersion}: install its operator, or leave out that component`,
      );
    }),
  );
}

async function discover({ kube, signal }: Cluster, apiVersion: string): Promise<ServedResource[]> {
  const path = `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
  try {
    return (await kube.request<{ resources: ServedResource[] }>({ method: 'GET', path, signal })).resources;
  } catch (error) {
    if (hasStatus(error, 404)) return [];
    throw error;
  }
}
