import type { ObjectStore } from '../objects/object-store.ts';
import type { RadiusApi } from '../radius/api.ts';
import type { Rollouts } from '../workloads/rollouts.ts';
import type { Workloads } from '../workloads/workloads.ts';
import type { Journal } from './inventory/journal.ts';

export const CONCURRENT_OPERATIONS = 20;
/** How long Radius may go on with a request whose connection has closed. */
export const LATE_WRITE_MS = 5000;

/** All that can change anything. Applying and pruning get one, and planning does not. */
export interface Writer {
  radius: Pick<RadiusApi, 'put' | 'delete' | 'submit'>;
  /** Absent where no cluster is known. */
  workloads?: Pick<Workloads, 'reclaim' | 'delete' | 'deletePod' | 'restart'>;
  objects: Pick<ObjectStore, 'put' | 'delete'>;
  /** Whether a Kubernetes object that cannot be changed in place is deleted and made again, and what forbids that besides `retain`. */
  recreation: { isForced: boolean; obstacle: (id: string) => string | undefined };
  /** It differs for new inputs and for each retry that is counted. A Job that has failed runs again only on another occasion. */
  occasion?: string;
  /** Absent where the workloads are not watched. */
  rollouts?: Rollouts;
  journal: Journal;
  /** Is told what a slow write is waiting for, and undefined when that is over. It never fails. */
  onWait?: (id: string, message: string | undefined) => Promise<void>;
  /** Goes into the write tag of a file's resources, where it outlasts the inventory. */
  seedMarkOf?: (path: string) => string;
}
