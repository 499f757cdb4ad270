// Finds what `install`, the chart, the controller and the patch for Flux have put in a cluster.
import { CONTROLLER_NAME, CONTROLLER_SELECTOR, LEASE_PREFIX } from '../../api/names.ts';
import { DEPLOYMENT, type KubeObject, type ResourceKind } from '../../pkg/kube/objects.ts';
import { LEASE } from '../../pkg/runtime/lease.ts';
import type { Cluster } from '../cluster.ts';
import { type Manifest, objectsIn, objectsOf } from '../install/kustomization.ts';
import { COMPONENTS } from '../install/options.ts';
import { servedKind } from '../install/preflight.ts';

const CLUSTER_ROLE_BINDING: ResourceKind = {
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRoleBinding',
  plural: 'clusterrolebindings',
};

export interface Part extends KubeObject {
  of: ResourceKind;
}

export interface Installation {
  namespace: string;
  parts: Part[];
  /** Deployments with the controller's label in other namespaces. Anyone can make one, so they are never deleted. */
  strangers: KubeObject[];
}

export async function findInstallation(cluster: Cluster): Promise<Installation> {
  const { kube, signal } = cluster;
  const binding = await kube.get<KubeObject & { subjects?: { name: string; namespace?: string }[] }>(
    CLUSTER_ROLE_BINDING,
    { name: CONTROLLER_NAME },
    signal,
  );
  const namespace =
    binding?.subjects?.find(({ name }) => name === CONTROLLER_NAME)?.namespace ?? cluster.namespace;
  const manifests = [
    ...['base', ...COMPONENTS.map((name) => `components/${name}`)].flatMap(objectsOf),
    ...objectsIn('flux/rbac.yaml'),
  ].filter(({ kind }) => kind !== DEPLOYMENT.kind);
  const [deployments, leases, listed] = await Promise.all([
    kube.list(DEPLOYMENT, { labelSelector: CONTROLLER_SELECTOR }, signal),
    kube.list(LEASE, { namespace }, signal),
    Promise.all(manifests.map((manifest) => findPart(cluster, manifest, namespace))),
  ]);
  const isHere = ({ metadata }: KubeObject): boolean => metadata.namespace === namespace;
  const ownLeases = leases.items.filter(({ metadata }) => metadata.name.startsWith(LEASE_PREFIX));
  return {
    namespace,
    parts: [
      ...partsOf(DEPLOYMENT, deployments.items.filter(isHere)),
      ...listed.flat(),
      ...partsOf(LEASE, ownLeases),
    ],
    strangers: deployments.items.filter((each) => !isHere(each)),
  };
}

async function findPart(cluster: Cluster, manifest: Manifest, namespace: string): Promise<Part[]> {
  const kind = await servedKind(cluster, manifest);
  if (kind === undefined) return [];
  // The NetworkPolicy is in Flux's namespace, wherever that is.
  const isWithController = manifest.metadata.namespace !== undefined && kind.kind !== 'NetworkPolicy';
  const selection = {
    namespace: isWithController ? namespace : undefined,
    fieldSelector: `metadata.name=${manifest.metadata.name}`,
    metadataOnly: true,
  };
  return partsOf(kind, (await cluster.kube.list(kind, selection, cluster.signal)).items);
}

function partsOf(kind: ResourceKind, objects: KubeObject[]): Part[] {
  return objects.map(({ metadata }) => ({ of: kind, metadata }));
}
