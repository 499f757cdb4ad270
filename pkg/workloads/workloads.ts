import { dig, digArray, digString } from '../base/json/json.ts';
import { memo } from '../base/memo.ts';
import { hasStatus, type KubeClient } from '../kube/client.ts';
import {
  type DataObject,
  isDnsLabel,
  SECRET,
  NAMESPACE,
  objectKey,
  type ObjectName,
  POD,
  type ResourceKind,
} from '../kube/objects.ts';
import { managersOf, returnFieldsToRadius } from './field-owners.ts';
import { podTrouble, restartTrouble, type Trouble, worstTrouble } from './pod-trouble.ts';
import { isOwnedBy, Pods } from './pods.ts';
import { rolloutGap } from './rollout.ts';
import { type Route, routeRefusal } from './routes.ts';
import {
  NAMES_PER_LIST,
  parseWorkloadKey,
  type Pod,
  resourceSelector,
  RESTARTED_AT,
  type Workload,
  type WorkloadKey,
} from './workload.ts';

const MAX_CONFLICTS = 5;

/** One reconcile's view of the workloads. It reads from the API server, since a cache may predate a write. */
export class Workloads {
  readonly #kube: KubeClient;
  readonly #signal: AbortSignal;
  readonly #onRead: ((key: WorkloadKey) => void) | undefined;
  readonly #pods: Pods;
  readonly #secrets = new Map<string, Promise<DataObject | undefined>>();
  readonly #read = new Map<WorkloadKey, Promise<Workload | undefined>>();

  constructor(kube: KubeClient, signal: AbortSignal, onRead?: (key: WorkloadKey) => void) {
    this.#kube = kube;
    this.#signal = signal;
    this.#onRead = onRead;
    this.#pods = new Pods(kube, signal);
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
    this.#secrets.clear();
    this.#pods.expect([]);
  }

  /** A workload whose namespace does not exist here must be in another cluster. */
  async couldBeHere(key: WorkloadKey): Promise<boolean> {
    const name = parseWorkloadKey(key).namespace;
    return (await this.#kube.get(NAMESPACE, { name }, this.#signal)) !== undefined;
  }

  /** Why the workload is not healthy, if it is not. */
  async trouble(key: WorkloadKey): Promise<Trouble | undefined> {
    const workload = await this.read(key);
    if (workload === undefined) return { message: 'it does not exist', isHopeless: true };
    const { kind } = parseWorkloadKey(key).kind;
    const gap = rolloutGap(kind, workload);
    if (gap === undefined) {
      // Kubernetes calls a rollout complete between two crashes of a pod.
      const all = await this.#pods.ofWorkload(workload).catch(unlessForbidden);
      const restarting = all?.filter((pod) => restartTrouble(pod) !== undefined) ?? [];
      return worstTrouble((await this.#pods.newest(kind, workload, restarting)).map(restartTrouble));
    }
    const worst = worstTrouble((await this.currentPods(key)).map(podTrouble));
    if (worst?.isHopeless || worst?.hasExited) return worst;
    const cause = worst?.message ?? creationRefusal(workload);
    return { message: cause === undefined ? gap : `${gap}; ${cause}`, isHopeless: false };
  }

  /** Lets the next call of `trouble` for each of these share its list of pods with the others. */
  expectTroubles(keys: WorkloadKey[]): void {
    this.#pods.expect(keys.map(parseWorkloadKey));
  }

  /** Only the pods of the latest revision: the old ones may be what a change is about to mend. */
  async currentPods(key: WorkloadKey): Promise<Pod[]> {
    const workload = await this.read(key);
    if (workload === undefined) return [];
    return this.#pods.newest(
      parseWorkloadKey(key).kind.kind,
      workload,
      await this.#pods.ofWorkload(workload),
    );
  }

  /** All pods of an object that owns them itself, as a Job does. */
  async podsOf(owner: Workload): Promise<Pod[]> {
    return (await this.#pods.ofWorkload(owner)).filter((pod) => isOwnedBy(owner, pod));
  }

  /** A Secret that a pod reads. It is asked for once, until all is forgotten. */
  readSecret(name: ObjectName): Promise<DataObject | undefined> {
    const key = `${SECRET.kind}/${objectKey(name)}`;
    return memo(this.#secrets, key, () => {
      this.#onRead?.(key);
      return this.#kube.get<DataObject>(SECRET, name, this.#signal);
    });
  }

  /** Why a gateway refuses the route, if one is known to. */
  async refusalOf({ kind, ...name }: Route): Promise<string | undefined> {
    const route = await this.#kube.get<Workload>(kind, name, this.#signal).catch(unlessForbidden);
    return route && routeRefusal(route);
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

  /** Replaces the pods of that very object, as `kubectl rollout restart` does. Returns it as it is afterwards. */
  async restart(key: WorkloadKey, { metadata: { uid } }: Workload): Promise<Workload> {
    const { kind, ...name } = parseWorkloadKey(key);
    const annotations = { [RESTARTED_AT]: new Date().toISOString() };
    const body = { metadata: { uid }, spec: { template: { metadata: { annotations } } } };
    try {
      return await this.#kube.patch<Workload>(kind, name, { type: 'merge', body }, this.#signal);
    } finally {
      this.forget(key);
    }
  }

  /** Deletes that very pod, with its own grace period. Returns false where the credentials do not allow it. */
  async deletePod({ metadata }: Pod): Promise<boolean> {
    const deleted = this.#kube.delete(POD, metadata, this.#signal, { preconditions: { uid: metadata.uid } });
    return (await deleted.then(() => true, unlessForbidden)) ?? false;
  }

  /** Whether that very pod is still there, if only to shut down. */
  async hasPod({ metadata }: Pod): Promise<boolean> {
    const selection = { namespace: metadata.namespace, fieldSelector: `metadata.name=${metadata.name}` };
    const { items } = await this.#kube.list(POD, { ...selection, metadataOnly: true }, this.#signal);
    return items.some((each) => each.metadata.uid === metadata.uid);
  }

  #get(key: WorkloadKey): Promise<Workload | undefined> {
    const { kind, ...name } = parseWorkloadKey(key);
    return this.#kube.get<Workload>(kind, name, this.#signal);
  }

  async #list(kind: ResourceKind, wanted: Required<ObjectName>[]): Promise<Map<WorkloadKey, Workload>> {
    const [namespace, ...others] = new Set(wanted.map((each) => each.namespace));
    const selection = {
      namespace: others.length === 0 ? namespace : undefined,
      labelSelector: resourceSelector(wanted),
    };
    // Credentials may allow only single reads, which will also say if something else is wrong.
    const list = await this.#kube.list<Workload>(kind, selection, this.#signal).catch(() => undefined);
    return new Map(list?.items.map((each) => [`${kind.kind}/${objectKey(each.metadata)}`, each]));
  }
}

/** A remote cluster's credentials may not go so far. */
function unlessForbidden(error: unknown): undefined {
  if (!hasStatus(error, 403)) throw error;
  return undefined;
}

/** A quota or an admission policy leaves no pod to ask. */
function creationRefusal({ status }: Workload): string | undefined {
  const refusal = digArray(status, 'conditions').find(
    (each) => dig(each, 'type') === 'ReplicaFailure' && dig(each, 'status') === 'True',
  );
  return digString(refusal, 'message');
}
