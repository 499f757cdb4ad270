// Radius's default database and queue, which are Kubernetes objects. Its API cannot end an operation.
import type { KubeClient } from '../kube/client.ts';
import type { KubeObject, ResourceKind } from '../kube/objects.ts';
import { foldId } from './ids.ts';
import { isFinalState } from './polling.ts';

const apiVersion = 'ucp.dev/v1alpha1';
const RECORD: ResourceKind = { apiVersion, kind: 'Resource', plural: 'resources' };
export const QUEUE_MESSAGE: ResourceKind = { apiVersion, kind: 'QueueMessage', plural: 'queuemessages' };
const namespace = 'radius-system';

interface StoredRecord extends KubeObject {
  entries?: { id: string; data?: { provisioningState?: string } }[];
}

interface QueueMessage extends KubeObject {
  spec?: { data?: { resourceID?: string } };
}

export interface Unfinished {
  id: string;
  state: string;
  /** Radius still has the operation, and will end it by itself. */
  isQueued: boolean;
  /** As Radius does when it cannot queue an operation. It is refused if the record has changed since. */
  markFailed(): Promise<unknown>;
}

/** Those of the resources that are in a state that is not final. */
export async function findUnfinished(
  kube: KubeClient,
  ids: string[],
  signal: AbortSignal,
): Promise<Unfinished[]> {
  const wanted = new Set(ids.map(foldId));
  // In this order: an operation that ends in between changes its record.
  const records = await kube.list<StoredRecord>(RECORD, { namespace }, signal);
  // The queue of the control plane only tracks resources.
  const labelSelector = 'ucp.dev/queuename!=ucp';
  const messages = await kube.list<QueueMessage>(QUEUE_MESSAGE, { namespace, labelSelector }, signal);
  const queued = new Set(messages.items.map(({ spec }) => foldId(spec?.data?.resourceID ?? '')));

  return records.items.flatMap(({ metadata, entries = [] }) =>
    entries.flatMap(({ id, data: { provisioningState: state } = {} }, index): Unfinished[] => {
      if (!wanted.has(foldId(id)) || state === undefined || isFinalState(state)) return [];
      const body = [
        { op: 'test', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
        { op: 'replace', path: `/entries/${index}/data/provisioningState`, value: 'Failed' },
      ];
      const markFailed = (): Promise<unknown> => kube.patch(RECORD, metadata, { type: 'json', body }, signal);
      return [{ id, state, isQueued: queued.has(foldId(id)), markFailed }];
    }),
  );
}
