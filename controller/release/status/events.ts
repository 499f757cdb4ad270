import { isDeepStrictEqual } from 'node:util';
import { ConditionType, FAILURE_REASONS, Reason } from '../../../api/reasons.ts';
import { type RadiusRelease, readyCondition } from '../../../api/release.ts';
import type { ReleaseStatus } from '../../../api/release-status.ts';
import type { Change } from '../../../pkg/deploy/inventory/journal.ts';
import { shortId } from '../../../pkg/radius/ids.ts';
import { describeDelegation } from '../../../pkg/render/delegation.ts';
import { findCondition } from '../../../pkg/runtime/conditions.ts';
import type { ObjectEvent } from '../../../pkg/runtime/event-recorder.ts';
import { bySeverity, type Failure } from '../../../pkg/base/failure.ts';
import { listing } from './listing.ts';
import { allFailures, type Outcome } from '../outcome.ts';

export interface ReleaseEvent extends ObjectEvent {
  /** The verdict on a commit. Flux takes every error for one, and keeps a success from chat. */
  verdict?: 'success' | 'failure';
}

/** What a run tells people. A run that finds nothing new says nothing, even if it was asked for. */
export function eventsOf(before: RadiusRelease, outcome: Outcome, status: ReleaseStatus): ReleaseEvent[] {
  const known = new Set(warningsOf(before.status));
  const warnings = [...new Set(warningsOf(status))].filter((warning) => !known.has(warning));
  const warning: ReleaseEvent = { type: 'Warning', reason: Reason.BuildWarning, message: listing(warnings) };
  return [
    ...(warnings.length > 0 ? [warning] : []),
    ...delegationEvents(before.status, status),
    ...driftEvents(before, status),
    ...changeEvents(outcome.changes),
    ...verdictEvents(before, outcome, status),
  ];
}

export function changeEvents(changes: Change[]): ReleaseEvent[] {
  if (changes.length === 0) return [];
  const lines = changes.map(
    ({ id, action, cause }) => `${shortId(id)} ${action}${cause === undefined ? '' : `: ${cause}`}`,
  );
  const type = changes.some(({ isUnwanted }) => isUnwanted) ? 'Warning' : 'Normal';
  return [{ type, reason: Reason.Progressing, message: listing(lines) }];
}

function delegationEvents(
  before: ReleaseStatus | undefined,
  { deployments = [] }: ReleaseStatus,
): ReleaseEvent[] {
  const known = new Set(
    before?.deployments?.flatMap(({ path, engine }) => (engine === 'Radius' ? path : [])),
  );
  const lines = deployments.flatMap(({ path, engineReason }) =>
    engineReason === undefined || known.has(path) ? [] : describeDelegation(path, engineReason),
  );
  return lines.length > 0 ? [{ type: 'Normal', reason: Reason.HandedOff, message: listing(lines) }] : [];
}

function driftEvents(before: RadiusRelease, status: ReleaseStatus): ReleaseEvent[] {
  const [earlier, message] = [before.status, status].map(
    (each) => findCondition(each?.conditions, ConditionType.Drifted)?.message,
  );
  return message === undefined || message === earlier
    ? []
    : [{ type: 'Warning', reason: Reason.DriftDetected, message }];
}

function verdictEvents(before: RadiusRelease, outcome: Outcome, status: ReleaseStatus): ReleaseEvent[] {
  const [previous, ready] = [readyCondition(before), readyCondition({ ...before, status })];
  const [gravest] = bySeverity(allFailures(outcome));
  // An outage is told once, however often it is retried and however its cause changes.
  const isOutage = ready?.reason === 'RadiusUnavailable';
  const facts = [previous, ready].map((each) => [
    each?.reason,
    isOutage ? undefined : each?.message,
    each?.observedGeneration,
  ]);
  const isNews =
    !isDeepStrictEqual(facts[0], facts[1]) || !isDeepStrictEqual(before.status?.sources, status.sources);
  const isFailedAttempt = gravest?.kind === 'failed' && !isOutage;
  if (ready === undefined || ready.status === 'Unknown' || !(isNews || isFailedAttempt)) return [];

  const { reason, message } = ready;
  if (gravest === undefined) {
    const success: ReleaseEvent = { type: 'Normal', reason, message, verdict: 'success' };
    // Chat hears of a success through its changes, and a mended file may bring none.
    const isSilentRecovery = previous?.status === 'False' && outcome.changes.length === 0;
    return isSilentRecovery
      ? [{ type: 'Normal', reason, message: `Recovered from ${previous.reason}` }, success]
      : [success];
  }
  return [failureEvent(gravest, message)];
}

export function failureEvent({ kind, reason }: Failure, message: string): ReleaseEvent {
  const isCalm = kind === 'waiting' && !FAILURE_REASONS[reason].alerts;
  return isCalm
    ? { type: 'Normal', reason, message }
    : { type: 'Warning', reason, message, verdict: 'failure' };
}

function warningsOf(status: ReleaseStatus | undefined): string[] {
  return [
    ...(status?.warnings ?? []),
    ...(status?.deployments ?? []).flatMap(({ warnings = [] }) => warnings),
  ];
}
