import pLimit from 'p-limit';
import type { Failure } from '../../base/failure.ts';
import { sleep } from '../../base/time.ts';
import type { LiveResource } from '../../radius/api.ts';
import { lacksRecipe } from '../../radius/errors.ts';
import { isAwsId, traitsOf } from '../../radius/ids.ts';
import { managedOutputs } from '../../radius/recipes/outputs.ts';
import { type InputWatch, type Permit, Superseded } from '../access/permit.ts';
import { endRadiusWait } from '../apply/end-wait.ts';
import type { InventoryEntry } from '../inventory/inventory.ts';
import type { Context } from '../plan/context.ts';
import { CONCURRENT_OPERATIONS, LATE_WRITE_MS, type Writer } from '../writer.ts';
import { deleteLeftovers, forgottenOutputs, reportLeftovers } from './leftovers.ts';
import { deleteManagedSecret, findManagedSecret, NEVER_HAD_A_RECIPE } from './managed-secrets.ts';
import {
  type Fate,
  fateByRecord,
  heldBy,
  planPrune,
  type PrunePlan,
  type PrunePolicy,
  fateAfterError,
} from './plan-prune.ts';

export interface Pruning {
  context: Context;
  writer: Writer;
  policy: PrunePolicy;
}

/** Carries out the plan of a prune, as far as the permit allows. Throws `Superseded` if it was cut short. */
export async function prune(first: PrunePlan, permit: Permit, pruning: Pruning): Promise<Failure[]> {
  const { context, writer, policy } = pruning;
  const { journal } = writer;
  const failures: Failure[] = [];
  for (let plan = await afterLateWrites(first, permit, pruning); ;) {
    permit.inputWatch.check();
    for (const id of plan.gone) journal.forget(id);
    for (const { id, cause, isUnwanted } of plan.orphans) journal.orphaned(id, cause, isUnwanted);
    failures.push(...plan.failures);

    const [wave = [], ...rest] = plan.waves;
    const allowed = wave.filter(({ id }) => permit.allows('delete', id));
    if (allowed.length > 0) failures.push(...(await deleteWave(allowed, permit, pruning)));
    // What a later wave deletes may be needed by what has had to stay.
    if (allowed.length < wave.length)
      return [
        permit.refusal ?? heldBy('the approved plan lacks some of the deletes: approve the next plan'),
        ...failures,
      ];
    if (rest.length === 0 || (context.observer.signal.aborted && failures.length > 0)) return failures;
    // A wave can take minutes, in which the rest may have gained dependents, and what it failed to delete is one too.
    context.observer.forgetAll();
    plan = await planPrune(rest.flat(), policy, context);
  }
}

/** A write that a crash has left without an answer may still be on its way, and would make or take over a resource that no inventory knows. */
async function afterLateWrites(
  plan: PrunePlan,
  permit: Permit,
  { context, policy }: Pruning,
): Promise<PrunePlan> {
  const { inventory, observer } = context;
  const leaving = [...plan.gone, ...plan.orphans.map(({ id }) => id)];
  if (leaving.every((id) => inventory.get(id)?.attempt === undefined)) return plan;
  await sleep(LATE_WRITE_MS, AbortSignal.any([observer.signal, permit.inputWatch.signal]));
  observer.forgetAll();
  const departing = inventory.entries().filter((entry) => entry.departing);
  return planPrune(departing, policy, context);
}

type Result = Exclude<Fate, 'later'> | Failure;

async function deleteWave(wave: InventoryEntry[], permit: Permit, pruning: Pruning): Promise<Failure[]> {
  const { journal } = pruning.writer;
  const failures: Failure[] = [];
  const interruptions: Superseded[] = [];
  try {
    for (const { id } of wave) journal.intendDelete(id);
    await journal.save();
    await pLimit(CONCURRENT_OPERATIONS).map(wave, async (entry) => {
      const result = await deleteOne(entry, permit, pruning).catch((error: unknown) => {
        if (!(error instanceof Superseded))
          return fateAfterError(entry.id, error, pruning.context.observer.signal);
        interruptions.push(error);
        return undefined;
      });
      if (result === undefined) return;
      if (result === 'delete') journal.deleted(entry.id, forgottenOutputs(entry, pruning.context));
      else if (result === 'gone') journal.forget(entry.id);
      else if (result instanceof Error) failures.push(result);
      else journal.orphaned(entry.id, result.cause, result.isUnwanted);
    });
  } finally {
    journal.withdrawIntents();
  }
  if (interruptions[0]) throw interruptions[0];
  return failures;
}

async function deleteOne(entry: InventoryEntry, { inputWatch }: Permit, pruning: Pruning): Promise<Result> {
  const { id } = entry;
  const { context, writer, policy } = pruning;
  const { observer, ownership } = context;
  // An operation in flight may take long to end, so the resource's owner and heirs are looked at again after it.
  observer.forget(id);
  if (traitsOf(id).isDeployment)
    await endRadiusWait(entry, { round: context, writer, inputWatch }).finally(() =>
      writer.onWait?.(id, undefined),
    );
  const live = isAwsId(id)
    ? { record: {}, etag: undefined }
    : await observer.readIdle(entry, inputWatch.signal);
  const fate = isAwsId(id) ? 'delete' : fateByRecord(entry, live?.record, context);
  if (typeof fate === 'object') return fate;
  const secret = await findManagedSecret(entry, context);
  if (live === undefined && secret === undefined) return 'gone';
  if ((await ownership.heir(id)) ?? (await policy.hold()))
    throw new Superseded('another release may now declare what was to be deleted');
  inputWatch.check();
  await writer.journal.begin(id);
  const result = live ? await deleteRecord(entry, live, inputWatch, pruning) : 'delete';
  if (result === 'delete' && secret) await deleteManagedSecret(secret, inputWatch, pruning);
  return result;
}

async function deleteRecord(
  entry: InventoryEntry,
  live: LiveResource,
  inputWatch: InputWatch,
  { context, writer }: Pruning,
): Promise<Result> {
  const unproved = await deleteLeftovers(entry, live.record, { context, writer });
  inputWatch.check();

  try {
    await writer.radius.delete(entry, live, context.observer.signal, { until: inputWatch.signal });
    await reportLeftovers(entry.id, unproved, { context, writer });
    return 'delete';
  } catch (error) {
    const wasNeverDeployed = entry.fingerprint === undefined && managedOutputs(live.record).length === 0;
    if (!wasNeverDeployed || !lacksRecipe(error)) throw error;
    return { cause: NEVER_HAD_A_RECIPE, isUnwanted: true };
  }
}
