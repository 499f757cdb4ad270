import { unlessAborted } from './time.ts';

/** Runs the work for one key in the order in which it was asked for. */
export class Turns {
  /** When the last work for each key will have ended. A key without work is dropped. */
  readonly #ends = new Map<string, Promise<void>>();

  /** An abort ends the wait at once. Work that has begun keeps its turn until it ends, so it must heed the signal too. */
  take<T>(key: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const result = Promise.resolve(this.#ends.get(key)).then(() => {
      signal.throwIfAborted();
      return work();
    });
    const dropIfLast = (): void => {
      if (this.#ends.get(key) === end) this.#ends.delete(key);
    };
    const end = result.then(dropIfLast, dropIfLast);
    this.#ends.set(key, end);
    return unlessAborted(result, signal);
  }
}
