import { unlessAborted } from './time.ts';

/** Runs the work for one key in the order in which it was asked for, one at a time. */
export class Turns {
  readonly #last = new Map<string, Promise<unknown>>();

  take<T>(key: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const before = this.#last.get(key) ?? Promise.resolve();
    const result = unlessAborted(before, signal).then(work);
    const done: Promise<unknown> = Promise.allSettled([before, result]).then(
      () => this.#last.get(key) === done && this.#last.delete(key),
    );
    this.#last.set(key, done);
    return result;
  }
}
