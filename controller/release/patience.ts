import { type RadiusRelease, readyCondition } from '../../api/release.ts';
import type { Failure } from '../../pkg/base/failure.ts';
import { objectKey, type ObjectName } from '../../pkg/kube/objects.ts';

/** A release that has no conditions has none to lose, and whoever made it wants to hear what it waits for. */
const FIRST_WORD_MS = 5000;

/** Times the brief waits of each release. After a restart they begin again, which only delays their report. */
export class Patience {
  readonly #since = new Map<string, Map<string, number>>();

  /** For how many more milliseconds a failure goes unreported. The first call for it starts its clock. */
  leftFor(release: RadiusRelease, { kind, reason, patienceMs }: Failure): number {
    const ready = readyCondition(release);
    // A wait that is on show already is kept up to date.
    if (patienceMs === undefined || (kind === 'waiting' && ready?.reason === reason)) return 0;

    const key = objectKey(release.metadata);
    const clocks = this.#since.get(key) ?? new Map<string, number>();
    const wait = `${reason} ${patienceMs}`;
    const since = clocks.get(wait) ?? Date.now();
    this.#since.set(key, clocks.set(wait, since));
    const most = kind === 'waiting' && ready === undefined ? FIRST_WORD_MS : Infinity;
    return Math.max(since + Math.min(patienceMs, most) - Date.now(), 0);
  }

  /** Call it once for each run. It gives how long all the run's failures go unreported, and 0 if it has none. */
  leftAfterRun(release: RadiusRelease, failures: Failure[]): number {
    if (failures.every(({ patienceMs }) => patienceMs === undefined)) {
      this.forget(release.metadata);
      return 0;
    }
    return Math.min(...failures.map((failure) => this.leftFor(release, failure)));
  }

  forget(name: ObjectName): void {
    this.#since.delete(objectKey(name));
  }
}
