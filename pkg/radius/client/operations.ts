import { LRUCache } from 'lru-cache';
import { sleep } from '../../base/time.ts';
import type { Cue } from '../api.ts';
import { FASTEST_MS, FIRST_MS, isFinalState, pollDelay } from '../polling.ts';
import type { Progress, ProgressCheck } from './progress.ts';

/** An operation older than this is polled so rarely that it is no burden. */
const YOUNG_MS = 10_000;
/** One that usually takes longer than this may still fail, or find nothing to do, at once. */
const LATEST_FIRST_MS = 300;
/** The cue may never come, as when a write leaves the workload as it is. */
const FIRST_BEFORE_CUE_MS = 500;
/** A few operations wait for a moment even in an idle Radius, which takes up one at a time. */
const QUEUED_OPERATIONS = 5;
const STANDSTILL_MS = 10_000;

interface Operation {
  since: number;
  isQueued: boolean;
}

/** The operations that one Radius has in flight for us. */
export class Operations {
  readonly #inFlight = new Set<Operation>();
  /** When the first poll is worth making, for each kind of operation. */
  readonly #firstPolls = new LRUCache<string, number>({ max: 1000 });
  #lastEnd = -Infinity;

  /** Tells a Radius that is working through a queue from one that is only slow, or stuck behind slow recipes. */
  get hasMovingQueue(): boolean {
    const queued = [...this.#inFlight].filter(({ isQueued }) => isQueued);
    return queued.length >= QUEUED_OPERATIONS && Date.now() - this.#lastEnd < STANDSTILL_MS;
  }

  /** Asks until the status is final. Many operations together are polled no more often than a single one. */
  async follow(kind: string, check: ProgressCheck, signal: AbortSignal, cue?: Cue): Promise<Progress> {
    const operation = { since: Date.now(), isQueued: true };
    const firstMs = this.#firstPolls.get(kind) ?? FIRST_MS;
    let schedule = { since: operation.since, firstMs: cue ? FIRST_BEFORE_CUE_MS : firstMs };
    let awaited = cue?.then(() => 'cue' as const);
    this.#inFlight.add(operation);
    try {
      for (;;) {
        const young = [...this.#inFlight].filter(isYoung).length;
        const pause = sleep(
          pollDelay(Date.now() - schedule.since, schedule.firstMs, young * FASTEST_MS),
          signal,
        );
        if ((await Promise.race([pause, awaited ?? pause])) === 'cue') {
          [schedule, awaited] = [{ since: Date.now(), firstMs: FASTEST_MS }, undefined];
          continue;
        }
        const askedAfterMs = Date.now() - operation.since;
        const progress = await check(isYoung(operation));
        operation.isQueued = /^Accepted$/i.test(progress.status);
        if (!isFinalState(progress.status)) continue;
        this.#firstPolls.set(kind, nextFirstPoll(firstMs, askedAfterMs));
        return progress;
      }
    } finally {
      this.#inFlight.delete(operation);
      this.#lastEnd = Date.now();
    }
  }
}

function isYoung({ since }: Operation): boolean {
  return Date.now() - since < YOUNG_MS;
}

/** It settles just before the quickest of the recent operations: a poll that is too early takes CPU from the work. */
function nextFirstPoll(firstMs: number, tookMs: number): number {
  return Math.max(FIRST_MS, Math.min(tookMs * 0.85, firstMs * 1.25, LATEST_FIRST_MS));
}
