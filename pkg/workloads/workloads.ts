import { digArray, digObject, isJsonObject, type JsonObject } from '../base/json/json.ts';
import type { KubeClient } from '../kube/client.ts';
import { type KubeObject, POD, type ResourceKind } from '../kube/objects.ts';
import { returnFieldsToRadius } from './field-owners.ts';
import { type PodTrouble, podTrouble, rolloutGap } from './rollout.ts';
import { parseWorkloadKey, type Workload, type WorkloadKey } from './workload.ts';

const REPLICA_SET: ResourceKind = { apiVersion: 'apps/v1', kind: 'ReplicaSet', plural: 'replicasets' };
const REVISION = 'deployment.kubernetes.io/revision';

/** One reconcile's view of the workloads. It reads from the API server, since a cache may predate a write. */
export class Workloads {
  /** The last state that was read of each. */
  readonly lastRead = new Map<WorkloadKey, Workload>();
  readonly #kube: KubeClient;
  readonly #signal: AbortSignal;
  readonly #read = new Map<WorkloadKey, Promise<Workload | undefined>>();

  constructor(kube: KubeClient, signal: AbortSignal) {
    this.#kube = kube;
    this.#signal = signal;
  }

  read(key: WorkloadKey): Promise<Workload | undefined> {
    const reading = this.#read.get(key) ?? this.#fetch(key);
    this.#read.set(key, reading);
    return reading;
  }

  /** Spares a read, until `forget`. */
  assume(key: WorkloadKey, workload: Workload): void {
    this.#read.set(key, Promise.resolve(workload));
  }

  forget(key: WorkloadKey): void {
    this.#read.delete(key);
  }

  /** Why the workload is not healthy, if it is not. */
  async trouble(key: WorkloadKey): Promise<PodTrouble | undefined> {
    const workload = await this.read(key);
    if (workload === undefined) return { message: 'it does not exist', isHopeless: true };
    const { kind } = parseWorkloadKey(key).kind;
    const gap = rolloutGap(kind, workload);
    if (gap === undefined) return undefined;
    const troubles = (await this.#currentPods(kind, workload)).flatMap((pod) => podTrouble(pod) ?? []);
    const [worst] = troubles.sort((a, b) => Number(b.isHopeless) - Number(a.isHopeless));
    return worst?.isHopeless
      ? worst
      : { message: worst ? `${gap}; ${worst.message}` : gap, isHopeless: false };
  }

  /** See `returnFieldsToRadius`. */
  async reclaim(key: WorkloadKey, ignored: string[]): Promise<void> {
    this.forget(key);
    const workload = await this.read(key);
    const owners = digArray(workload?.metadata as JsonObject | undefined, 'managedFields').filter(
      isJsonObject,
    );
    const managedFields = returnFieldsToRadius(owners, ignored);
    if (managedFields === undefined) return;
    const { kind, ...name } = parseWorkloadKey(key);
    await this.#kube.patch(
      kind,
      name,
      { type: 'merge', body: { metadata: { managedFields } } },
      this.#signal,
    );
  }

  async #fetch(key: WorkloadKey): Promise<Workload | undefined> {
    const { kind, ...name } = parseWorkloadKey(key);
    const workload = await this.#kube.get<Workload>(kind, name, this.#signal);
    if (workload) this.lastRead.set(key, workload);
    return workload;
  }

  /** Only the pods of the latest revision: the old ones may be what a change is about to mend. */
  async #currentPods(kind: string, { metadata, spec, status }: Workload): Promise<Workload[]> {
    if (Number(status?.observedGeneration ?? 0) < (metadata.generation ?? 0)) return [];
    const labels = Object.entries(digObject(spec, 'selector', 'matchLabels')) as [string, string][];
    const selection = {
      namespace: metadata.namespace,
      labelSelector: labels.map((pair) => pair.join('=')).join(','),
    };
    const isOwnedBy = (owner: KubeObject['metadata'] | undefined, object: KubeObject): boolean =>
      object.metadata.ownerReferences?.some(({ uid }) => uid === owner?.uid) ?? false;

    let owner: KubeObject['metadata'] | undefined = metadata;
    if (kind === 'Deployment') {
      const sets = await this.#kube.list(REPLICA_SET, { ...selection, metadataOnly: true }, this.#signal);
      const revision = metadata.annotations?.[REVISION];
      owner = sets.items.find(
        (set) => isOwnedBy(metadata, set) && set.metadata.annotations?.[REVISION] === revision,
      )?.metadata;
    }
    const isCurrent = ({ metadata: pod }: KubeObject): boolean =>
      kind === 'StatefulSet'
        ? pod.labels?.['controller-revision-hash'] === status?.updateRevision
        : kind === 'Deployment' ||
          pod.labels?.['pod-template-generation'] ===
            metadata.annotations?.['deprecated.daemonset.template.generation'];
    const { items } = await this.#kube.list<Workload>(POD, selection, this.#signal);
    return items.filter((pod) => isOwnedBy(owner, pod) && isCurrent(pod) && !pod.metadata.deletionTimestamp);
  }
}
