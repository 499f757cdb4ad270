import { isDeepStrictEqual } from 'node:util';
import { ConditionType, meaningOf, Reason } from '../../../api/reasons.ts';
import { type RadiusRelease, readyCondition } from '../../../api/release.ts';
import type { ReleaseStatus } from '../../../api/release-status.ts';
import type { Change } from '../../../pkg/deploy/inventory/journal.ts';
import type { Notification } from '../../../pkg/flux/notifier.ts';
import { shortId } from '../../../pkg/radius/ids.ts';
import { describeDelegation } from '../../../pkg/render/delegation.ts';
import { findCondition } from '../../../pkg/runtime/conditions.ts';
import type { ObjectEvent } from '../../../pkg/runtime/event-recorder.ts';
import { bySeverity, type Failure } from '../../../pkg/base/failure.ts';
import { raisesAlert } from '../../conditions.ts';
import { listing } from './listing.ts';
import { allFailures, type Outcome } from '../outcome.ts';

export interface ReleaseEvent extends ObjectEvent {
  /** The verdict on a commit. Flux takes every error for one, and keeps a success from chat. */
  verdict?: 'success' | 'failure';
  /** For a failure: when the incident began that it belongs to. */
  since?: string;
}

/**
 * Flux takes any event that is neither an error nor `Progressing` for a success: it turns the commit green and closes
 * the incident. So a wait or a warning goes to it as progress, with its own reason in the metadata.
 */
export function signalOf({
  reason,
  verdict,
}: ReleaseEvent): Pick<Notification, 'severity' | 'reason' | 'metadata'> {
  if (verdict === 'failure') return { severity: 'error', reason, metadata: {} };
  return reason === Reason.ReconciliationSucceeded || reason === Reason.Progressing
    ? { severity: 'info', reason, metadata: {} }
    : { severity: 'info', reason: Reason.Progressing, metadata: { reason } };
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

/** An incident must not outlive its release. */
export function deletionEvents({ status }: RadiusRelease, changes: Change[]): ReleaseEvent[] {
  return [...changeEvents(changes), ...recoveryEvents(status?.incident?.reason)];
}

/** Flux gives a success only to Git providers, so this is what closes an incident and tells chat. */
function recoveryEvents(from: string | undefined): ReleaseEvent[] {
  if (from === undefined) return [];
  return [{ type: 'Normal', reason: Reason.ReconciliationSucceeded, message: `Recovered from ${from}` }];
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
    if (isRepeatForApplier(before, outcome, status)) return [];
    const success: ReleaseEvent = { type: 'Normal', reason, message, verdict: 'success' };
    // Chat hears that a wait has ended through the changes, if there are any.
    const isUntold =
      previous?.status === 'False' && (outcome.changes.length === 0 || meaningOf(previous.reason)?.alerts);
    const from = before.status?.incident?.reason ?? (isUntold ? previous.reason : undefined);
    return [...recoveryEvents(from), success];
  }
  return [{ ...failureEvent(gravest, message), since: status.incident?.since }];
}

/**
 * A release withdraws its verdict when a Kustomization is about to check a newer commit. If that checks the earlier
 * one once more instead, the release is ready again at a revision whose success has been told.
 */
function isRepeatForApplier(before: RadiusRelease, outcome: Outcome, status: ReleaseStatus): boolean {
  const [earlier, now] = [before.status, status].map((each) => [
    each?.lastAppliedRevision,
    each?.sources,
    each?.observedGeneration,
    each?.incident,
  ]);
  return (
    outcome.isOutdated === true &&
    outcome.changes.length === 0 &&
    readyCondition(before)?.status === 'Unknown' &&
    isDeepStrictEqual(earlier, now)
  );
}

export function failureEvent(failure: Failure, message: string): ReleaseEvent {
  const { reason } = failure;
  return raisesAlert(failure)
    ? { type: 'Warning', reason, message, verdict: 'failure' }
    : { type: 'Normal', reason, message };
}

function warningsOf(status: ReleaseStatus | undefined): string[] {
  return [
    ...(status?.warnings ?? []),
    ...(status?.deployments ?? []).flatMap(({ warnings = [] }) => warnings),
  ];
}
