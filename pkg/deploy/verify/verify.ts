import { foldId, shortId } from '../../radius/ids.ts';
import type { InventoryEntry } from '../inventory/inventory.ts';
import type { Declarations } from '../inventory/journal.ts';
import { isHiddenKey, trueKey } from '../inventory/workload-keys.ts';
import type { Context } from '../plan/context.ts';

export interface UnhealthyWorkload {
  /** The parameter files of its resource. */
  files: string[];
  /** Names the resource, the workload and, where one is to blame, the pod. */
  message: string;
  /** Waiting will not help. */
  isHopeless: boolean;
}

/**
 * Radius's verdict on a rollout is wrong in both directions, so the workloads themselves are asked.
 * With `only`, other entries do not count: a rollback leaves what a later version added, however that fares.
 */
export async function verify(context: Context, only?: Declarations): Promise<UnhealthyWorkload[]> {
  const counted = only && new Set([...only.files.keys(), ...only.implied].map(foldId));
  const checks = context.inventory
    .entries()
    .filter(({ id, departing }) => !departing && (counted?.has(foldId(id)) ?? true))
    .flatMap((entry) => (entry.workloads ?? []).map(({ key }) => check(entry, key, context)));
  return (await Promise.all(checks)).flat();
}

async function check(
  { id, apiVersion, files = [] }: InventoryEntry,
  stored: string,
  { observer, workloads, fingerprintKey }: Context,
): Promise<UnhealthyWorkload[]> {
  const live = isHiddenKey(stored) ? await observer.read(id, apiVersion) : undefined;
  const key = trueKey(stored, live?.record, fingerprintKey);
  const trouble = key ? await workloads?.trouble(key) : { message: 'it does not exist', isHopeless: true };
  if (trouble === undefined) return [];
  return [
    {
      files,
      message: `${shortId(id)}: ${key ?? stored}: ${trouble.message}`,
      isHopeless: trouble.isHopeless,
    },
  ];
}
