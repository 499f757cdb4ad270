import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { hasStatus, type KubeClient } from '../kube/client.ts';
import { EVENT, type ObjectMeta, type ResourceKind } from '../kube/objects.ts';
import { shorten } from './conditions.ts';
import { timestamp } from '../base/time.ts';

export interface ObjectEvent {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

export interface ObjectReference {
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
  uid?: string;
  resourceVersion?: string;
}

export function referenceTo({ apiVersion, kind }: ResourceKind, metadata: ObjectMeta): ObjectReference {
  const { namespace, name, uid, resourceVersion } = metadata;
  return { apiVersion, kind, namespace, name, uid, resourceVersion };
}

const MAX_MESSAGE_LENGTH = 4000;
const MAX_BACKLOG = 1000;

/** Writes Kubernetes Events in the background, in order. A repeat raises the count of the first. */
export class EventRecorder {
  readonly #client: KubeClient;
  readonly #component: string;
  readonly #onError: (error: unknown) => void;
  readonly #signal: AbortSignal;
  readonly #inOrder = pLimit(1);
  readonly #recent = new LRUCache<string, { name: string; count: number }>({ max: 2000 });

  constructor(client: KubeClient, component: string, onError: (error: unknown) => void, signal: AbortSignal) {
    this.#client = client;
    this.#component = component;
    this.#onError = onError;
    this.#signal = signal;
  }

  record(object: ObjectReference, event: ObjectEvent): void {
    if (this.#inOrder.pendingCount >= MAX_BACKLOG)
      return this.#onError(new Error('too many events are waiting'));
    const now = timestamp(new Date());
    this.#inOrder(() => this.#write(object, event, now)).catch(this.#onError);
  }

  /** Resolves when all that was recorded has been written. */
  flush(): Promise<void> {
    return this.#inOrder(() => undefined);
  }

  async #write(
    involvedObject: ObjectReference,
    { type, reason, ...event }: ObjectEvent,
    now: string,
  ): Promise<void> {
    // Kubernetes keeps the events of cluster-scoped objects in this namespace.
    const { namespace = 'default', uid } = involvedObject;
    const message = shorten(event.message, MAX_MESSAGE_LENGTH);
    const key = JSON.stringify([uid, type, reason, message]);
    const earlier = this.#recent.get(key);
    if (earlier) {
      try {
        const body = { count: ++earlier.count, lastTimestamp: now };
        await this.#client.patch(
          EVENT,
          { namespace, name: earlier.name },
          { type: 'merge', body },
          this.#signal,
        );
        return;
      } catch (error) {
        // Events expire after an hour.
        if (!hasStatus(error, 404)) throw error;
      }
    }

    const name = `${involvedObject.name.slice(0, 200).replace(/[.-]+$/, '')}.${Date.now().toString(16)}${randomBytes(3).toString('hex')}`;
    const times = { count: 1, firstTimestamp: now, lastTimestamp: now };
    const origin = { source: { component: this.#component }, reportingComponent: this.#component };
    const object = {
      metadata: { namespace, name },
      involvedObject,
      type,
      reason,
      message,
      ...times,
      ...origin,
    };
    await this.#client.create(EVENT, object, this.#signal);
    this.#recent.set(key, { name, count: 1 });
  }
}
