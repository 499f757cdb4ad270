import { ConditionType } from '../../api/reasons.ts';
import { DEFAULT_TIMEOUT } from '../../api/release.ts';
import { UNCERTAIN } from '../../pkg/deploy/inventory/inventory.ts';
import type { UnhealthyWorkload } from '../../pkg/deploy/verify/verify.ts';
import { findCondition } from '../../pkg/runtime/conditions.ts';
import { parseDuration } from '../../pkg/base/duration.ts';
import { failed } from '../../pkg/base/failure.ts';
import { hasNewInput } from './status/report.ts';
import { allFailures, type FileOutcome, healthySince, type Outcome, writeCount } from './outcome.ts';
import type { Run } from './run.ts';

const MESSAGES_IN_CONDITION = 5;

/** It does not wait for a rollout, so one in progress holds no worker and a new commit can overtake it. */
export function judgeHealth(run: Run, unhealthy: UnhealthyWorkload[]): void {
  if (unhealthy.length > 0) judgeTroubles(run, unhealthy);
  else if (!hasYetToDeploy(run)) judgeSteadiness(run);
}

/** A release that has been kept from its first deployment has no unhealthy workload, but it is not healthy either. */
function hasYetToDeploy({ release, outcome }: Run): boolean {
  return (
    allFailures(outcome).length > 0 &&
    findCondition(release.status?.conditions, ConditionType.Healthy) === undefined &&
    outcome.journal.entries().every(({ fingerprint = UNCERTAIN }) => fingerprint === UNCERTAIN)
  );
}

/** All is healthy now. With `healthyFor`, that counts only when it has been so for that long since the last write. */
function judgeSteadiness({ release, outcome }: Run): void {
  const { healthyFor = '0s' } = release.spec;
  const wanted = parseDuration(healthyFor);
  const since = wanted > 0 ? (healthySince(outcome) ?? new Date().toISOString()) : undefined;
  const left = since === undefined ? 0 : Date.parse(since) + wanted - Date.now();
  outcome.steady = since === undefined ? undefined : { since, writes: writeCount(outcome) };
  outcome.health =
    left > 0
      ? { status: 'Unknown', message: `the workloads to stay healthy for ${healthyFor}`, recheckMs: left }
      : { status: 'True', message: '' };
}

function judgeTroubles({ release, outcome }: Run, unhealthy: UnhealthyWorkload[]): void {
  outcome.steady = undefined;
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
  for (const workload of fatal) {
    const failure = failed('HealthCheckFailed', workload.message);
    const affected = filesOf(workload, outcome);
    for (const failures of affected.length > 0 ? affected.map((file) => file.failures) : [outcome.failures])
      failures.push(failure);
  }
  const messages = (fatal.length > 0 ? fatal : unhealthy)
    .slice(0, MESSAGES_IN_CONDITION)
    .map(({ message }) => message);
  const recoveries = unhealthy.flatMap(({ recoversInMs }) => recoversInMs ?? []);
  const isRecovering = recoveries.length === unhealthy.length;
  outcome.health = {
    status: fatal.length > 0 ? 'False' : 'Unknown',
    message: messages.join('\n'),
    isRecovering,
    recheckMs: isRecovering ? Math.max(...recoveries) : undefined,
  };
}

/** A resource that its file no longer declares may have moved to any file that has stalled. */
function filesOf({ id, files }: UnhealthyWorkload, { files: all = [], journal }: Outcome): FileOutcome[] {
  const known = all.filter(({ path }) => files.includes(path));
  const stalled = all.filter(({ failures }) => failures.some(({ kind }) => kind === 'stalled'));
  const mayHaveMoved =
    journal.isUnplaced(id) && stalled.length > 0 && !known.some((file) => stalled.includes(file));
  return mayHaveMoved ? stalled : known;
}
