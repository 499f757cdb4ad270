import { hasStatus, type KubeClient, KubeError, type Selection } from '../kube/client.ts';
import { type KubeObject, objectKey, type ObjectName, type ResourceKind } from '../kube/objects.ts';
import { type Backoff, backoffDelay, DeadlineExceeded, jitter, sleep, withDeadline } from '../base/time.ts';

/** `before` is absent for a new object, and `after` for a deleted one. */
export type ChangeHandler<T> = (before: T | undefined, after: T | undefined) => void;

export interface InformerOptions<T> extends Selection {
  /** Told of every failure. The informer retries by itself. */
  onError: (error: unknown) => void;
  /** Keeps only what the program needs of each object. */
  trim?: (object: T) => T;
  /** How long the server holds each watch. One that outlasts this by `graceMs` has gone silent. */
  watchSeconds?: number;
  graceMs?: number;
  backoff?: Backoff;
}

const RECONNECT: Backoff = { minMs: 250, maxMs: 10_000 };
/** A watch that fails after this long had been working, so the backoff starts anew. */
const STEADY_MS = 10_000;
/** A server that starts turns watches away for a moment, which is worth no report. */
const QUIET_REFUSALS = 10;

/** A cache of one kind that follows the API server through restarts, expired versions and silence. */
export class Informer<T extends KubeObject> {
  readonly #client: KubeClient;
  readonly #kind: ResourceKind;
  readonly #options: InformerOptions<T>;
  readonly #objects = new Map<string, T>();
  readonly #handlers: ChangeHandler<T>[] = [];
  readonly #synced = Promise.withResolvers<undefined>();
  readonly #failed = Promise.withResolvers<undefined>();
  /** Where the next watch starts. Undefined means that a list is due. */
  #resourceVersion: string | undefined;
  #isKindMissing = false;

  constructor(client: KubeClient, kind: ResourceKind, options: InformerOptions<T>) {
    this.#client = client;
    this.#kind = kind;
    this.#options = options;
  }

  /** Resolves after the first list. A kind that is not installed counts as empty until it is. */
  get synced(): Promise<void> {
    return this.#synced.promise;
  }

  /** Resolves after the first list, even one that fails. */
  get tried(): Promise<void> {
    return Promise.race([this.#synced.promise, this.#failed.promise]);
  }

  /** Whether the last list found that the kind is not installed. */
  get isKindMissing(): boolean {
    return this.#isKindMissing;
  }

  get(name: ObjectName): T | undefined {
    return this.#objects.get(objectKey(name));
  }

  values(): MapIterator<T> {
    return this.#objects.values();
  }

  onChange(handler: ChangeHandler<T>): void {
    this.#handlers.push(handler);
  }

  /** Follows the kind until the signal aborts. It never rejects. */
  async run(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted;) {
      let watchStarted = Infinity;
      let askedWait = 0;
      try {
        this.#resourceVersion ??= await this.#list(signal);
        watchStarted = Date.now();
        await this.#watch(this.#resourceVersion, signal);
        // A watch that ends at once, even cleanly, must not turn into a flood of requests.
        failures = Date.now() - watchStarted >= 1000 ? 0 : failures + 1;
      } catch (error) {
        failures = Date.now() - watchStarted >= STEADY_MS ? 1 : failures + 1;
        if (error instanceof KubeError) askedWait = error.retryAfterMs ?? 0;
        const isWatchRefused = hasStatus(error, 429) && this.#resourceVersion !== undefined;
        if (!isWatchRefused || failures > QUIET_REFUSALS) this.#recover(error, signal);
      }
      if (failures === 0) continue;
      const delay = jitter(backoffDelay(this.#options.backoff ?? RECONNECT, failures - 1), 0.2);
      await sleep(Math.max(delay, askedWait), signal).catch(() => undefined);
    }
  }

  #recover(error: unknown, signal: AbortSignal): void {
    if (signal.aborted) return;
    this.#failed.resolve(undefined);
    // After an outage the server may have been restored from a backup, so only a list can be trusted.
    if (!(error instanceof DeadlineExceeded) && !hasStatus(error, 429)) this.#resourceVersion = undefined;
    this.#isKindMissing ||= hasStatus(error, 404);
    if (hasStatus(error, 404)) this.#replace([]);
    else if (!hasStatus(error, 410)) this.#options.onError(error);
  }

  async #list(signal: AbortSignal): Promise<string> {
    const { items, resourceVersion } = await this.#client.list<T>(
      this.#kind,
      this.#options,
      signal,
      (object) => this.#trim(object),
    );
    this.#isKindMissing = false;
    this.#replace(items);
    return resourceVersion;
  }

  #watch(resourceVersion: string, signal: AbortSignal): Promise<void> {
    const { watchSeconds: timeoutSeconds = 60, graceMs = 5000 } = this.#options;
    return withDeadline(timeoutSeconds * 1000 + graceMs, signal, async (bounded) => {
      const from = { resourceVersion, timeoutSeconds };
      for await (const { type, object } of this.#client.watch<T>(this.#kind, this.#options, from, bounded)) {
        this.#resourceVersion = object.metadata.resourceVersion;
        if (type === 'BOOKMARK') continue;
        this.#store(objectKey(object.metadata), type === 'DELETED' ? undefined : this.#trim(object));
      }
    });
  }

  #replace(objects: T[]): void {
    const listed = new Map(objects.map((object) => [objectKey(object.metadata), object]));
    for (const key of this.#objects.keys()) if (!listed.has(key)) this.#store(key, undefined);
    for (const [key, object] of listed) {
      const cached = this.#objects.get(key)?.metadata;
      const { uid, resourceVersion } = object.metadata;
      if (cached?.resourceVersion !== resourceVersion || cached?.uid !== uid) this.#store(key, object);
    }
    this.#synced.resolve(undefined);
  }

  #store(key: string, after: T | undefined): void {
    const before = this.#objects.get(key);
    if (after === undefined) this.#objects.delete(key);
    else this.#objects.set(key, after);

    for (const handler of this.#handlers) {
      try {
        handler(before, after);
      } catch (error) {
        this.#options.onError(error);
      }
    }
  }

  #trim(object: T): T {
    Reflect.deleteProperty(object.metadata, 'managedFields');
    return this.#options.trim?.(object) ?? object;
  }
}
