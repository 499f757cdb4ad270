// Lets releases and credentials go with their CRDs, and take nothing along.
import pLimit from 'p-limit';
import { RADIUS_RELEASE } from '../../api/names.ts';
import { FINALIZER } from '../../pkg/flux/sources.ts';
import { hasStatus } from '../../pkg/kube/client.ts';
import { CONFIG_MAP, type KubeObject, type ResourceKind, SECRET } from '../../pkg/kube/objects.ts';
import { setFinalizer } from '../../pkg/runtime/finalizer.ts';
import type { Cluster } from '../cluster.ts';

const CONCURRENT_PATCHES = 16;

/** The objects of one of our kinds in all namespaces. There are none if its CRD has gone. */
export async function objectsOfKind({ kube, signal }: Cluster, kind: ResourceKind): Promise<KubeObject[]> {
  try {
    return (await kube.list(kind, { metadataOnly: true }, signal)).items;
  } catch (error) {
    if (hasStatus(error, 404)) return [];
    throw error;
  }
}

export async function removeFinalizers(cluster: Cluster, kind: ResourceKind): Promise<void> {
  await pLimit(CONCURRENT_PATCHES).map(await objectsOfKind(cluster, kind), (object) =>
    setFinalizer(cluster.kube, kind, object, { finalizer: FINALIZER, present: false }, cluster.signal),
  );
}

/** Kubernetes would delete a release's outputs and history with it, though a pod may read the outputs. */
export async function keepOutputsAndHistory(cluster: Cluster): Promise<void> {
  const { kube, signal } = cluster;
  const releases = await objectsOfKind(cluster, RADIUS_RELEASE);
  const uids = new Set(releases.map(({ metadata }) => metadata.uid));
  for (const namespace of new Set(releases.map(({ metadata }) => metadata.namespace))) {
    for (const kind of [SECRET, CONFIG_MAP]) {
      const { items } = await kube.list(kind, { namespace, metadataOnly: true }, signal);
      await pLimit(CONCURRENT_PATCHES).map(items, async ({ metadata }) => {
        const { ownerReferences: owners = [], resourceVersion } = metadata;
        const ownerReferences = owners.filter(({ uid }) => !uids.has(uid));
        if (ownerReferences.length === owners.length) return;
        const body = { metadata: { ownerReferences, resourceVersion } };
        await kube
          .patch(kind, metadata, { type: 'merge', body, answersMetadataOnly: true }, signal)
          .catch((error: unknown) => {
            if (!hasStatus(error, 404)) throw error;
          });
      });
    }
  }
}
