import pLimit from 'p-limit';
import type { Failure } from '../../base/failure.ts';
import { errorMessage } from '../../base/thrown.ts';
import { foldId, isAwsId } from '../../radius/ids.ts';
import { type Permit, Superseded } from '../access/permit.ts';
import type { InventoryEntry } from '../inventory/inventory.ts';
import type { Context } from '../plan/context.ts';
import { CONCURRENT_OPERATIONS, type Writer } from '../writer.ts';
import { managedOutputs } from './dependents.ts';
import { type DeleteOrder, orderDeletes } from './order.ts';
import { type Fate, fateByRecord, heldBy, type PrunePlan, type PrunePolicy, setback } from './plan-prune.ts';

export interface Pruning {
  context: Context;
  writer: Writer;
  policy: PrunePolicy;
}

/** Carries out the plan of a prune, if the permit allows all of its deletes. Throws `Superseded` if it was cut short. */
export async function prune(plan: PrunePlan, permit: Permit, pruning: Pruning): Promise<Failure[]> {
  const { context, writer, policy } = pruning;
  const { journal } = writer;
  const failures: Failure[] = [];
  const gone = new Set(plan.gone.map(foldId));
  const follow = (order: DeleteOrder): InventoryEntry[][] => {
    for (const { id, cause, isUnwanted } of order.orphans) journal.orphaned(id, cause, isUnwanted);
    failures.push(...order.failures);
    return order.waves;
  };

  permit.currency.check();
  for (const id of plan.gone) journal.forget(id);
  let waves = follow(plan);
  if (waves.flat().some(({ id }) => !permit.allows('delete', id)))
    return [...failures, heldBy('no approved plan lists it')];

  while (waves.length > 0) {
    const [wave = [], ...rest] = waves;
    const results = await deleteWave(wave, permit, pruning);
    for (const [{ id }, result] of results) {
      if (result === 'delete' || result === 'gone') gone.add(foldId(id));
      else if (result instanceof Error) failures.push(result);
    }
    // What could not be deleted keeps all that it needs, so the rest is ordered again.
    const situation = {
      ...context,
      dependents: plan.dependents,
      gone,
      orphaned: new Set<string>(),
      isFinal: policy.isFinal,
    };
    waves = wave.every(({ id }) => gone.has(foldId(id)))
      ? rest
      : follow(orderDeletes(rest.flat(), situation));
  }
  return failures;
}

type Result = Exclude<Fate, 'later'> | Failure;

async function deleteWave(
  wave: InventoryEntry[],
  permit: Permit,
  pruning: Pruning,
): Promise<Map<InventoryEntry, Result>> {
  const { journal } = pruning.writer;
  const results = new Map<InventoryEntry, Result>();
  const interruptions: Superseded[] = [];
  try {
    for (const { id } of wave) journal.intendDelete(id);
    await journal.save();
    await pLimit(CONCURRENT_OPERATIONS).map(wave, async (entry) => {
      const result = await deleteOne(entry, permit, pruning).catch((error: unknown) => {
        if (!(error instanceof Superseded)) return setback(entry.id, error, pruning.context.observer.signal);
        interruptions.push(error);
        return undefined;
      });
      if (result === undefined) return;
      results.set(entry, result);
      if (result === 'delete') journal.deleted(entry.id);
      else if (result === 'gone') journal.forget(entry.id);
      else if (!(result instanceof Error)) journal.orphaned(entry.id, result.cause, result.isUnwanted);
    });
  } finally {
    journal.withdrawIntents();
  }
  if (interruptions[0]) throw interruptions[0];
  return results;
}

async function deleteOne(
  entry: InventoryEntry,
  { currency }: Permit,
  { context, writer, policy }: Pruning,
): Promise<Result> {
  const { id } = entry;
  const { observer, ownership } = context;
  // Earlier waves may have taken long, so all that the plan rested on is looked at again.
  observer.forget(id);
  const live = isAwsId(id)
    ? { record: {}, etag: undefined }
    : await observer.readIdle(entry, currency.signal);
  const fate = isAwsId(id) ? 'delete' : fateByRecord(entry, live?.record, context);
  if (fate !== 'delete' || live === undefined) return fate;
  if ((await ownership.heir(id)) ?? (await policy.hold()))
    throw new Superseded('another release may now declare what was to be deleted');
  currency.check();
  await writer.journal.begin(id);

  try {
    await writer.radius.delete(entry, live, observer.signal, { until: currency.signal });
    return 'delete';
  } catch (error) {
    const wasNeverDeployed = entry.fingerprint === undefined && managedOutputs(live.record).length === 0;
    if (!wasNeverDeployed || !errorMessage(error).includes('RecipeNotFoundFailure')) throw error;
    return { cause: 'it never had a recipe, and Radius cannot delete it without one', isUnwanted: true };
  }
}
