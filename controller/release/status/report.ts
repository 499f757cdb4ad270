// Pure functions from an outcome to a release's status.
import { isDeepStrictEqual } from 'node:util';
import { ConditionType, Reason } from '../../../api/reasons.ts';
import { type RadiusRelease, readyCondition } from '../../../api/release.ts';
import type { DeploymentStatus, ReleaseStatus, SourceStatus } from '../../../api/release-status.ts';
import { RECONCILE_ANNOTATION } from '../../../pkg/flux/sources.ts';
import { redact } from '../../../pkg/secrets/redact.ts';
import { type ConditionState, nextConditions } from '../../../pkg/runtime/conditions.ts';
import { bySeverity, type Failure } from '../../../pkg/base/failure.ts';
import { timestamp } from '../../../pkg/base/time.ts';
import { failureConditions } from '../../conditions.ts';
import { listing } from './listing.ts';
import { allFailures, type FileOutcome, inventoryStatus, type Outcome } from '../outcome.ts';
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
  const message = release.metadata.deletionTimestamp
    ? 'Deleting the resources'
    : `Reconciling revision: ${status.lastAttemptedRevision ?? ''}`;
  // What was healthy before says nothing about the rollout that starts now.
  return withConditions(
    release,
    status,
    [...progressing(message), ...kept(latest, ConditionType.Drifted)],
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
  const status: ReleaseStatus = {
    ...progress,
    lastHandledReconcileAt: annotations?.[RECONCILE_ANNOTATION] ?? latest.lastHandledReconcileAt,
    deployments: outcome.files ? deploymentStatuses(outcome.files, outcome.secrets) : latest.deployments,
    warnings: outcome.warnings
      ? nonEmpty(outcome.warnings.flatMap(affording(MAX_MESSAGE_BYTES, outcome.secrets)))
      : latest.warnings,
  };

  const failures = refusal ? [refusal, ...outcome.failures] : outcome.failures;
  const summary = summaryConditions(release, status, { ...outcome, failures });
  const isReady = summary.some(({ type, status: value }) => type === ConditionType.Ready && value === 'True');
  // kstatus only believes Stalled for the generation that has been observed.
  if (isReady || summary.some(({ type }) => type === ConditionType.Stalled))
    status.observedGeneration = generation;
  if (isReady) status.lastAppliedRevision = status.lastAttemptedRevision;
  return withConditions(
    release,
    status,
    [...summary, ...healthy(latest, outcome), ...drifted(latest, outcome)],
    now,
  );
}

/** Ready, after Reconciling or Stalled if one applies. */
function summaryConditions(
  { metadata }: RadiusRelease,
  status: ReleaseStatus,
  outcome: Outcome,
): ConditionState[] {
  const failures = bySeverity(allFailures(outcome));
  const [gravest] = failures;
  if (gravest) {
    const escape = metadata.deletionTimestamp
      ? '\nTo delete the release and leave its resources, set deletionPolicy: Orphan'
      : '';
    const message = summarise(failures, MESSAGES_IN_CONDITION, outcome.secrets) + escape;
    return failureConditions(gravest, message);
  }
  if (outcome.health?.status === 'Unknown')
    return progressing(`Waiting for ${redact(outcome.health.message, outcome.secrets)}`);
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

function healthy(latest: ReleaseStatus, { health, secrets }: Outcome): ConditionState[] {
  if (health === undefined) return kept(latest, ConditionType.Healthy);
  const reason = { True: Reason.Succeeded, Unknown: Reason.Progressing, False: 'HealthCheckFailed' }[
    health.status
  ];
  return [
    {
      type: ConditionType.Healthy,
      status: health.status,
      reason,
      message: redact(health.message, secrets) || 'All workloads have rolled out',
    },
  ];
}

function drifted(latest: ReleaseStatus, { drift }: Outcome): ConditionState[] {
  if (drift === undefined) return kept(latest, ConditionType.Drifted);
  const message = drift.toSorted().join('\n');
  return message === ''
    ? []
    : [{ type: ConditionType.Drifted, status: 'True', reason: Reason.DriftDetected, message }];
}

function kept({ conditions = [] }: ReleaseStatus, type: string): ConditionState[] {
  return conditions.filter((condition) => condition.type === type);
}

/** What must be stored even if the run goes no further. */
export function withProgress(latest: ReleaseStatus, outcome: Outcome, release: RadiusRelease): ReleaseStatus {
  return fitStatus(progressOf(latest, outcome, release).status, statusRoom(release));
}

function progressOf(
  latest: ReleaseStatus,
  outcome: Outcome,
  release: RadiusRelease | undefined,
): { status: ReleaseStatus; refusal: Failure | undefined } {
  const { artifacts, chosen, heldAt, history, pendingPlan, remediation } = outcome;
  const inventory = inventoryStatus(outcome);
  const refusal = inventoryRefusal(inventory, latest.inventory, statusRoom(release));
  const status = {
    ...latest,
    ...(artifacts && {
      sources: sourceStatuses(outcome),
      lastAttemptedRevision: heldAt?.revision ?? artifacts[0]?.artifact.revision,
    }),
    ...(chosen && { environment: chosen.environment, application: chosen.application }),
    history,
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
function affording(bytes: number, secrets: string[]): (text: string) => string[] {
  let left = bytes;
  return (text) => {
    if (left <= 0) return [];
    const detail = shortenStored(redact(text, secrets), MAX_DETAIL_BYTES);
    return (left -= storedBytes(detail)) > 0 ? [detail] : [];
  };
}

function deploymentStatuses(files: FileOutcome[], secrets: string[]): DeploymentStatus[] {
  const afford = affording(DETAIL_BUDGET, secrets);
  // Messages are paid for before warnings.
  const messages = files.map(({ failures }) =>
    failures.length > 0 ? afford(summarise(bySeverity(failures), 3, secrets))[0] : undefined,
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

function summarise(failures: Failure[], most: number, secrets: string[]): string {
  const messages = [...new Set(failures.map(({ message }) => message))];
  return redact(listing(messages, most), secrets);
}

function nonEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}
