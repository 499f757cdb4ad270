import { digString, type JsonObject } from '../json/json.ts';
import { sleep } from '../runtime/time.ts';

const FASTEST_MS = 20;
const SLOWEST_MS = 5000;

/** An eighth of the time waited so far: a quick operation is seen at once, and a slow one costs little. */
export function pollDelay(elapsedMs: number): number {
  return Math.min(Math.max(elapsedMs / 8, FASTEST_MS), SLOWEST_MS);
}

/** Asks until `check` gives a value. */
export async function poll<T>(check: () => Promise<T | undefined>, signal: AbortSignal): Promise<T> {
  for (const started = Date.now(); ;) {
    await sleep(pollDelay(Date.now() - started), signal);
    const result = await check();
    if (result !== undefined) return result;
  }
}

/** A resource without a state is one that Radius writes synchronously. */
export function isFinalState(state: string | undefined): boolean {
  return state === undefined || /^(Succeeded|Failed|Canceled)$/i.test(state);
}

export function provisioningState(record: JsonObject | undefined): string | undefined {
  return digString(record, 'properties', 'provisioningState');
}
