import { LRUCache } from 'lru-cache';
import type { RadiusRelease } from '../api/release.ts';
import type { Context } from '../pkg/deploy/plan/context.ts';
import { MANY_RESOURCES, type Recollection } from '../pkg/deploy/plan/survey.ts';
import { foldId, parseResourceId } from '../pkg/radius/ids.ts';
import type { Workload, WorkloadKey } from '../pkg/workloads/workload.ts';

/** Records and workloads, over all releases. */
const CAPACITY = 4000;

/** What the last full check of each large release saw, so that a commit need not wait for it to be read again. */
export class Recollections {
  readonly #byUid = new LRUCache<string, Recollection>({
    maxSize: CAPACITY,
    sizeCalculation: ({ records, workloads }) => records.size + workloads.size,
  });
  readonly #watched: (key: WorkloadKey) => Workload | undefined;

  /** `watched` gives a workload of this cluster as its watch last showed it. */
  constructor(watched: (key: WorkloadKey) => Workload | undefined) {
    this.#watched = watched;
  }

  keep({ metadata }: RadiusRelease, { inventory, observer, workloads }: Context): void {
    // No Kubernetes object is kept, since it may be a Secret.
    const entries = inventory.entries().filter(({ id }) => parseResourceId(id));
    const recollection: Recollection = { records: new Map(), workloads: new Map() };
    for (const { id, workloads: own = [] } of entries) {
      const record = observer.recordsRead.get(foldId(id));
      if (record) recollection.records.set(foldId(id), record);
      for (const { key } of own) {
        const workload = workloads.lastRead.get(key);
        if (workload) recollection.workloads.set(key, withoutFieldOwners(workload));
      }
    }
    if (recollection.records.size >= MANY_RESOURCES) this.#byUid.set(metadata.uid ?? '', recollection);
  }

  /** Each is given out once, so that no two runs in a row go without a full check. */
  take({ metadata: { uid = '' } }: RadiusRelease): Recollection | undefined {
    const recollection = this.#byUid.get(uid);
    this.#byUid.delete(uid);
    for (const [key, { metadata }] of recollection?.workloads ?? []) {
      const watched = this.#watched(key)?.metadata;
      if (watched?.uid !== metadata.uid || watched?.resourceVersion !== metadata.resourceVersion)
        recollection?.workloads.delete(key);
    }
    return recollection;
  }
}

function withoutFieldOwners(workload: Workload): Workload {
  const metadata = { ...workload.metadata };
  Reflect.deleteProperty(metadata, 'managedFields');
  return { ...workload, metadata };
}
