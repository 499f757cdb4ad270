// What a person can ask of a release by an annotation, beyond a plain reconcile.
import { ROLLBACK_REQUEST } from '../../api/names.ts';
import { ConditionType } from '../../api/reasons.ts';
import type { RadiusRelease } from '../../api/release.ts';
import type { ReleaseStatus } from '../../api/release-status.ts';
import { FORCE_ANNOTATION, RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import type { ConditionState } from '../../pkg/runtime/conditions.ts';
import type { Outcome } from './outcome.ts';

/**
 * Makes every resource due once. As in Flux, the request counts only together with a reconcile request of the same value.
 * The marks are stored in one write with the answer, so they outlast a crash, a wait and an approval.
 */
export function takeForceRequest(release: RadiusRelease, outcome: Outcome): void {
  const { [FORCE_ANNOTATION]: forceAt, [RECONCILE_ANNOTATION]: requestedAt } =
    release.metadata.annotations ?? {};
  if (forceAt === undefined || forceAt === outcome.lastHandledForceAt) return;
  outcome.lastHandledForceAt = forceAt;
  if (forceAt === requestedAt) outcome.journal.force();
}

/**
 * A rollback may take several runs, so its request stays open until the release is ready or stalled. Any run of a release
 * that is not suspended closes it too, so that an old request cannot get past a later suspension.
 */
export function handledRollback(
  { metadata, spec, status }: RadiusRelease,
  conditions: ConditionState[],
): ReleaseStatus['lastHandledRollbackAt'] {
  const isAtWork = conditions.some(({ type }) => type === ConditionType.Reconciling);
  const requestedAt = spec.suspend && isAtWork ? undefined : metadata.annotations?.[ROLLBACK_REQUEST];
  return requestedAt ?? status?.lastHandledRollbackAt;
}
