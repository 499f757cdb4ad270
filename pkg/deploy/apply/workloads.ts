// What a write has to do about the workloads of its resource, before and after.
import type { JsonObject } from '../../base/json/json.ts';
import { isObjectId } from '../../kube/object-id.ts';
import type { LiveResource } from '../../radius/api.ts';
import { wasEdited } from '../../workloads/field-owners.ts';
import { type Workload, type WorkloadKey, workloadsOf } from '../../workloads/workload.ts';
import type { Baseline } from '../inventory/inventory.ts';
import { isHiddenKey } from '../inventory/workload-keys.ts';
import { ignoredInWorkload, readBaseline } from '../plan/compare/drift.ts';
import { environmentOf } from '../plan/compare/fingerprint.ts';
import { containerWorkload } from '../plan/container-workload.ts';
import type { Context } from '../plan/context.ts';
import type { Writer } from '../writer.ts';

export type WorkloadStates = Map<WorkloadKey, Workload | undefined>;

/** Radius cannot write over a field that someone else has changed since. Returns the workloads as the write will find them. */
export async function reclaimWorkloads(
  id: string,
  live: LiveResource | undefined,
  { round, writer }: { round: Context; writer: Writer },
): Promise<WorkloadStates> {
  const stored = (round.inventory.get(id)?.workloads ?? []).map(({ key }) => key);
  const states: WorkloadStates = new Map();
  // A declared object is applied with force, and only its declared fields count.
  if (isObjectId(id)) return states;
  const keys = new Set([...workloadsOf(live?.record), ...stored.filter((each) => !isHiddenKey(each))]);
  // Until a container has been deployed with success, neither its record nor the inventory names its Deployment.
  const unlisted = live && keys.size === 0 && (await containerWorkload(id, live.record, round.observer));
  for (const key of unlisted ? [unlisted] : keys)
    states.set(key, await writer.workloads?.reclaim(key, ignoredInWorkload(key, live?.record, round.drift)));
  return states;
}

/** A rollout can take minutes. An edit that someone makes meanwhile must count as drift, and not become the baseline. */
export function takeBaseline(
  id: string,
  record: JsonObject | undefined,
  before: WorkloadStates,
  context: Context,
): Promise<Baseline> {
  for (const key of workloadsOf(record)) context.workloads?.forget(key);
  return readBaseline(
    id,
    record,
    context,
    (key, workload) =>
      !isObjectId(id) && wasEdited(before.get(key), workload, ignoredInWorkload(key, record, context.drift)),
  );
}

/** Whether a record names a workload that should be in this cluster and is not. */
export async function lacksWorkload(
  id: string,
  record: JsonObject | undefined,
  body: JsonObject,
  { workloads, observer }: Context,
): Promise<boolean> {
  if (workloads === undefined || isObjectId(id)) return false;
  for (const key of workloadsOf(record)) {
    if (await workloads.read(key)) continue;
    const { simulated } = await environmentOf(body, { observer, isPending: () => false });
    if (simulated !== true && (await workloads.couldBeHere(key))) return true;
  }
  return false;
}
