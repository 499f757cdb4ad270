// Finds a Kubernetes object by a name as kubectl takes it, and the objects that own it.
import type { ObjectIdentity } from '../../pkg/kube/object-id.ts';
import type { KubeObject, OwnerReference, ResourceKind } from '../../pkg/kube/objects.ts';
import type { Cluster } from '../cluster.ts';
import { unlessForbidden } from '../diff/forbidden.ts';

/** An object, and its labels if it could be read. */
export interface Link extends ObjectIdentity {
  labels?: Record<string, string>;
}

interface ServedKind extends ResourceKind {
  group: string;
  isNamespaced: boolean;
  /** The plural, the singular and the short names. */
  names: string[];
}

interface Discovery {
  items?: {
    metadata: { name?: string };
    versions?: {
      version: string;
      resources?: {
        resource: string;
        responseKind?: { kind: string };
        scope: string;
        singularResource: string;
        shortNames?: string[];
      }[];
    }[];
  }[];
}

/** Kubernetes does not refuse owners that form a circle. */
const MOST_LINKS = 10;

/** The object first, and then each owner in turn. It is empty if the cluster has no such kind or object. */
export async function lineageOf(cluster: Cluster, kindName: string, name: string): Promise<Link[]> {
  const { kube, signal } = cluster;
  const kinds = await servedKinds(cluster);
  const wanted = kindName.toLowerCase();
  const kind = kinds.find(({ names, group }) =>
    names.some((each) => [each, `${each}.${group}`].includes(wanted)),
  );
  if (kind === undefined) return [];
  const place = (of: ServedKind, own: string): Link => ({
    group: of.group,
    kind: of.kind,
    namespace: of.isNamespaced ? cluster.namespace : undefined,
    name: own,
  });

  let link = place(kind, name);
  let object: KubeObject | undefined = await kube.get(kind, link, signal);
  if (object === undefined) return [];
  const links: Link[] = [];
  for (;;) {
    links.push({ ...link, labels: object?.metadata.labels });
    const owner: OwnerReference | undefined = ownerOf(object);
    const ownerKind: ServedKind | undefined = kinds.find(
      (each) => each.kind === owner?.kind && each.apiVersion === owner.apiVersion,
    );
    if (owner === undefined || ownerKind === undefined || links.length === MOST_LINKS) return links;
    link = place(ownerKind, owner.name);
    object = await unlessForbidden(kube.get(ownerKind, link, signal), () => undefined);
  }
}

function ownerOf(object: KubeObject | undefined): OwnerReference | undefined {
  const owners = object?.metadata.ownerReferences ?? [];
  return owners.find(({ controller }) => controller) ?? owners[0];
}

/** The core group comes first, and each group's preferred version, as kubectl would choose them. */
async function servedKinds({ kube, signal }: Cluster): Promise<ServedKind[]> {
  const headers = { accept: 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList' };
  const lists = await Promise.all(
    ['/api', '/apis'].map((path) => kube.request<Discovery>({ method: 'GET', path, headers, signal })),
  );
  return lists
    .flatMap(({ items = [] }) => items)
    .flatMap(({ metadata: { name: group }, versions = [] }) =>
      versions.flatMap(({ version, resources = [] }) =>
        resources.map(({ resource, responseKind, scope, singularResource, shortNames = [] }) => ({
          apiVersion: group ? `${group}/${version}` : version,
          kind: responseKind?.kind ?? '',
          plural: resource,
          group: group ?? 'core',
          isNamespaced: scope === 'Namespaced',
          names: [resource, singularResource, ...shortNames],
        })),
      ),
    );
}
