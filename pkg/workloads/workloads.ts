import { digObject } from '../base/json/json.ts';
import { memo } from '../base/memo.ts';
import { hasStatus, type KubeClient } from '../kube/client.ts';
import {
  isDnsLabel,
  type KubeObject,
  NAMESPACE,
  objectKey,
  type ObjectName,
  POD,
  type ResourceKind,
} from '../kube/objects.ts';
import { managersOf, returnFieldsToRadius } from './field-owners.ts';
import { type PodTrouble, podTrouble, rolloutGap } from './rollout.ts';
import { type Route, routeRefusal } from './routes.ts';
import { parseWorkloadKey, type Workload, type WorkloadKey } from './workload.ts';

const REPLICA_SET: ResourceKind = { apiVersion: 'apps/v1', kind: 'ReplicaSet', plural: 'replicasets' };
const REVISION = 'deployment.kubernetes.io/revision';

const MAX_CONFLICTS = 5;

/** Radius and its recipes give a workload the name of its resource, and put that in this label too. */
const RESOURCE_LABEL = 'radapp.io/resource';
/** With more, the URL of a list could be too long for a proxy. */
const NAMES_PER_LIST = 100;

/** One reconcile's view of the workloads. It reads from the API server, since a cache may predate a write. */
export class Workloads {
  readonly #kube: KubeClient;
  readonly #signal: AbortSignal;
  readonly #onRead: ((key: WorkloadKey) => void) | undefined;
  readonly #read = new Map<WorkloadKey, Promise<Workload | undefined>>();

  constructor(kube: KubeClient, signal: AbortSignal, onRead?: (key: WorkloadKey) => void) {
    this.#kube = kube;
    this.#signal = signal;
    this.#onRead = onRead;
  }

  /** Asks once, until the workload is forgotten. */
  read(key: WorkloadKey): Promise<Workload | undefined> {
    return memo(this.#read, key, () => {
      this.#onRead?.(key);
      return this.#get(key);
    });
  }

  /** Starts to read many workloads with few requests. One that its list lacks is read singly, and a failure is thrown by `read`. */
  readAsLists(keys: WorkloadKey[]): void {
    const listable = keys
      .filter((key) => !this.#read.has(key))
      .map((key) => ({ key, ...parseWorkloadKey(key) }))
      .filter(({ name }) => isDnsLabel(name));
    for (const { key } of listable) this.#onRead?.(key);
    for (const [kind, all] of Map.groupBy(listable, (each) => each.kind)) {
      for (let start = 0; start < all.length; start += NAMES_PER_LIST) {
        const part = all.slice(start, start + NAMES_PER_LIST);
        const listed = this.#list(kind, part);
        for (const { key } of part) {
          const workload = listed.then((found) => found.get(key) ?? this.#get(key));
          workload.catch(() => undefined);
          this.#read.set(key, workload);
        }
      }
    }
  }

  forget(key: WorkloadKey): void {
    this.#read.delete(key);
  }

  forgetAll(): void {
    this.#read.clear();
  }

  /** A workload whose namespace does not exist here must be in another cluster. */
  async couldBeHere(key: WorkloadKey): Promise<boolean> {
    const name = parseWorkloadKey(key).namespace;
    return (await this.#kube.get(NAMESPACE, { name }, this.#signal)) !== undefined;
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

  /** Why a gateway refuses the route, if one is known to. */
  async refusalOf({ kind, ...name }: Route): Promise<string | undefined> {
    try {
      const route = await this.#kube.get<Workload>(kind, name, this.#signal);
      return route && routeRefusal(route);
    } catch (error) {
      // A remote cluster's credentials may not go so far.
      if (hasStatus(error, 403)) return undefined;
      throw error;
    }
  }

  /** See `returnFieldsToRadius`. Returns the workload as it is afterwards. */
  async reclaim(key: WorkloadKey, ignored: string[]): Promise<Workload | undefined> {
    const { kind, ...name } = parseWorkloadKey(key);
    for (let conflicts = 0; ; conflicts++) {
      this.forget(key);
      const workload = await this.read(key);
      const managedFields = workload && returnFieldsToRadius(managersOf(workload), ignored);
      if (workload === undefined || managedFields === undefined) return workload;
      // The list is replaced as a whole, so without the version it would erase a write made since the read.
      const body = { metadata: { managedFields, resourceVersion: workload.metadata.resourceVersion } };
      try {
        return await this.#kube.patch<Workload>(kind, name, { type: 'merge', body }, this.#signal);
      } catch (error) {
        if (!hasStatus(error, 409) || conflicts === MAX_CONFLICTS) throw error;
      }
    }
  }

  /** Deletes that very object with its pods, and no later one of its name. */
  async delete(key: WorkloadKey, { metadata: { uid } }: Workload): Promise<void> {
    const { kind, ...name } = parseWorkloadKey(key);
    await this.#kube.delete(kind, name, this.#signal, {
      propagationPolicy: 'Background',
      preconditions: { uid },
    });
    this.forget(key);
  }

  #get(key: WorkloadKey): Promise<Workload | undefined> {
    const { kind, ...name } = parseWorkloadKey(key);
    return this.#kube.get<Workload>(kind, name, this.#signal);
  }

  async #list(kind: ResourceKind, wanted: Required<ObjectName>[]): Promise<Map<WorkloadKey, Workload>> {
    const [namespace, ...others] = new Set(wanted.map((each) => each.namespace));
    const selection = {
      namespace: others.length === 0 ? namespace : undefined,
      labelSelector: `${RESOURCE_LABEL} in (${[...new Set(wanted.map(({ name }) => name))].join(',')})`,
    };
    // Credentials may allow only single reads, which will also say if something else is wrong.
    const list = await this.#kube.list<Workload>(kind, selection, this.#signal).catch(() => undefined);
    return new Map(list?.items.map((each) => [`${kind.kind}/${objectKey(each.metadata)}`, each]));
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
