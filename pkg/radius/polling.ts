import { digString, type JsonObject } from '../json/json.ts';
import { sleep } from '../runtime/time.ts';

const FASTEST_MS = 20;
const SLOWEST_MS = 5000;
/** Radius takes up an operation after 100 ms on average, so an earlier poll only competes with it. */
const FIRST_MS = 100;
/** An operation older than this is polled so rarely that it is no burden. */
const YOUNG_MS = 10_000;

/** An eighth of the time waited so far: a quick operation is seen at once, and a slow one costs little. */
export function pollDelay(elapsedMs: number): number {
  return Math.min(Math.max(elapsedMs / 8, FASTEST_MS, FIRST_MS - elapsedMs), SLOWEST_MS);
}

/** Asks until `check` gives a value. */
export async function poll<T>(
  check: () => Promise<T | undefined>,
  signal: AbortSignal,
  leastMs = (): number => 0,
): Promise<T> {
  for (const started = Date.now(); ;) {
    await sleep(Math.max(pollDelay(Date.now() - started), leastMs()), signal);
    const result = await check();
    if (result !== undefined) return result;
  }
}

/** Polls many operations together no more often than a single one, or the polls would crowd out the work. */
export class Poller {
  readonly #waits = new Set<{ since: number }>();

  async poll<T>(check: () => Promise<T | undefined>, signal: AbortSignal): Promise<T> {
    const wait = { since: Date.now() };
    this.#waits.add(wait);
    try {
      return await poll(check, signal, () => Math.min(this.#young() * FASTEST_MS, SLOWEST_MS));
    } finally {
      this.#waits.delete(wait);
    }
  }

  #young(): number {
    return [...this.#waits].filter(({ since }) => Date.now() - since < YOUNG_MS).length;
  }
}

/** A resource without a state is one that Radius writes synchronously. */
export function isFinalState(state: string | undefined): boolean {
  return state === undefined || /^(Succeeded|Failed|Canceled)$/i.test(state);
}

export function provisioningState(record: JsonObject | undefined): string | undefined {
  return digString(record, 'properties', 'provisioningState');
}
