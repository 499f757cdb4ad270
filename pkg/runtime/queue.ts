import { FairSet } from './fair-set.ts';
import { type Backoff, backoffDelay, timerDelay } from '../base/time.ts';

/** What should happen to a key after a run. */
export type NextRun =
  | { kind: 'none' }
  | { kind: 'after'; ms: number }
  /** Grows with each such result in a row, up to `maxMs` if that is lower than the queue's own. */
  | { kind: 'backoff'; maxMs?: number };

/** While `hasBacklog` holds, another run would only lengthen the wait, so the worker is kept. */
export type StartWaiting = (hasBacklog?: () => boolean) => void;

export interface QueueOptions {
  /** The workers of each lane. */
  concurrency: number;
  backoff: Backoff;
  /**
   * The signal aborts when a shutdown runs out of patience, or the key is cancelled. After `startWaiting`
   * the run mostly waits for others, and if that takes long its worker goes to the next key.
   */
  run: (key: string, signal: AbortSignal, startWaiting: StartWaiting) => Promise<NextRun>;
  /** Told when a run throws. The key then backs off. */
  onError: (key: string, error: unknown) => void;
  /** Keys wait only for keys of their own lane. By default there is one. */
  laneOf?: (key: string) => string;
}

/** How long a run may wait while it holds a worker. */
const PATIENCE_MS = 2000;
/** How long routine work holds back for a change, which is then served by an idle machine. */
const RIGHT_OF_WAY_MS = 1000;

interface Lane {
  name: string;
  /** Keys that changed. They go before keys that are merely due. */
  changed: FairSet;
  due: FairSet;
  /** The runs that hold a worker. */
  workers: Map<string, { isRoutine: boolean; hasRightOfWay: boolean }>;
  lastRoutineStart: number;
}

/** Runs keys, each at most once at a time. A key added during its run runs again afterwards. */
export class WorkQueue {
  readonly #options: QueueOptions;
  readonly #lanes = new Map<string, Lane>();
  readonly #waitingIn = new Map<string, Lane>();
  readonly #running = new Map<string, { done: Promise<void>; abort: AbortController }>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #failures = new Map<string, number>();
  #state: 'new' | 'started' | 'stopped' = 'new';

  constructor(options: QueueOptions) {
    this.#options = options;
  }

  get depth(): number {
    return this.#waitingIn.size;
  }

  /** The workers in use. */
  get active(): number {
    return this.#lanes.values().reduce((sum, { workers }) => sum + workers.size, 0);
  }

  /** Runs the key as soon as possible. Its input changed, so its back-off starts again. Keys of one `cause` share a turn. */
  add(key: string, cause = key): void {
    this.#failures.delete(key);
    const lane = this.#enter(key);
    lane.due.delete(key);
    lane.changed.add(key, cause);
    this.#dispatch(lane);
  }

  /** Runs the key when no change is waiting. */
  addRoutine(key: string): void {
    const lane = this.#enter(key);
    if (!lane.changed.has(key)) lane.due.add(key);
    this.#dispatch(lane);
  }

  /** Aborts the key's run, if it has one. */
  cancel(key: string, reason: Error): void {
    this.#running.get(key)?.abort.abort(reason);
  }

  start(): void {
    if (this.#state === 'new') this.#state = 'started';
    for (const lane of this.#lanes.values()) this.#dispatch(lane);
  }

  /** Starts nothing more, lets runs finish for `graceMs`, then aborts them and waits for them. */
  async stop(graceMs: number): Promise<void> {
    this.#state = 'stopped';
    for (const timer of this.#timers.values()) clearTimeout(timer);
    const patience = setTimeout(() => {
      for (const key of this.#running.keys()) this.cancel(key, new Error('shutting down'));
    }, timerDelay(graceMs));
    await Promise.all(this.#running.values().map(({ done }) => done));
    clearTimeout(patience);
  }

  #enter(key: string): Lane {
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    const name = this.#waitingIn.get(key)?.name ?? this.#options.laneOf?.(key) ?? '';
    const lane = this.#lanes.get(name) ?? {
      name,
      changed: new FairSet(),
      due: new FairSet(),
      workers: new Map(),
      lastRoutineStart: -Infinity,
    };
    this.#lanes.set(name, lane);
    this.#waitingIn.set(key, lane);
    return lane;
  }

  #dispatch(lane: Lane): void {
    for (const waiting of [lane.changed, lane.due]) {
      const isRoutine = waiting === lane.due;
      while (this.#state === 'started' && this.#hasRoom(lane, isRoutine)) {
        const key = waiting.take((each) => !this.#running.has(each));
        if (key === undefined) break;
        this.#waitingIn.delete(key);
        lane.workers.set(key, { isRoutine, hasRightOfWay: !isRoutine });
        if (isRoutine) lane.lastRoutineStart = Date.now();
        const abort = new AbortController();
        // Deferred, so that the key counts as running before its run can add anything.
        this.#running.set(key, {
          abort,
          done: Promise.resolve().then(() => this.#run(key, lane, abort.signal)),
        });
      }
    }
    const isIdle = lane.changed.size + lane.due.size + lane.workers.size === 0;
    if (isIdle && this.#lanes.get(lane.name) === lane) this.#lanes.delete(lane.name);
  }

  #hasRoom({ workers, lastRoutineStart }: Lane, isRoutine: boolean): boolean {
    const { concurrency } = this.#options;
    if (workers.size >= concurrency) return false;
    if (!isRoutine) return true;
    const runs = [...workers.values()];
    // One worker is kept for changes, and a stream of them slows routine work but never stops it.
    const isHeldBack =
      runs.some((run) => run.hasRightOfWay) && Date.now() - lastRoutineStart < RIGHT_OF_WAY_MS;
    return !isHeldBack && runs.filter((run) => run.isRoutine).length < Math.max(concurrency - 1, 1);
  }

  async #run(key: string, lane: Lane, signal: AbortSignal): Promise<void> {
    using timers = new DisposableStack();
    const after = (ms: number, action: () => void): void => {
      const fire = (): void => {
        action();
        this.#dispatch(lane);
      };
      timers.adopt(setTimeout(fire, ms), clearTimeout);
    };
    after(RIGHT_OF_WAY_MS, () => Object.assign(lane.workers.get(key) ?? {}, { hasRightOfWay: false }));

    const startWaiting: StartWaiting = (hasBacklog) =>
      after(PATIENCE_MS, () => (hasBacklog?.() ? startWaiting(hasBacklog) : lane.workers.delete(key)));

    let next: NextRun = { kind: 'backoff' };
    try {
      next = await this.#options.run(key, signal, startWaiting);
    } catch (error) {
      this.#options.onError(key, error);
    }
    this.#running.delete(key);
    lane.workers.delete(key);
    const again = this.#waitingIn.get(key);
    if (this.#state === 'started' && again === undefined) this.#schedule(key, next);
    for (const each of new Set([lane, again ?? lane])) this.#dispatch(each);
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
    this.#timers.set(
      key,
      setTimeout(() => this.addRoutine(key), timerDelay(delay)),
    );
  }
}
