import type { SourceArtifact } from '../../release/world.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { INVENTORY_VERSION, type InventoryStatus, type ReleaseStatus } from '../../api/release-status.ts';
import { type Change, Journal } from '../../pkg/deploy/inventory/journal.ts';
import type { Targets } from '../../pkg/render/targets/targets.ts';
import type { Condition } from '../../pkg/runtime/conditions.ts';
import type { Failure } from '../../pkg/base/failure.ts';
import type { Recorder } from './history/snapshot.ts';

export interface FileOutcome {
  path: string;
  template?: string;
  source?: string;
  delegationReason?: string;
  warnings: string[];
  failures: Failure[];
}

export interface Health extends Pick<Condition, 'status' | 'message'> {
  /** Every pod that has crashed runs again, and only has to stay up. */
  isRecovering?: boolean;
  /** After this long the health will change, if nothing else does. */
  recheckMs?: number;
}

/** What a reconcile has found and done so far. Stages fill it in; only the report turns it into a status. */
export interface Outcome extends Pick<
  ReleaseStatus,
  | 'freeze'
  | 'violatedPolicies'
  | 'history'
  | 'failedAttempts'
  | 'locations'
  | 'lastHandledForceAt'
  | 'runningVersion'
  | 'seeds'
  | 'keyDigest'
  | 'renderer'
  | 'pendingPlan'
  | 'remediation'
  | 'probation'
> {
  /** Each of these is absent until its stage has run. */
  artifacts?: SourceArtifact[];
  files?: FileOutcome[];
  chosen?: Targets;
  warnings?: string[];
  health?: Health;
  /** Drift that was left as it is. */
  drift?: string[];
  /** The IDs that changed again after the run had written or read them. */
  unsettled?: string[];
  /** The version that `rollbackTo` names. */
  heldAt?: { version: number; revision: string };
  /** The artifacts that this version was made from. `artifacts` has those that wait meanwhile. */
  heldArtifacts?: SourceArtifact[];
  /** A source has a newer artifact than the one that is deployed, and that may declare anything again. */
  isOutdated?: boolean;
  /** A Kustomization is about to judge a new revision by the release's conditions. */
  isAwaited?: boolean;
  /** A Kustomization waits for the release before it applies a newer revision. If the run fails, this ends that wait. */
  deadlock?: Failure;
  /** Those of the version that the run has seen healthy, which after a rollback are not the present ones. */
  healthyArtifacts?: SourceArtifact[];
  /** The present inputs, once they have rendered. */
  rendered?: { digest: string; recorder: Recorder };

  /** Since when all has been healthy, and how many writes the run had made by then. */
  steady?: { since: string; writes: number };
  /** What each slow write is waiting for, by ID. It is masked already. */
  waits: Map<string, string>;

  journal: Journal;
  changes: Change[];
  /** Those that concern no single file. */
  failures: Failure[];
  /** What no message may show. */
  secrets: string[];
}

/** `save` makes the inventory durable. */
export function initialOutcome({ status }: RadiusRelease, save: () => Promise<void>): Outcome {
  const journal = new Journal(status?.inventory, save);
  return {
    // A freeze that is over must not linger in a run that fails before it meets the policies.
    freeze: Date.parse(status?.freeze?.until ?? '') <= Date.now() ? undefined : status?.freeze,
    violatedPolicies: status?.violatedPolicies,
    history: status?.history,
    failedAttempts: status?.failedAttempts,
    locations: status?.locations,
    lastHandledForceAt: status?.lastHandledForceAt,
    runningVersion: status?.runningVersion,
    seeds: status?.seeds,
    keyDigest: status?.keyDigest,
    renderer: status?.renderer,
    pendingPlan: status?.pendingPlan,
    remediation: status?.remediation,
    probation: status?.probation,
    steady: status?.healthySince === undefined ? undefined : { since: status.healthySince, writes: 0 },
    waits: new Map(),
    journal,
    changes: journal.changes,
    failures: [],
    secrets: [],
  };
}

export function allFailures({ failures, files = [] }: Outcome): Failure[] {
  return [...failures, ...files.flatMap((file) => file.failures)];
}

export function writeCount({ changes }: Outcome): number {
  return changes.filter(({ action }) => action === 'created' || action === 'updated').length;
}

/** What was healthy before a write says nothing about the time after it. */
export function healthySince(outcome: Outcome): string | undefined {
  return outcome.steady?.writes === writeCount(outcome) ? outcome.steady.since : undefined;
}

export function inventoryStatus({ journal }: Outcome): InventoryStatus {
  return { version: INVENTORY_VERSION, ...journal.stored };
}
