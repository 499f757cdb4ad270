import { CONTROLLER_NAME, CONTROLLER_SELECTOR } from '../../api/names.ts';
import { hasStatus } from '../../pkg/kube/client.ts';
import { DEPLOYMENT, type KubeObject, type ResourceKind } from '../../pkg/kube/objects.ts';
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
    const manager = managerOf({ metadata });
    if (manager && !force) {
      throw new Error(`${CONTROLLER_NAME} is managed by ${manager}: upgrade it there, or pass --force`);
    }
  }
}

/** What would undo a change to the object, if anything would. */
export function managerOf({ metadata: { labels = {}, annotations = {} } }: KubeObject): string | undefined {
  const kustomization = labels['kustomize.toolkit.fluxcd.io/name'];
  if (kustomization) return `the Kustomization ${kustomization}`;
  const [application] = annotations['argocd.argoproj.io/tracking-id']?.split(':') ?? [];
  return application ? `the Argo CD Application ${application}` : labels['app.kubernetes.io/managed-by'];
}

/** Pairs each manifest with the resource that the cluster serves for it. */
export function resolveKinds(
  cluster: Cluster,
  manifests: Manifest[],
): Promise<{ manifest: Manifest; kind: ResourceKind }[]> {
  return Promise.all(
    manifests.map(async (manifest) => {
      const kind = await servedKind(cluster, manifest);
      if (kind) return { manifest, kind };
      throw new Error(
        `the cluster has no kind ${manifest.kind} in ${manifest.apiVersion}: install its operator, or leave out that component`,
      );
    }),
  );
}

export async function servedKind(
  cluster: Cluster,
  { apiVersion, kind }: Manifest,
): Promise<ResourceKind | undefined> {
  const resources = await discover(cluster, apiVersion);
  const plural = resources.find((each) => each.kind === kind && !each.name.includes('/'))?.name;
  return plural === undefined ? undefined : { apiVersion, kind, plural };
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
