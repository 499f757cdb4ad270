// Radius has no call that cancels an operation. But it fails one as soon as a container of a new pod has terminated,
// and the kubelet reports just that for a pod that is deleted. That is the end which Radius would come to by itself.
// Making the Deployment look healthy would not be safe: Radius would go on to apply the rest of the broken body.
import { dig, digArray, type JsonObject } from '../../base/json/json.ts';
import { sleep } from '../../base/time.ts';
import type { Address } from '../../radius/api.ts';
import { shortId } from '../../radius/ids.ts';
import { isFinalState, provisioningState } from '../../radius/polling.ts';
import { ownerOf, writeTagsOf } from '../../radius/tags.ts';
import type { Pod } from '../../workloads/workload.ts';
import { containerWorkload } from '../plan/container-workload.ts';
import type { Context } from '../plan/context.ts';
import type { Applying } from './applying.ts';

/** A younger pod may well become ready, which ends the wait too. */
const LEAST_POD_AGE_MS = 10_000;
/** Radius can miss the moment between a pod's last status and its removal. */
const MOST_PODS = 3;
const LOOK_EVERY_MS = 500;

/**
 * Ends the operation of a container that is about to be written again or deleted, by deleting one of its new pods that is not ready.
 * Such a pod gets no traffic, and would go anyway. A pod that is on no node has no kubelet, so it cannot help.
 */
export async function endRadiusWait(
  { id, apiVersion }: Address,
  { round, writer, inputWatch }: Omit<Applying, 'round'> & { round: Context },
): Promise<void> {
  const { observer, workloads, inventory, ownership } = round;
  const signal = AbortSignal.any([observer.signal, inputWatch.signal]);
  const read = async (): Promise<JsonObject> => (await observer.read(id, apiVersion))?.record ?? {};
  /** Names the release's own write that Radius is at work on, if there is one. */
  const writeOf = (record: JsonObject): string | undefined =>
    ownerOf(record) === ownership.owner && !isFinalState(provisioningState(record))
      ? writeTagsOf(record)[0]
      : undefined;
  const write = writeOf(await read());
  const key = write && (await containerWorkload(id, await read(), observer));
  // If Radius has lost the operation, further deletes would only keep a slow pod from ever starting.
  if (workloads === undefined || !key || inventory.get(id)?.interrupted === write) return;

  let deleted: Pod | undefined;
  for (let count = 0, isFirstLook = true; ; isFirstLook = false) {
    if (!isFirstLook) await sleep(LOOK_EVERY_MS, signal);
    observer.forget(id);
    if (writeOf(await read()) !== write) return;
    if (deleted && (await workloads.hasPod(deleted))) continue;
    workloads.forget(key);
    const pod = (await workloads.currentPods(key)).find(isUnreadyOnNode);
    if (pod === undefined || count === MOST_PODS) return;
    if (Date.now() - Date.parse(pod.metadata.creationTimestamp ?? '') < LEAST_POD_AGE_MS) continue;

    writer.journal.progressed(id, { interrupted: write });
    await writer.journal.save();
    inputWatch.check();
    if (!(await writer.workloads?.deletePod(pod))) return;
    [deleted, count] = [pod, count + 1];
    const message = `pod ${pod.metadata.name} of an earlier change to stop, so that Radius can go on`;
    await writer.onWait?.(id, `${shortId(id)}: ${message}`);
  }
}

function isUnreadyOnNode({ spec, status }: Pod): boolean {
  const isReady = digArray(status, 'conditions').some(
    (each) => dig(each, 'type') === 'Ready' && dig(each, 'status') === 'True',
  );
  return spec?.nodeName !== undefined && !isReady;
}
