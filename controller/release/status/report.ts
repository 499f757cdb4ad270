// Pure functions from an outcome to a release's status.
import { isDeepStrictEqual } from 'node:util';
import { ConditionType, Reason } from '../../../api/reasons.ts';
import { type RadiusRelease, readyCondition } from '../../../api/release.ts';
import type { DeploymentStatus, ReleaseStatus, SourceStatus } from '../../../api/release-status.ts';
import { BriefHold } from '../../../pkg/deploy/prune/plan-prune.ts';
import { ORIGIN_REVISION, RECONCILE_ANNOTATION } from '../../../pkg/flux/sources.ts';
import { shortId } from '../../../pkg/radius/ids.ts';
import { redactor } from '../../../pkg/secrets/redact.ts';
import { type ConditionState, findCondition, nextConditions } from '../../../pkg/runtime/conditions.ts';
import { bySeverity, type Failure } from '../../../pkg/base/failure.ts';
import { timestamp } from '../../../pkg/base/time.ts';
import { sourceRevisions } from '../../../release/history/compare.ts';
import { handledRollback } from '../requests.ts';
import { failureConditions, raisesAlert } from '../../conditions.ts';
import { listing } from './listing.ts';
import { allFailures, type FileOutcome, healthySince, inventoryStatus, type Outcome } from '../outcome.ts';
import {
  fitStatus,
  inventoryRefusal,
  shortenStored,
  statusRoom,
  storedBytes,
  withoutGrowth,
} from './status-size.ts';

const MESSAGES_IN_CONDITION = 5;
/** Bytes of messages and warnings over all files. */
const DETAIL_BUDGET = 100_000;
const MAX_DETAIL_BYTES = 2000;
const MAX_MESSAGE_BYTES = 8000;
type Mask = (message: string) => string;

const STATES = { stalled: 'Stalled', failed: 'Failed', waiting: 'Waiting' } as const;

/** Whether this run answers something that a person did, rather than a timer. */
export function hasNewInput(release: RadiusRelease, outcome: Outcome): boolean {
  const { metadata, status } = release;
  const requestedAt = metadata.annotations?.[RECONCILE_ANNOTATION];
  return (
    readyCondition(release)?.observedGeneration !== metadata.generation ||
    (requestedAt !== undefined && requestedAt !== status?.lastHandledReconcileAt) ||
    (outcome.artifacts !== undefined && !isDeepStrictEqual(sourceStatuses(outcome), status?.sources ?? []))
  );
}

/**
 * The status while a run is at work. A retry leaves the last failure in view.
 * It precedes every write to Radius, so this is where an inventory too large to store is refused.
 */
export function progressStatus(
  release: RadiusRelease,
  latest: ReleaseStatus,
  outcome: Outcome,
  now: Date,
): ReleaseStatus {
  const { status, refusal } = progressOf(latest, outcome, release);
  if (refusal) throw refusal;
  if (!hasNewInput(release, outcome) && readyCondition(release)?.status === 'False')
    return fitStatus(status, statusRoom(release));
  return reconciling(release, status, now, [...outcome.waits.values()].sort());
}

/** The status after a run that was cut short. An earlier verdict must not stand beside inputs that it was not about. */
export function interruptedStatus(
  release: RadiusRelease,
  latest: ReleaseStatus,
  outcome: Outcome,
  now: Date,
): ReleaseStatus {
  const { status } = progressOf(latest, outcome, release);
  return hasNewInput(release, outcome)
    ? reconciling(release, status, now)
    : fitStatus(status, statusRoom(release));
}

/**
 * The status during a wait that is too short to report. If the run has deployed nothing, the conditions stay, and so
 * do the generation and the revisions that they are about.
 */
export function waitingStatus(
  release: RadiusRelease,
  latest: ReleaseStatus,
  outcome: Outcome,
  now: Date,
): ReleaseStatus {
  if (outcome.files || release.metadata.deletionTimestamp)
    return interruptedStatus(release, latest, outcome, now);
  const { inventory } = progressOf(latest, outcome, release).status;
  const status = { ...latest, inventory };
  const [wait] = outcome.failures;
  const ready = findCondition(latest.conditions, ConditionType.Ready);
  const mustSpeak =
    ready === undefined ? wait?.kind === 'failed' : ready.status !== 'Unknown' && outcome.isAwaited;
  if (!mustSpeak) return fitStatus(status, statusRoom(release));
  const states = [...progressing(`Waiting: ${wait?.message ?? ''}`), ...kept(status, ConditionType.Drifted)];
  return withConditions(release, status, states, now);
}

function reconciling(
  release: RadiusRelease,
  status: ReleaseStatus,
  now: Date,
  waits: string[] = [],
): ReleaseStatus {
  const work = release.metadata.deletionTimestamp
    ? 'Deleting the resources'
    : `Reconciling revision: ${status.lastAttemptedRevision ?? ''}`;
  const message = waits.length > 0 ? `${work}\nWaiting for ${listing(waits, MESSAGES_IN_CONDITION)}` : work;
  // What was healthy before says nothing about the rollout that starts now.
  return withConditions(
    release,
    status,
    [...progressing(message), ...kept(status, ConditionType.Drifted)],
    now,
  );
}

/** The status after a run. */
export function finalStatus(
  release: RadiusRelease,
  latest: ReleaseStatus,
  outcome: Outcome,
  now: Date,
): ReleaseStatus {
  const { generation, annotations } = release.metadata;
  const { status: progress, refusal } = progressOf(latest, outcome, release);
  const mask = redactor(outcome.secrets);
  const status: ReleaseStatus = {
    ...progress,
    lastHandledReconcileAt: annotations?.[RECONCILE_ANNOTATION] ?? latest.lastHandledReconcileAt,
    deployments: outcome.files ? deploymentStatuses(outcome.files, mask) : latest.deployments,
    warnings: outcome.warnings
      ? nonEmpty(outcome.warnings.flatMap(affording(MAX_MESSAGE_BYTES, mask)))
      : latest.warnings,
  };

  const failures = refusal ? [refusal, ...outcome.failures] : outcome.failures;
  const summary = summaryConditions(release, status, { ...outcome, failures }, mask);
  const isReady = summary.some(({ type, status: value }) => type === ConditionType.Ready && value === 'True');
  // kstatus only believes Stalled for the generation that has been observed.
  if (isReady || summary.some(({ type }) => type === ConditionType.Stalled))
    status.observedGeneration = generation;
  if (isReady) {
    status.lastAppliedRevision = status.lastAttemptedRevision;
    status.lastAppliedOriginRevision = outcome.healthyArtifacts?.[0]?.artifact.metadata?.[ORIGIN_REVISION];
  }
  status.lastHandledRollbackAt = handledRollback(release, summary);
  status.incident = isReady ? undefined : incidentAfter(latest, allFailures({ ...outcome, failures }), now);
  return withConditions(
    release,
    status,
    [...summary, ...healthy(latest, outcome, mask), ...drifted(latest, outcome, mask)],
    now,
  );
}

/** It outlasts the progress and the waits that come between a failure and the recovery. */
function incidentAfter(
  { incident }: ReleaseStatus,
  failures: Failure[],
  now: Date,
): ReleaseStatus['incident'] {
  const [gravest] = bySeverity(failures.filter((failure) => !(failure instanceof BriefHold)));
  return gravest && raisesAlert(gravest)
    ? { reason: gravest.reason, since: incident?.since ?? timestamp(now) }
    : incident;
}

/** Ready, after Reconciling or Stalled if one applies. */
function summaryConditions(
  { metadata }: RadiusRelease,
  status: ReleaseStatus,
  outcome: Outcome,
  mask: Mask,
): ConditionState[] {
  const failures = bySeverity(allFailures(outcome));
  const [gravest] = failures;
  if (gravest && failures.every((failure) => failure instanceof BriefHold))
    return progressing(gravest.message);
  if (gravest) {
    const escape = metadata.deletionTimestamp
      ? '\nTo delete the release and leave its resources, set deletionPolicy: Orphan'
      : '';
    const message = summarise(failures, MESSAGES_IN_CONDITION, mask) + escape;
    return failureConditions(gravest, message);
  }
  if (outcome.unsettled?.length) {
    const lines = outcome.unsettled.map(
      (id) => `${shortId(id)} changed during the reconcile, so it is checked again`,
    );
    return progressing(mask(listing(lines, MESSAGES_IN_CONDITION)));
  }
  if (outcome.health?.status === 'Unknown') return progressing(`Waiting for ${mask(outcome.health.message)}`);
  const held = outcome.heldAt ? `, held at version ${outcome.heldAt.version} by rollbackTo` : '';
  const message = `Applied revision: ${status.lastAttemptedRevision ?? ''}${held}`;
  return [{ type: ConditionType.Ready, status: 'True', reason: Reason.ReconciliationSucceeded, message }];
}

function progressing(message: string): ConditionState[] {
  return [
    { type: ConditionType.Reconciling, status: 'True', reason: Reason.Progressing, message },
    { type: ConditionType.Ready, status: 'Unknown', reason: Reason.Progressing, message },
  ];
}

function healthy(latest: ReleaseStatus, { health }: Outcome, mask: Mask): ConditionState[] {
  if (health === undefined) return kept(latest, ConditionType.Healthy);
  const reason = { True: Reason.Succeeded, Unknown: Reason.Progressing, False: 'HealthCheckFailed' }[
    health.status
  ];
  return [
    {
      type: ConditionType.Healthy,
      status: health.status,
      reason,
      message: mask(health.message) || 'All workloads have rolled out',
    },
  ];
}

function drifted(latest: ReleaseStatus, { drift }: Outcome, mask: Mask): ConditionState[] {
  if (drift === undefined) return kept(latest, ConditionType.Drifted);
  const message = mask(drift.toSorted().join('\n'));
  return message === ''
    ? []
    : [{ type: ConditionType.Drifted, status: 'True', reason: Reason.DriftDetected, message }];
}

function kept({ conditions = [] }: ReleaseStatus, type: string): ConditionState[] {
  return conditions.filter((condition) => condition.type === type);
}

function progressOf(
  latest: ReleaseStatus,
  outcome: Outcome,
  release: RadiusRelease | undefined,
): { status: ReleaseStatus; refusal: Failure | undefined } {
  const { artifacts, chosen, heldAt, history, runningVersion, pendingPlan, remediation } = outcome;
  const inventory = inventoryStatus(outcome);
  const refusal = inventoryRefusal(inventory, latest.inventory, statusRoom(release));
  const status = {
    ...latest,
    ...(artifacts && {
      sources: sourceStatuses(outcome),
      lastAttemptedRevision: heldAt?.revision ?? artifacts[0]?.artifact.revision,
    }),
    ...(chosen && { environment: chosen.environment, application: chosen.application }),
    // New inputs that have not rendered may hold any change.
    lastAttemptedDigest:
      outcome.rendered?.digest ??
      (release && hasNewInput(release, outcome) ? undefined : latest.lastAttemptedDigest),
    ...(outcome.healthyArtifacts && { lastAppliedSources: sourceRevisions(outcome.healthyArtifacts) }),
    lastHandledForceAt: outcome.lastHandledForceAt,
    locations: outcome.locations,
    history,
    failedAttempts: outcome.failedAttempts,
    runningVersion,
    probation: outcome.probation,
    healthySince: healthySince(outcome),
    seeds: nonEmpty(outcome.seeds ?? []),
    freeze: outcome.freeze,
    violatedPolicies: nonEmpty(outcome.violatedPolicies ?? []),
    keyDigest: outcome.keyDigest,
    renderer: outcome.renderer,
    pendingPlan: pendingPlan && {
      ...pendingPlan,
      summary: shortenStored(pendingPlan.summary, MAX_MESSAGE_BYTES),
    },
    remediation: remediation && {
      ...remediation,
      message: shortenStored(remediation.message, MAX_DETAIL_BYTES),
    },
    inventory: refusal ? withoutGrowth(inventory, latest.inventory) : inventory,
  };
  return { status, refusal };
}

function withConditions(
  release: RadiusRelease,
  status: ReleaseStatus,
  states: ConditionState[],
  now: Date,
): ReleaseStatus {
  const short = states.map((state) => ({
    ...state,
    message: shortenStored(state.message, MAX_MESSAGE_BYTES),
  }));
  const conditions = nextConditions(
    status.conditions,
    short,
    release.metadata.generation ?? 0,
    timestamp(now),
  );
  return fitStatus({ ...status, conditions }, statusRoom(release));
}

function sourceStatuses({ artifacts = [] }: Outcome): SourceStatus[] {
  return artifacts.map(({ kind, namespace, name, artifact: { revision, digest } }) => ({
    kind,
    namespace,
    name,
    revision,
    digest,
  }));
}

/** Gives each text as it may be stored, until the bytes are spent. */
function affording(bytes: number, mask: Mask): (text: string) => string[] {
  let left = bytes;
  return (text) => {
    if (left <= 0) return [];
    const detail = shortenStored(mask(text), MAX_DETAIL_BYTES);
    return (left -= storedBytes(detail)) > 0 ? [detail] : [];
  };
}

function deploymentStatuses(files: FileOutcome[], mask: Mask): DeploymentStatus[] {
  const afford = affording(DETAIL_BUDGET, mask);
  // Messages are paid for before warnings.
  const messages = files.map(({ failures }) =>
    failures.length > 0 ? afford(summarise(bySeverity(failures), 3, mask))[0] : undefined,
  );
  return files.map(({ path, template, source, delegationReason, warnings, failures }, index) => {
    const [gravest] = bySeverity(failures);
    const state = gravest ? STATES[gravest.kind] : 'Ready';
    return {
      path,
      template,
      source,
      engine: delegationReason === undefined ? 'Direct' : 'Radius',
      engineReason: delegationReason,
      state,
      message: messages[index],
      warnings: nonEmpty(warnings.flatMap(afford)),
    };
  });
}

function summarise(failures: Failure[], most: number, mask: Mask): string {
  const messages = [...new Set(failures.map(({ message }) => message))];
  return mask(listing(messages, most));
}

function nonEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}
