import { EventEmitter } from 'node:events';
import { rolloutGap } from './rollout.ts';
import { parseWorkloadKey, type Workload, type WorkloadKey } from './workload.ts';

export interface ExpectedRollout extends Disposable {
  /** It stays pending if the workload does not change. */
  ended: Promise<void>;
}

/** The ends of rollouts, as watches see them. Radius waits for the same, and has no watch of its own to offer. */
export class Rollouts {
  readonly #ends = new EventEmitter().setMaxListeners(0);
  readonly #isWatched: (key: WorkloadKey) => boolean;

  constructor(isWatched: (key: WorkloadKey) => boolean) {
    this.#isWatched = isWatched;
  }

  noteChange(key: WorkloadKey, workload: Workload): void {
    if (rolloutGap(parseWorkloadKey(key).kind.kind, workload) === undefined) this.#ends.emit(key);
  }

  /** Undefined if no watch would see it. */
  expect(key: WorkloadKey): ExpectedRollout | undefined {
    if (!this.#isWatched(key)) return undefined;
    const { promise: ended, resolve } = Promise.withResolvers<undefined>();
    this.#ends.once(key, resolve);
    return { ended, [Symbol.dispose]: () => this.#ends.off(key, resolve) };
  }
}
