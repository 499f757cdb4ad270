// A freeze lets through the writes that only put back what was running.
import { FORCED, UNCERTAIN } from '../../../pkg/deploy/inventory/inventory.ts';
import { findDrift } from '../../../pkg/deploy/plan/compare/drift.ts';
import type { Round } from '../../../pkg/deploy/plan/context.ts';
import type { Action, Plan } from '../../../pkg/deploy/plan/plan.ts';

/**
 * The IDs of the actions that repair. With `isRunningVersion`, that includes each write that has failed or was cut
 * short, since it takes the resource back to that version.
 */
export async function repairsIn(plan: Plan, round: Round, isRunningVersion: boolean): Promise<Set<string>> {
  const repairs = new Set<string>();
  for (const action of plan.actions)
    if (await isRepair(action, round, isRunningVersion)) repairs.add(action.id);
  // A group that was deleted has to come back before what was in it.
  for (const { kind, id } of repairs.size > 0 ? plan.actions : []) if (kind === 'prepare') repairs.add(id);
  return repairs;
}

async function isRepair(action: Action, round: Round, isRunningVersion: boolean): Promise<boolean> {
  if (action.kind === 'prepare') return false;
  if (action.kind === 'register') return isRunningVersion && action.type.stored === undefined;
  if (action.kind === 'delegate') {
    const hasFailed = round.inventory.delegations.get(action.id)?.fingerprint === undefined;
    return action.assessment.drift.found.length > 0 || (isRunningVersion && hasFailed);
  }
  const { stored = UNCERTAIN, changed, body, live } = action.assessment;
  if (stored === UNCERTAIN) return isRunningVersion;
  // It reads a resource that is being repaired, so it has to follow that.
  if (body === undefined) return isRunningVersion;
  if (changed.includes('body') && stored !== FORCED) return false;
  if (changed.every((part) => part === 'connections')) return changed.length === 0 || isRunningVersion;
  // A new recipe or environment is a change too, as is a forced redeploy, unless the resource has to be written anyway.
  const entry = round.inventory.get(action.id);
  const isBroken = entry !== undefined && (await findDrift(entry, live?.record, round)).found.length > 0;
  return isRunningVersion && isBroken && round.drift.mode === 'enabled';
}
