import { setTimeout as sleep } from 'node:timers/promises';

// Only ends a wait that hangs, so it is generous enough for a loaded machine.
const patienceMs = 120_000;

/** Repeats `attempt` until it stops throwing. An error from `stillPossible` ends the wait at once. */
export async function poll(what: string, attempt: () => unknown, stillPossible?: () => void): Promise<void> {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    stillPossible?.();
    try {
      await attempt();
      return;
    } catch (error) {
      if (performance.now() > deadline) {
        throw new Error(`gave up waiting for ${what}: ${(error as Error).message}`, { cause: error });
      }
    }
    await sleep(50);
  }
}
