import type { SourceArtifact } from '../../release/world.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { INVENTORY_VERSION, type InventoryStatus, type ReleaseStatus } from '../../api/release-status.ts';
import type { Change } from '../../pkg/deploy/plan/context.ts';
import { Inventory } from '../../pkg/deploy/inventory/inventory.ts';
import type { Targets } from '../../pkg/render/targets.ts';
import type { Condition } from '../../pkg/runtime/conditions.ts';
import type { Failure } from '../../pkg/base/failure.ts';

export interface FileOutcome {
  path: string;
  template?: string;
  source?: string;
  delegationReason?: string;
  warnings: string[];
  failures: Failure[];
}

/** What a reconcile has found and done so far. Stages fill it in; only the report turns it into a status. */
export interface Outcome extends Pick<ReleaseStatus, 'history' | 'pendingPlan' | 'remediation'> {
  /** Each of these is absent until its stage has run. */
  artifacts?: SourceArtifact[];
  files?: FileOutcome[];
  chosen?: Targets;
  warnings?: string[];
  health?: Pick<Condition, 'status' | 'message'>;
  /** Drift that was left as it is. */
  drift?: string[];
  /** It took what a commit left unchanged to be as last seen, so a full check is due. */
  isPartial?: boolean;
  /** The version that `rollbackTo` names. */
  heldAt?: { version: number; revision: string };

  inventory: Inventory;
  /** The IDs that the files declare, whether or not the inventory has them. */
  declared: string[];
  rendered: InventoryStatus['rendered'];
  changes: Change[];
  /** Those that concern no single file. */
  failures: Failure[];
  /** What no message may show. */
  secrets: string[];
}

export function initialOutcome({ status }: RadiusRelease): Outcome {
  const { entries, handOffs, claims = [], rendered } = status?.inventory ?? {};
  return {
    history: status?.history,
    pendingPlan: status?.pendingPlan,
    remediation: status?.remediation,
    inventory: new Inventory(entries, handOffs),
    declared: claims,
    rendered,
    changes: [],
    failures: [],
    secrets: [],
  };
}

export function allFailures({ failures, files = [] }: Outcome): Failure[] {
  return [...failures, ...files.flatMap((file) => file.failures)];
}

export function inventoryStatus({ inventory, declared, rendered }: Outcome): InventoryStatus {
  const claims = [...new Set(declared.filter((id) => inventory.get(id) === undefined))].sort();
  return {
    version: INVENTORY_VERSION,
    entries: inventory.entries(),
    handOffs: inventory.handOffs.size > 0 ? [...inventory.handOffs.values()] : undefined,
    claims: claims.length > 0 ? claims : undefined,
    rendered,
  };
}
