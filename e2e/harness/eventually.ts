import { setTimeout } from 'node:timers/promises';
import { errorMessage } from '../../pkg/base/thrown.ts';

const PATIENCE_MS = 90_000;
const LONGEST_PAUSE_MS = 1000;

/** Repeats `check` until it stops throwing. If it never does, its last error is the one that is thrown. */
export async function eventually<T>(
  check: () => T | Promise<T>,
  everyMs = 50,
  patienceMs = PATIENCE_MS,
): Promise<T> {
  for (const deadline = Date.now() + patienceMs; ;) {
    const began = performance.now();
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline)
        throw new Error(`after ${patienceMs / 1000} s: ${errorMessage(error)}`, { cause: error });
    }
    // A check that runs a program must not take the CPU from what it is waiting for.
    await setTimeout(Math.max(everyMs, Math.min(2 * (performance.now() - began), LONGEST_PAUSE_MS)));
  }
}
