import { LRUCache } from 'lru-cache';
import fetch from 'node-fetch';
import pLimit from 'p-limit';
import pRetry, { AbortError } from 'p-retry';
import { shorten } from '../runtime/conditions.ts';
import type { ObjectReference } from '../runtime/event-recorder.ts';
import { type Backoff, timestamp, withDeadline } from '../base/time.ts';

/** A user's annotations with this prefix go into every alert about the object. */
export const EVENT_PREFIX = 'event.toolkit.fluxcd.io/';

/** An event for notification-controller. */
export interface Notification {
  object: ObjectReference;
  annotations: Record<string, string> | undefined;
  severity: 'info' | 'error';
  reason: string;
  message: string;
  /** Without their prefix, which must be the object's API group. `token` only feeds deduplication. */
  metadata: Record<string, string | undefined>;
}

export interface NotifierOptions {
  url: string;
  controller: string;
  instance: string;
  onError: (error: unknown) => void;
  signal: AbortSignal;
  backoff?: Backoff;
}

const MAX_MESSAGE_LENGTH = 39_000;
const MAX_BACKLOG = 1000;
const TIMEOUT_MS = 5000;
const RETRIES = 4;

/** Matches what differs between two reports of one failure, such as a time, an operation's ID or a pod's name. */
const VOLATILE = /\w*\d\w*(-\w+)*/g;

/** Posts in the background and in order, so that a commit's last status is the one that stays. */
export class Notifier {
  readonly #options: NotifierOptions;
  readonly #inOrder = pLimit(1);
  readonly #firstWordings = new LRUCache<string, string>({ max: 2000 });

  constructor(options: NotifierOptions) {
    this.#options = options;
  }

  post(notification: Notification): void {
    const { onError } = this.#options;
    if (this.#inOrder.pendingCount >= MAX_BACKLOG) return onError(new Error('too many alerts are waiting'));
    const body = JSON.stringify(this.#payload(notification));
    this.#inOrder(() => this.#deliver(body)).catch(onError);
  }

  /** Resolves when all that was posted has been delivered or given up. */
  flush(): Promise<void> {
    return this.#inOrder(() => undefined);
  }

  #payload(notification: Notification): object {
    const { object, annotations = {}, severity, reason, metadata } = notification;
    const [group = ''] = object.apiVersion.split('/');
    return {
      involvedObject: object,
      severity,
      reason,
      message: shorten(
        severity === 'error' ? this.#steadyMessage(notification) : notification.message,
        MAX_MESSAGE_LENGTH,
      ),
      timestamp: timestamp(new Date()),
      metadata: Object.fromEntries([
        ...Object.entries(annotations).filter(([key]) => key.startsWith(EVENT_PREFIX)),
        ...Object.entries(metadata).map(([key, value]) => [`${group}/${key}`, value]),
      ]) as object,
      reportingController: this.#options.controller,
      reportingInstance: this.#options.instance,
    };
  }

  /** Flux tells repeats by their exact text, so a failure that differs only in its details keeps its first wording. */
  #steadyMessage({ object, reason, message, metadata }: Notification): string {
    const key = JSON.stringify([object.uid, reason, metadata.token, message.replace(VOLATILE, '#')]);
    const first = this.#firstWordings.get(key) ?? message;
    this.#firstWordings.set(key, first);
    return first;
  }

  async #deliver(body: string): Promise<void> {
    const { url, signal, backoff = { minMs: 500, maxMs: 5000 } } = this.#options;
    const send = async (bounded: AbortSignal): Promise<void> => {
      const headers = { 'content-type': 'application/json' };
      const response = await fetch(url, { method: 'POST', headers, body, signal: bounded });
      await response.arrayBuffer();
      // 429 is how Flux says that it has seen this event already.
      if (response.ok || response.status === 429) return;
      const error = new Error(`HTTP ${response.status}`);
      throw response.status < 500 ? new AbortError(error) : error;
    };
    await pRetry(() => withDeadline(TIMEOUT_MS, signal, send), {
      retries: RETRIES,
      minTimeout: backoff.minMs,
      maxTimeout: backoff.maxMs,
      signal,
    });
  }
}
