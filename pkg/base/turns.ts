import pLimit, { type LimitFunction } from 'p-limit';
import { memo } from './memo.ts';
import { unlessAborted } from './time.ts';

/** Runs the work for one key in the order in which it was asked for. Keys are never dropped, so they must be few. */
export class Turns {
  readonly #queues = new Map<string, LimitFunction>();

  /** An abort ends the wait at once. Work that has begun keeps its turn until it ends, so it must heed the signal too. */
  take<T>(key: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const queue = memo(this.#queues, key, () => pLimit(1));
    const result = queue(() => {
      signal.throwIfAborted();
      return work();
    });
    return unlessAborted(result, signal);
  }
}
