import { digObject, digString } from '../base/json/json.ts';
import type { KubeClient, Selection } from '../kube/client.ts';
import {
  isDnsLabel,
  type KubeObject,
  objectKey,
  type ObjectName,
  POD,
  type ResourceKind,
} from '../kube/objects.ts';
import { NAMES_PER_LIST, type Pod, RESOURCE_LABEL, resourceSelector, type Workload } from './workload.ts';

const REPLICA_SET: ResourceKind = { apiVersion: 'apps/v1', kind: 'ReplicaSet', plural: 'replicasets' };
const REVISION = 'deployment.kubernetes.io/revision';
/** A list across the cluster makes the API server look at every pod, which pays only if it spares this many requests. */
const MANY_NAMESPACES = 10;

/** The key is the pod's namespace with the name of its resource. */
type PodsByWorkload = Map<string, Pod[]>;

/** Finds the pods of workloads. */
export class Pods {
  readonly #kube: KubeClient;
  readonly #signal: AbortSignal;
  /** By the key of a workload: a list that it shares with others, and that is read at its first use. */
  readonly #expected = new Map<string, () => Promise<PodsByWorkload | undefined>>();

  constructor(kube: KubeClient, signal: AbortSignal) {
    this.#kube = kube;
    this.#signal = signal;
  }

  /** The pods of these workloads are about to be asked for, once each. */
  expect(workloads: Required<ObjectName>[]): void {
    this.#expected.clear();
    const listable = workloads.filter(({ name }) => isDnsLabel(name));
    const isSpread = new Set(listable.map(({ namespace }) => namespace)).size >= MANY_NAMESPACES;
    for (const [namespace, all] of Map.groupBy(listable, (each) => (isSpread ? undefined : each.namespace))) {
      for (let start = 0; start < all.length; start += NAMES_PER_LIST) {
        const part = all.slice(start, start + NAMES_PER_LIST);
        let pods: Promise<PodsByWorkload | undefined> | undefined;
        const read = (): Promise<PodsByWorkload | undefined> =>
          (pods ??= this.#listShared({ namespace, labelSelector: resourceSelector(part) }));
        for (const each of part) this.#expected.set(objectKey(each), read);
      }
    }
  }

  /** Of any revision, and perhaps of a namesake too. Only `newest` checks the owner. */
  async ofWorkload(workload: Workload): Promise<Pod[]> {
    const { metadata, spec } = workload;
    const shared = this.#expected.get(objectKey(metadata));
    this.#expected.delete(objectKey(metadata));
    const isLabelled = digString(spec, 'selector', 'matchLabels', RESOURCE_LABEL) === metadata.name;
    const listed = isLabelled ? await shared?.() : undefined;
    return listed ? (listed.get(objectKey(metadata)) ?? []) : this.#list(selectionOf(workload));
  }

  /** Those of the pods that belong to the workload's latest revision, and that have not ended for good. */
  async newest(kind: string, workload: Workload, pods: Pod[]): Promise<Pod[]> {
    const { metadata, status } = workload;
    if (pods.length === 0 || Number(status?.observedGeneration ?? 0) < (metadata.generation ?? 0)) return [];
    const owner = kind === 'Deployment' ? await this.#newestReplicaSet(workload) : workload;
    const isCurrent = ({ metadata: pod }: KubeObject): boolean =>
      kind === 'StatefulSet'
        ? pod.labels?.['controller-revision-hash'] === status?.updateRevision
        : kind === 'Deployment' ||
          pod.labels?.['pod-template-generation'] ===
            metadata.annotations?.['deprecated.daemonset.template.generation'];
    // An evicted pod stays around, although another has taken its place.
    const hasEnded = (pod: Pod): boolean =>
      pod.metadata.deletionTimestamp !== undefined ||
      /^(Failed|Succeeded)$/.test(digString(pod.status, 'phase') ?? '');
    return pods.filter((pod) => isOwnedBy(owner, pod) && isCurrent(pod) && !hasEnded(pod));
  }

  async #newestReplicaSet(deployment: Workload): Promise<KubeObject | undefined> {
    const selection = { ...selectionOf(deployment), metadataOnly: true };
    const revision = deployment.metadata.annotations?.[REVISION];
    return (await this.#kube.list(REPLICA_SET, selection, this.#signal)).items.find(
      (set) => isOwnedBy(deployment, set) && set.metadata.annotations?.[REVISION] === revision,
    );
  }

  /** Credentials may allow only some namespaces. Each workload's own list will also say if something else is wrong. */
  async #listShared(selection: Selection): Promise<PodsByWorkload | undefined> {
    const pods = await this.#list(selection).catch(() => undefined);
    return (
      pods &&
      Map.groupBy(pods, ({ metadata: { namespace, labels } }) =>
        objectKey({ namespace, name: labels?.[RESOURCE_LABEL] ?? '' }),
      )
    );
  }

  async #list(selection: Selection): Promise<Pod[]> {
    return (await this.#kube.list<Pod>(POD, selection, this.#signal)).items;
  }
}

export function isOwnedBy(owner: KubeObject | undefined, object: KubeObject): boolean {
  return object.metadata.ownerReferences?.some(({ uid }) => uid === owner?.metadata.uid) ?? false;
}

function selectionOf({ metadata, spec }: Workload): Selection {
  const labels = Object.entries(digObject(spec, 'selector', 'matchLabels')) as [string, string][];
  return { namespace: metadata.namespace, labelSelector: labels.map((pair) => pair.join('=')).join(',') };
}
