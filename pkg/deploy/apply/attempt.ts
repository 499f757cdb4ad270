// A write is noted in the inventory before it is sent, so that a run which is cut short need not repeat it.
import { isObjectId } from '../../kube/object-id.ts';
import type { LiveResource } from '../../radius/api.ts';
import { isFailedState, isFinalState, provisioningState } from '../../radius/polling.ts';
import type { Assessment } from '../plan/assess.ts';
import type { DeployContext } from '../plan/context.ts';
import { keyedDigest } from '../inventory/digest.ts';
import { ownerOf } from '../inventory/ownership.ts';
import { recordChanges } from '../plan/changes/record-changes.ts';

/** Names what is about to be sent, and the version of the record that it goes over. */
export function attemptOf(
  id: string,
  fingerprint: string | undefined,
  live: LiveResource | undefined,
  { fingerprintKey: key }: DeployContext,
): string | undefined {
  // Over an operation in flight, the record will change whether or not this write arrives.
  if (fingerprint === undefined || isObjectId(id) || !isFinalState(provisioningState(live?.record)))
    return undefined;
  return `${keyedDigest(key, fingerprint, 8)}.${keyedDigest(key, live?.etag ?? '', 8)}`;
}

/** Whether Radius has taken the noted write, which is the one that is due, and has not failed it. */
export function hasArrived(
  id: string,
  { fingerprint, value }: Assessment,
  live: LiveResource | undefined,
  { inventory, ownership, fingerprintKey: key }: DeployContext,
): boolean {
  const entry = inventory.get(id);
  const [sent, over] = entry?.attempt?.split('.') ?? [];
  return (
    fingerprint !== undefined &&
    sent === keyedDigest(key, fingerprint, 8) &&
    live?.etag !== undefined &&
    over !== keyedDigest(key, live.etag, 8) &&
    ownerOf(live.record) === ownership.owner &&
    !isFailedState(provisioningState(live.record)) &&
    recordChanges(id, value, live.record, entry).every(({ isUncertain }) => isUncertain)
  );
}
