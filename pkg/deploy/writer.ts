import type { RadiusApi } from '../radius/api.ts';
import type { Rollouts } from '../workloads/rollouts.ts';
import type { Workloads } from '../workloads/workloads.ts';
import type { Journal } from './inventory/journal.ts';

export const CONCURRENT_OPERATIONS = 20;

/** All that can change anything. Applying and pruning get one, and planning does not. */
export interface Writer {
  radius: Pick<RadiusApi, 'put' | 'delete' | 'submit'>;
  /** Absent where no cluster is known. */
  workloads?: Pick<Workloads, 'reclaim' | 'delete' | 'deletePod'>;
  /** Absent where the workloads are not watched. */
  rollouts?: Rollouts;
  journal: Journal;
  /** Is told what a slow write is waiting for, and undefined when that is over. It never fails. */
  onWait?: (id: string, message: string | undefined) => Promise<void>;
  /** Goes into the write tag of a file's resources, where it outlasts the inventory. */
  seedMarkOf?: (path: string) => string;
}
