import { type Backoff, backoffDelay, timerDelay } from './time.ts';

/** What should happen to a key after a run. */
export type NextRun =
  | { kind: 'none' }
  | { kind: 'after'; ms: number }
  /** Grows with each such result in a row, up to `maxMs` if that is lower than the queue's own. */
  | { kind: 'backoff'; maxMs?: number };

export interface QueueOptions {
  concurrency: number;
  backoff: Backoff;
  /** The signal aborts when a shutdown runs out of patience. */
  run: (key: string, signal: AbortSignal) => Promise<NextRun>;
  /** Told when a run throws. The key then backs off. */
  onError: (key: string, error: unknown) => void;
}

/** Runs keys, each at most once at a time. A key added during its run runs again afterwards. */
export class WorkQueue {
  readonly #options: QueueOptions;
  /** Keys that changed. They go before keys whose timer fired. */
  readonly #changed = new Set<string>();
  readonly #due = new Set<string>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #failures = new Map<string, number>();
  readonly #abort = new AbortController();
  #state: 'new' | 'started' | 'stopped' = 'new';

  constructor(options: QueueOptions) {
    this.#options = options;
  }

  get depth(): number {
    return this.#changed.size + this.#due.size;
  }

  get active(): number {
    return this.#running.size;
  }

  /** Runs the key as soon as possible. Its input changed, so its back-off starts again. */
  add(key: string): void {
    this.#failures.delete(key);
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    this.#due.delete(key);
    this.#changed.add(key);
    this.#dispatch();
  }

  start(): void {
    if (this.#state === 'new') this.#state = 'started';
    this.#dispatch();
  }

  /** Starts nothing more, lets runs finish for `graceMs`, then aborts them and waits for them. */
  async stop(graceMs: number): Promise<void> {
    this.#state = 'stopped';
    for (const timer of this.#timers.values()) clearTimeout(timer);
    const patience = setTimeout(() => this.#abort.abort(new Error('shutting down')), timerDelay(graceMs));
    await Promise.all(this.#running.values());
    clearTimeout(patience);
  }

  #dispatch(): void {
    for (const waiting of [this.#changed, this.#due]) {
      for (const key of waiting) {
        if (this.#state !== 'started' || this.#running.size >= this.#options.concurrency) return;
        if (this.#running.has(key)) continue;
        waiting.delete(key);
        // Deferred, so that the key counts as running before its run can add anything.
        this.#running.set(
          key,
          Promise.resolve().then(() => this.#run(key)),
        );
      }
    }
  }

  async #run(key: string): Promise<void> {
    let next: NextRun = { kind: 'backoff' };
    try {
      next = await this.#options.run(key, this.#abort.signal);
    } catch (error) {
      this.#options.onError(key, error);
    }
    this.#running.delete(key);
    if (this.#state === 'started' && !this.#changed.has(key)) this.#schedule(key, next);
    this.#dispatch();
  }

  #schedule(key: string, next: NextRun): void {
    const failures = this.#failures.get(key) ?? 0;
    if (next.kind === 'backoff') this.#failures.set(key, failures + 1);
    else this.#failures.delete(key);
    if (next.kind === 'none') return;

    const delay =
      next.kind === 'after'
        ? next.ms
        : Math.min(backoffDelay(this.#options.backoff, failures), next.maxMs ?? Infinity);
    const fire = (): void => {
      this.#timers.delete(key);
      this.#due.add(key);
      this.#dispatch();
    };
    this.#timers.set(key, setTimeout(fire, timerDelay(delay)));
  }
}
