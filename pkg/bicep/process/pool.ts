import { unlessAborted } from '../../base/time.ts';

export interface Worker {
  stop(): Promise<void>;
}

interface Slot<W> {
  worker: W;
  job?: { owner: string; since: number; done: Promise<unknown> };
}

interface Waiter<W> {
  owner: string;
  start(worker: W): Promise<unknown>;
}

/** Ordinary compiles take milliseconds, so waiting for one is cheaper than a second process. */
export const PATIENCE_MS = 3000;

/**
 * Gives each job a worker to itself, so that a crash has one culprit. The first worker does all the work
 * until a job is slow; the others exist only to get around such a job. An owner holds one at most.
 */
export class Pool<W extends Worker> {
  readonly #slots: Slot<W>[];
  readonly #waiting = new Set<Waiter<W>>();
  #timer: NodeJS.Timeout | undefined;
  #stopping: Promise<unknown> = Promise.resolve();

  constructor(workers: W[]) {
    this.#slots = workers.map((worker) => ({ worker }));
  }

  /** The signal ends the wait. A job that has started runs on, since others may want its result. */
  async run<T>(owner: string, job: (worker: W) => Promise<T>, signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const waiter: Waiter<W> = { owner, start: (worker) => job(worker).then(resolve, reject) };
    this.#waiting.add(waiter);
    this.#dispatch();
    try {
      return await unlessAborted(promise, signal);
    } finally {
      this.#waiting.delete(waiter);
    }
  }

  /** Call it once the signals of all that wait have aborted. */
  async close(): Promise<void> {
    clearTimeout(this.#timer);
    this.#waiting.clear();
    await Promise.all(this.#slots.map(({ job }) => job?.done ?? Promise.resolve()));
    await Promise.all([this.#stopping, ...this.#slots.map(({ worker }) => worker.stop())]);
  }

  #dispatch(): void {
    clearTimeout(this.#timer);
    for (const slot of this.#slots) {
      const next = this.#waiting
        .values()
        .find(({ owner }) => !this.#slots.some(({ job }) => job?.owner === owner));
      if (next === undefined) return;
      const { since } = slot.job ?? this.#start(slot, next);
      const patience = since + PATIENCE_MS - Date.now();
      if (patience > 0) {
        this.#timer = setTimeout(() => this.#dispatch(), patience).unref();
        return;
      }
    }
  }

  #start(slot: Slot<W>, waiter: Waiter<W>): { since: number } {
    this.#waiting.delete(waiter);
    const done = waiter.start(slot.worker).then(() => {
      slot.job = undefined;
      this.#dispatch();
      this.#stopSpares();
    });
    slot.job = { owner: waiter.owner, since: Date.now(), done };
    return slot.job;
  }

  #stopSpares(): void {
    const [first, ...spares] = this.#slots;
    if (first?.job) return;
    const stops = spares.filter(({ job }) => !job).map(({ worker }) => worker.stop());
    this.#stopping = Promise.allSettled([this.#stopping, ...stops]).then(() => undefined);
  }
}
