// Pure functions from a credential's outcome to its status and events.
import type { CredentialStatus, RadiusCredential } from '../../api/credential.ts';
import { Reason } from '../../api/reasons.ts';
import { readyCondition } from '../../api/release.ts';
import { RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import { redact } from '../../pkg/secrets/redact.ts';
import { type ConditionState, nextConditions } from '../../pkg/runtime/conditions.ts';
import { timestamp } from '../../pkg/base/time.ts';
import { failureConditions } from '../conditions.ts';
import { failureEvent, type ReleaseEvent } from '../release/status/events.ts';
import { cloudOf } from './desired.ts';
import type { CredentialOutcome } from './register.ts';

export function credentialStatus(
  credential: RadiusCredential,
  outcome: CredentialOutcome,
  now: Date,
): CredentialStatus {
  const { metadata, status } = credential;
  const { failure, kind = '', secrets } = outcome;
  const escape = metadata.deletionTimestamp
    ? '\nTo delete the object and leave the credential, set deletionPolicy: Orphan'
    : '';
  const ready: ConditionState = {
    type: 'Ready',
    status: 'True',
    reason: Reason.ReconciliationSucceeded,
    message: `Registered the ${kind} credential for ${cloudOf(credential)}`,
  };
  const states = failure ? failureConditions(failure, redact(failure.message, secrets) + escape) : [ready];
  return {
    observedGeneration:
      failure && failure.kind !== 'stalled' ? status?.observedGeneration : metadata.generation,
    lastHandledReconcileAt: metadata.annotations?.[RECONCILE_ANNOTATION] ?? status?.lastHandledReconcileAt,
    conditions: nextConditions(status?.conditions, states, metadata.generation ?? 0, timestamp(now)),
  };
}

/** A run that finds nothing new says nothing. */
export function credentialEvents(
  before: RadiusCredential,
  { change, failure }: CredentialOutcome,
  status: CredentialStatus,
): ReleaseEvent[] {
  const [previous, ready] = [readyCondition(before), readyCondition({ ...before, status })];
  const { reason = '', message = '' } = ready ?? {};
  if (failure)
    return previous?.reason !== reason || (previous.message !== message && reason !== 'RadiusUnavailable')
      ? [failureEvent(failure, message)]
      : [];
  if (change) {
    const what = change === 'replaced' ? 'registered in place of another' : change;
    return [{ type: 'Normal', reason, message: `The credential for ${cloudOf(before)} was ${what}` }];
  }
  return previous?.status === 'False'
    ? [{ type: 'Normal', reason, message: `Recovered from ${previous.reason}` }]
    : [];
}
