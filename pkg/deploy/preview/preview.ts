import { mask, revealKnown, UNKNOWN_MASK } from '../../arm/value.ts';
import type { Failure } from '../../base/failure.ts';
import { digObject, type JsonObject } from '../../base/json/json.ts';
import { foldId, parseResourceId } from '../../radius/ids.ts';
import type { InventoryEntry } from '../inventory/inventory.ts';
import { knownBody } from '../plan/compare/assess.ts';
import { recordChanges } from '../plan/compare/record-changes.ts';
import type { Round } from '../plan/context.ts';
import type { Action, Desired, Plan } from '../plan/plan.ts';
import { isUndecided } from '../plan/planner.ts';
import { planPrune, type PrunePolicy } from '../prune/plan-prune.ts';
import { describeAction, type PlannedChange } from './describe.ts';

/** A plan and the prune that would follow it, as a person may see them. */
export interface Preview {
  changes: PlannedChange[];
  /** Those of the files that rendered. */
  fileFailures: Failure[];
  pruneFailures: Failure[];
  drift: string[];
  /** The fields that could not be compared, in resources that otherwise look unchanged. */
  unseen: { id: string; paths: string[] }[];
}

export interface PreviewRequest {
  desired: Desired;
  round: Round;
  policy: PrunePolicy;
  /** As it was given to the planner. */
  byRecord?: boolean;
  /** The writes that are known to fail. An approval lists every write, and each makes its own check. */
  clashes?: Map<Action, Failure>;
}

/** It only reads. */
export async function preview(plan: Plan, request: PreviewRequest): Promise<Preview> {
  const { desired, round, policy, byRecord = false, clashes = new Map<Action, Failure>() } = request;
  // An environment that keeps recipes for the prune is written after it, even if nothing else about it has changed.
  const planned = [...plan.actions, ...plan.unchanged.filter(({ assessment }) => assessment.keepsRecipes)];
  const actions = planned.filter((action) => !clashes.has(action));
  const result: Preview = {
    changes: [...actions.map((action) => describeAction(action, round, byRecord)), ...undecidedChanges(plan)],
    fileFailures: [...plan.failures.values(), ...clashes.values()].flat(),
    pruneFailures: [],
    drift: plan.drift.found,
    unseen: byRecord ? unseenFields(plan, round) : [],
  };
  const isWhole =
    result.fileFailures.length === 0 && desired.rendering.files.every(({ failure }) => !failure);
  if (!isWhole || desired.isRollback) return result;

  const { orphans, waves, failures } = await planPrune(
    departures(plan, round),
    policy,
    round,
    bodiesOf(actions),
  );
  // An undecided resource may turn out to be one of these, and Radius's engine may yet report one.
  const isUncertain = !plan.declarations.isComplete || !plan.declarations.isAllSubmitted || undefined;
  for (const { id, cause } of orphans)
    result.changes.push({ id, action: 'let go', isUncertain, causes: [cause], fields: [] });
  for (const { id } of waves.flat())
    result.changes.push({ id, action: 'delete', isUncertain, causes: [], fields: [] });
  return { ...result, pruneFailures: failures };
}

function undecidedChanges({ graph, blocked }: Plan): PlannedChange[] {
  return graph.nodes
    .filter((node) => isUndecided(node) && !blocked.has(node))
    .map(({ deployment, step: { origin } }) => ({
      id: UNKNOWN_MASK,
      action: 'create',
      isUncertain: true,
      causes: [`${deployment.locate(origin)}: "${origin.name}" depends on an earlier change`],
      fields: [],
    }));
}

/** The entries that will have left once the plan is applied, as far as that can be told before. */
function departures({ declarations, actions }: Plan, { inventory }: Round): InventoryEntry[] {
  // What the engine wrote last time stays only if the file still seems to declare it, or if it cannot be foreseen.
  const resubmitted = new Set(
    actions
      .flatMap(({ kind, id }) =>
        kind === 'delegate' ? (inventory.delegations.get(id)?.resources ?? []) : [],
      )
      .filter((id) => parseResourceId(id)),
  );
  const { files, implied, used, conflicts } = declarations;
  const staying = new Set(
    [...files.keys(), ...used, ...conflicts, ...implied.filter((id) => !resubmitted.has(id))].map(foldId),
  );
  return inventory.entries().filter(({ id }) => !staying.has(foldId(id)));
}

function bodiesOf(actions: Action[]): Map<string, JsonObject> {
  const bodies = new Map<string, JsonObject>();
  for (const action of actions) {
    if (action.kind === 'delegate') {
      const { own, values } = action.assessment;
      for (const step of own) bodies.set(foldId(step.id), digObject(mask(values.get(step) ?? null)));
    } else if ('assessment' in action) {
      const { keepsRecipes, value } = action.assessment;
      // An environment drops the packs that it has kept before those are deleted.
      bodies.set(
        foldId(action.id),
        keepsRecipes ? digObject(revealKnown(value)) : knownBody(action.assessment),
      );
    }
  }
  return bodies;
}

function unseenFields({ unchanged }: Plan, { inventory }: Round): Preview['unseen'] {
  return unchanged.flatMap(({ id, assessment }) => {
    const { live } = assessment;
    const fields = live ? recordChanges(id, assessment, live.record, inventory.get(id)) : [];
    return fields.length > 0 ? [{ id, paths: fields.map(({ path }) => path) }] : [];
  });
}
