// Radius has no call that cancels an operation. But it fails one as soon as a container of a new pod has terminated,
// and the kubelet reports just that for a pod that is deleted. That is the end which Radius would come to by itself.
// Making the Deployment look healthy would not be safe: Radius would go on to apply the rest of the broken body.
import { dig, digArray } from '../../base/json/json.ts';
import { sleep } from '../../base/time.ts';
import type { Address } from '../../radius/api.ts';
import { shortId } from '../../radius/ids.ts';
import { isFinalState, provisioningState } from '../../radius/polling.ts';
import { ownerOf, writeTagsOf } from '../../radius/tags.ts';
import type { Pod, WorkloadKey } from '../../workloads/workload.ts';
import type { Applying } from './applying.ts';

/** A younger pod may well become ready, which ends the wait too. */
const LEAST_POD_AGE_MS = 10_000;
/** Radius can miss the moment between a pod's last status and its removal. */
const MOST_PODS = 3;
const LOOK_EVERY_MS = 500;

/**
 * Ends the operation of a container whose body is out of date, by deleting one of its new pods that is not ready.
 * Such a pod gets no traffic, and the next write replaces it anyway. A pod that is on no node has no kubelet, so it cannot help.
 */
export async function endRadiusWait(
  { id, apiVersion }: Address,
  key: WorkloadKey,
  { round, writer, inputWatch }: Applying,
): Promise<void> {
  const { observer, workloads, inventory, ownership } = round;
  const signal = AbortSignal.any([observer.signal, inputWatch.signal]);
  /** Names the release's own write that Radius is at work on, if there is one. */
  const pendingWrite = async (): Promise<string | undefined> => {
    observer.forget(id);
    const record = (await observer.read(id, apiVersion))?.record;
    const isOwn = record !== undefined && ownerOf(record) === ownership.owner;
    return isOwn && !isFinalState(provisioningState(record)) ? writeTagsOf(record)[0] : undefined;
  };
  const write = await pendingWrite();
  // If Radius has lost the operation, further deletes would only keep a slow pod from ever starting.
  if (workloads === undefined || write === undefined || inventory.get(id)?.interrupted === write) return;

  let deleted: Pod | undefined;
  for (let count = 0; (await pendingWrite()) === write; await sleep(LOOK_EVERY_MS, signal)) {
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
    const message = `pod ${pod.metadata.name} of an earlier change to stop, so that Radius takes the new one`;
    await writer.onWait?.(id, `${shortId(id)}: ${message}`);
  }
}

function isUnreadyOnNode({ spec, status }: Pod): boolean {
  const isReady = digArray(status, 'conditions').some(
    (each) => dig(each, 'type') === 'Ready' && dig(each, 'status') === 'True',
  );
  return spec?.nodeName !== undefined && !isReady;
}
