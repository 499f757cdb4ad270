import { ConditionType } from '../../api/reasons.ts';
import { DEFAULT_TIMEOUT } from '../../api/release.ts';
import type { UnhealthyWorkload } from '../../pkg/deploy/verify/verify.ts';
import { findCondition } from '../../pkg/runtime/conditions.ts';
import { parseDuration } from '../../pkg/base/duration.ts';
import { failed } from '../../pkg/base/failure.ts';
import { hasNewInput } from './status/report.ts';
import type { Run } from './run.ts';

const MESSAGES_IN_CONDITION = 5;

/** It does not wait for a rollout, so one in progress holds no worker and a new commit can overtake it. */
export function judgeHealth({ release, outcome }: Run, unhealthy: UnhealthyWorkload[]): void {
  const earlier = findCondition(release.status?.conditions, ConditionType.Healthy);
  const timeout = release.spec.timeout ?? DEFAULT_TIMEOUT;
  const isSameRollout =
    outcome.changes.length === 0 && !hasNewInput(release, outcome) && earlier !== undefined;
  const isOverdue =
    isSameRollout &&
    earlier.status === 'Unknown' &&
    Date.now() - Date.parse(earlier.lastTransitionTime) > parseDuration(timeout);
  // A crashing pod looks like a starting one half of the time, so a failure stands until the workload is healthy.
  const hadFailed = isSameRollout && earlier.status === 'False';

  const fatal = unhealthy.filter(({ isHopeless }) => isHopeless || isOverdue || hadFailed);
  for (const { files, message } of fatal) {
    const failure = failed('HealthCheckFailed', message);
    const affected = outcome.files?.filter(({ path }) => files.includes(path)) ?? [];
    for (const failures of affected.length > 0 ? affected.map((file) => file.failures) : [outcome.failures])
      failures.push(failure);
  }
  const messages = (fatal.length > 0 ? fatal : unhealthy)
    .slice(0, MESSAGES_IN_CONDITION)
    .map(({ message }) => message);
  outcome.health = {
    status: fatal.length > 0 ? 'False' : unhealthy.length > 0 ? 'Unknown' : 'True',
    message: messages.join('\n'),
  };
}
