import { unlessAborted } from './time.ts';

/** Lets callers share a costly read. Each gets one that began after it asked, so none sees an older state than its own would. */
export class SharedReads<T> {
  readonly #reads = new Map<string, { last: Promise<T>; hasBegun: boolean }>();

  /** `read` must end by itself, since no one caller may abort it. */
  get(key: string, read: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const known = this.#reads.get(key);
    if (known && !known.hasBegun) return unlessAborted(known.last, signal);

    const begin = async (): Promise<T> => {
      next.hasBegun = true;
      try {
        return await read();
      } finally {
        if (this.#reads.get(key) === next) this.#reads.delete(key);
      }
    };
    const next = { hasBegun: false, last: Promise.resolve(known?.last).then(begin, begin) };
    this.#reads.set(key, next);
    return unlessAborted(next.last, signal);
  }
}
