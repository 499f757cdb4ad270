import type { ReleaseSpec } from '../../api/release-spec.ts';
import { parseDuration } from '../../pkg/base/duration.ts';
import type { Failure } from '../../pkg/base/failure.ts';
import type { NextRun } from '../../pkg/runtime/queue.ts';
import { jitter } from '../../pkg/base/time.ts';
import type { Options } from '../manager/options.ts';

const ROLLOUT_CHECK_MS = 5000;

type Timing = Pick<Options, 'requeueDependency' | 'intervalJitterPercentage'>;

/** A stalled file does not stop the clock: the release's other files still need their checks. */
export function nextRun(
  { spec }: { spec: Pick<ReleaseSpec, 'interval' | 'retryInterval'> },
  failures: Failure[],
  timing: Timing,
  { isRollingOut, isPartial }: { isRollingOut?: boolean; isPartial?: boolean } = {},
): NextRun {
  // A pod that cannot start changes nothing that the workload's watch would see.
  if (isRollingOut) return { kind: 'backoff', maxMs: ROLLOUT_CHECK_MS };
  const interval = parseDuration(spec.interval);
  // An approval is a change of the spec, so asking again would only repeat the plan.
  // A permission is an input too, but no watch tells of it.
  const retried = failures.filter(({ kind, reason }) =>
    kind === 'stalled' ? reason === 'AccessDenied' : reason !== 'ApprovalRequired',
  );
  if (retried.length === 0)
    return { kind: 'after', ms: isPartial ? 0 : jitter(interval, timing.intervalJitterPercentage / 100) };

  // Asking again whether something has arrived, or is back, is cheap and changes nothing.
  const isWait = retried.every(({ kind, reason }) => kind !== 'failed' || reason === 'RadiusUnavailable');
  const retryInterval = spec.retryInterval === undefined ? undefined : parseDuration(spec.retryInterval);
  if (isWait)
    return { kind: 'backoff', maxMs: Math.min(timing.requeueDependency, retryInterval ?? interval) };
  return retryInterval === undefined
    ? { kind: 'backoff', maxMs: interval }
    : { kind: 'after', ms: retryInterval };
}
