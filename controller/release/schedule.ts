import { FAILURE_REASONS } from '../../api/reasons.ts';
import type { ReleaseSpec } from '../../api/release-spec.ts';
import { parseDuration } from '../../pkg/base/duration.ts';
import type { Failure } from '../../pkg/base/failure.ts';
import type { NextRun } from '../../pkg/runtime/queue.ts';
import { jitter } from '../../pkg/base/time.ts';
import type { Options } from '../manager/options.ts';
import type { Outcome } from './outcome.ts';

const ROLLOUT_CHECK_MS = 5000;
const BRIEF_WAIT_CHECK_MS = 5000;

type Timing = Pick<Options, 'requeueDependency' | 'intervalJitterPercentage'>;

/** During a wait that is not reported for `patienceMs` more. */
export function nextLook(patienceMs: number): NextRun {
  return { kind: 'backoff', maxMs: Math.min(patienceMs, BRIEF_WAIT_CHECK_MS) };
}

/** A stalled file does not stop the clock: the release's other files still need their checks. */
export function nextRun(
  { spec }: { spec: Pick<ReleaseSpec, 'interval' | 'retryInterval'> },
  failures: Failure[],
  timing: Timing,
  { isRollingOut, isUnsettled }: { isRollingOut?: boolean; isUnsettled?: boolean } = {},
): NextRun {
  const interval = parseDuration(spec.interval);
  // Someone may keep changing the resource, and each run would write it again.
  if (isUnsettled) return { kind: 'backoff', maxMs: interval };
  // A pod that cannot start changes nothing that the workload's watch would see.
  if (isRollingOut) return { kind: 'backoff', maxMs: ROLLOUT_CHECK_MS };
  const retried = failures.filter(({ reason }) => FAILURE_REASONS[reason].retry !== 'at the interval');
  if (retried.length === 0)
    return { kind: 'after', ms: jitter(interval, timing.intervalJitterPercentage / 100) };

  const isWait = retried.every(
    ({ kind, reason }) => kind === 'waiting' || FAILURE_REASONS[reason].retry === 'often',
  );
  const retryInterval = spec.retryInterval === undefined ? undefined : parseDuration(spec.retryInterval);
  if (isWait)
    return { kind: 'backoff', maxMs: Math.min(timing.requeueDependency, retryInterval ?? interval) };
  return retryInterval === undefined
    ? { kind: 'backoff', maxMs: interval }
    : { kind: 'after', ms: retryInterval };
}

/** Brings the next run forward to when time alone changes the verdict: workloads have stayed up, or a freeze ends. */
export function withRecheck(next: NextRun, { health, freeze }: Outcome): NextRun {
  const thaw = freeze?.overridden ? undefined : freeze?.until;
  const ms = Math.min(
    health?.recheckMs ?? Infinity,
    thaw === undefined ? Infinity : Math.max(Date.parse(thaw) - Date.now(), 0),
  );
  if (ms === Infinity || next.kind === 'none') return next;
  return next.kind === 'after'
    ? { kind: 'after', ms: Math.min(next.ms, ms) }
    : { kind: 'backoff', maxMs: Math.min(next.maxMs ?? ms, ms) };
}
