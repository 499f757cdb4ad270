import type { RadiusCredential } from '../api/credential.ts';
import { ConditionType, FAILURE_REASONS, Reason } from '../api/reasons.ts';
import { type RadiusRelease, readyCondition } from '../api/release.ts';
import type { ReleaseStatus } from '../api/release-status.ts';
import type { ConditionState } from '../pkg/runtime/conditions.ts';
import type { Failure } from '../pkg/base/failure.ts';

/** Ready, after the Stalled or Reconciling that kstatus reads with it. */
export function failureConditions({ kind, reason }: Failure, message: string): ConditionState[] {
  const cause =
    kind === 'stalled'
      ? { type: ConditionType.Stalled, reason }
      : { type: ConditionType.Reconciling, reason: Reason.ProgressingWithRetry };
  return [
    { ...cause, status: 'True', message },
    { type: ConditionType.Ready, status: 'False', reason, message },
  ];
}

export function raisesAlert({ kind, reason }: Failure): boolean {
  return kind === 'failed' || FAILURE_REASONS[reason].alerts;
}

/** As in Flux, what is ready stays ready when it is suspended. Otherwise a parent that waits for it would time out. */
export function suspendedStatus(object: RadiusRelease | RadiusCredential): ReleaseStatus {
  const { metadata, status = {} } = object;
  if (readyCondition(object)?.status !== 'True') return status;
  const observedGeneration = metadata.generation;
  return {
    ...status,
    observedGeneration,
    conditions: status.conditions?.map((each) => ({ ...each, observedGeneration })),
  };
}
