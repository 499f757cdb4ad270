import { setTimeout } from 'node:timers/promises';
import { errorMessage } from '../../pkg/base/thrown.ts';

const PATIENCE_MS = 90_000;

/** Repeats `check` until it stops throwing. If it never does, its last error is the one that is thrown. */
export async function eventually<T>(check: () => T | Promise<T>, everyMs = 50): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; ;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline)
        throw new Error(`after ${PATIENCE_MS / 1000} s: ${errorMessage(error)}`, { cause: error });
    }
    await setTimeout(everyMs);
  }
}
