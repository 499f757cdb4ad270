import { digString, type JsonObject } from '../base/json/json.ts';
import { sleep } from '../base/time.ts';

export const FASTEST_MS = 20;
const SLOWEST_MS = 5000;
/** Radius takes up an operation after 100 ms on average, so an earlier poll only competes with it. */
export const FIRST_MS = 100;

/** An eighth of the time since the first poll: a quick operation is seen at once, and a slow one costs little. */
export function pollDelay(elapsedMs: number, firstMs = FIRST_MS, leastMs = FASTEST_MS): number {
  return Math.min(Math.max((elapsedMs - firstMs) / 8, firstMs - elapsedMs, leastMs, FASTEST_MS), SLOWEST_MS);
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
  return state === undefined || /^Succeeded$/i.test(state) || isFailedState(state);
}

export function isFailedState(state: string | undefined): boolean {
  return /^(Failed|Canceled)$/i.test(state ?? '');
}

export function provisioningState(record: JsonObject | undefined): string | undefined {
  return digString(record, 'properties', 'provisioningState');
}

/** Whether its last operation is under way, or has failed. */
export function isUnfinished(record: JsonObject | undefined): boolean {
  const state = provisioningState(record);
  return isFailedState(state) || !isFinalState(state);
}
