// Decides what becomes of each entry that has left the release. It only reads.
import pLimit from 'p-limit';
import { asFailure, failed, Failure, stalled, waiting } from '../../base/failure.ts';
import { digObject, digString, type JsonObject } from '../../base/json/json.ts';
import { isObjectId } from '../../kube/object-id.ts';
import { MissingAccountError } from '../../objects/account.ts';
import { foldId, isAwsId, isGroupId, parseResourceId, registeredType, shortId } from '../../radius/ids.ts';
import { usedNamespaces } from '../../radius/namespaces.ts';
import { withPackIds } from '../../radius/recipes/packs.ts';
import { isPruneDisabled, ownerOf, PRUNE_TAG } from '../../radius/tags.ts';
import { authorizeChange } from '../access/access.ts';
import type { InventoryEntry } from '../inventory/inventory.ts';
import type { Context } from '../plan/context.ts';
import { CONCURRENT_OPERATIONS } from '../writer.ts';
import { Dependents } from './dependents.ts';
import { listAround } from './lists.ts';
import { findManagedSecret } from './managed-secrets.ts';
import { type DeleteOrder, orderDeletes, type Orphan } from './order.ts';

/** What the release's spec and its neighbours have to say about deletes. */
export interface PrunePolicy {
  /** Why a departing resource is to be orphaned rather than deleted, if it is. */
  spare(entry: InventoryEntry): Promise<string | undefined>;
  /** The signs that these entries have left by a slip, and not on purpose. Any of them stops every delete. */
  slips(unwanted: InventoryEntry[]): Promise<Failure[]>;
  /** Why nothing may be deleted now, if that is so. */
  hold(): Promise<Failure | undefined>;
  /** The folded types that are in the inventory of any release. */
  inventoriedTypes(): Promise<Set<string>>;
  /** The release itself is being deleted. */
  isFinalizing: boolean;
}

export interface PrunePlan extends DeleteOrder {
  /** The IDs of the entries whose resources no longer exist. */
  gone: string[];
}

/** `later`: the entry stays until the release that now declares it has taken it over. */
export type Fate = 'delete' | 'gone' | 'later' | Omit<Orphan, 'id'>;

const UNKNOWN_ORIGIN: Fate = {
  cause: 'it is left behind, since it may have existed before this release wrote it: delete it yourself',
  isUnwanted: true,
};

/** `bodies` has what is yet to be written, by folded ID. The plan is made as if it had been. */
export async function planPrune(
  departing: InventoryEntry[],
  policy: PrunePolicy,
  context: Context,
  bodies = new Map<string, JsonObject>(),
): Promise<PrunePlan> {
  const plan: PrunePlan = {
    waves: [],
    orphans: [],
    failures: [],
    gone: [],
  };
  const fates = await pLimit(CONCURRENT_OPERATIONS).map(departing, (entry) =>
    fateOf(entry, policy, context).catch((error: unknown) =>
      fateAfterError(entry.id, error, context.observer.signal),
    ),
  );
  const unwanted = new Map<string, InventoryEntry>();
  for (const [index, entry] of departing.entries()) {
    const fate = fates[index];
    if (fate instanceof Error) plan.failures.push(fate);
    else if (fate === 'delete') unwanted.set(foldId(entry.id), entry);
    else if (fate === 'gone') plan.gone.push(entry.id);
    else if (typeof fate === 'object') plan.orphans.push({ id: entry.id, ...fate });
  }
  // The Namespace of an orphaned object is orphaned too. If it were only held, the next run would not know what is in it.
  for (const { id } of [...plan.orphans]) {
    for (const entry of usedNamespaces(id).flatMap((namespace) => unwanted.get(namespace) ?? [])) {
      plan.orphans.push({ id: entry.id, cause: `${shortId(id)} is in it and is kept` });
      unwanted.delete(foldId(entry.id));
    }
  }
  if (unwanted.size === 0) return plan;
  const slips = await policy.slips([...unwanted.values()]);
  if (slips.length > 0) return { ...plan, failures: [...plan.failures, ...slips] };
  const hold = await policy.hold();
  if (hold !== undefined) return { ...plan, failures: [...plan.failures, hold] };

  const ids = [...unwanted.values()].map(({ id }) => id);
  const { records, unknown } = await listAround(ids, await policy.inventoriedTypes(), context.observer).catch(
    (error: unknown) => {
      throw asFailure(error, 'PruneFailed');
    },
  );
  for (const key of unknown.keys()) unwanted.delete(key);
  const [gone, orphaned] = [
    new Set(plan.gone.map(foldId)),
    new Set(plan.orphans.map(({ id }) => foldId(id))),
  ];
  const objects = context.inventory.entries().flatMap(({ id }) => (orphaned.has(foldId(id)) ? [] : id));
  const dependents = new Dependents(withBodies(records, bodies), objects);
  const order = orderDeletes([...unwanted.values()], {
    ...context,
    dependents,
    gone,
    orphaned,
    isFinalizing: policy.isFinalizing,
  });
  return {
    waves: order.waves,
    orphans: [...plan.orphans, ...order.orphans],
    failures: [...plan.failures, ...unknown.values(), ...order.failures],
    gone: plan.gone,
  };
}

/** The deletes wait for a sound release that has yet to reach the same inputs. That is a part of the run, and no failure. */
export class BriefHold extends Failure {
  constructor(release: string) {
    super('waiting', 'PruneHeld', `nothing is deleted until the release ${release} has rendered`);
  }
}

export function heldBy(cause: string): Failure {
  return waiting('PruneHeld', `nothing is deleted while ${cause}`);
}

async function fateOf(entry: InventoryEntry, policy: PrunePolicy, context: Context): Promise<Fate> {
  const { id, apiVersion } = entry;
  const { observer, ownership } = context;
  const holder = await ownership.radiusHolder(id);
  const cause = holder ? `Radius's own controller holds it, through ${holder}` : await policy.spare(entry);
  if (cause !== undefined) return { cause };

  if (isObjectId(id) && entry.owned === false) return UNKNOWN_ORIGIN;

  // A cloud resource or a type has no owner tag, so being in an inventory is what makes it a release's.
  const hasTags = isGroupId(id) || isObjectId(id) || parseResourceId(id) !== undefined;
  const isReadable = hasTags || registeredType(id) !== undefined;
  const fate = isReadable
    ? fateByRecord(entry, (await observer.read(id, apiVersion))?.record, context)
    : 'delete';
  const hasLeftSecret = fate === 'gone' && (await findManagedSecret(entry, context)) !== undefined;
  if (fate !== 'delete' && !hasLeftSecret) return fate;

  const heir = await ownership.heir(id);
  // If the heir never takes over, an entry that has stayed can still be deleted.
  if (heir !== undefined)
    return hasTags && !policy.isFinalizing && !isGroupId(id)
      ? 'later'
      : { cause: `the release ${heir} uses it` };
  if (!isReadable && !isAwsId(id))
    return {
      cause: 'it is left behind, since Radius cannot delete it: delete it yourself',
      isUnwanted: true,
    };
  if (isAwsId(id) && !entry.owned) return UNKNOWN_ORIGIN;
  // What carries a release's tag goes with it even if its account and bindings went first, as a preview's do.
  if (!policy.isFinalizing || !hasTags || hasLeftSecret) await authorizeChange(id, context);
  return 'delete';
}

/** What the resource itself says about whether it is the release's to delete. */
export function fateByRecord(
  { id, formerOwner, owned, addedVersions = [] }: InventoryEntry,
  record: JsonObject | undefined,
  { ownership }: Context,
): Exclude<Fate, 'later'> {
  if (record === undefined) return 'gone';
  if (registeredType(id)) {
    const versions = Object.keys(digObject(record, 'properties', 'apiVersions'));
    return versions.every((version) => addedVersions.includes(version))
      ? 'delete'
      : { cause: 'this release is not known to have added all of it' };
  }
  // An object is deleted as the release's account, so the inventory's word on it gives nobody a new right.
  const isOwnedUntagged = isObjectId(id) && owned;
  if (![ownership.owner, isOwnedUntagged ? '' : formerOwner].includes(ownerOf(record) ?? ''))
    return { cause: 'this release no longer owns it' };
  return isPruneDisabled(record) ? { cause: `it is tagged ${PRUNE_TAG}: disabled` } : 'delete';
}

/** What an error in examining or deleting a resource means for it. */
export function fateAfterError(
  id: string,
  error: unknown,
  signal: AbortSignal,
): Failure | Omit<Orphan, 'id'> {
  if (error instanceof MissingAccountError) return { cause: error.message, isUnwanted: true };
  const failure = asFailure(error, 'PruneFailed');
  if (failure.reason === 'RadiusUnavailable' || failure.reason === 'OperationInProgress') return failure;
  const cause = signal.aborted ? 'the timeout passed' : failure.message;
  const message = `${shortId(id)} could not be deleted (${cause}): mend that, or keep it with retain`;
  return failure.reason === 'AccessDenied'
    ? stalled('AccessDenied', message)
    : failed('PruneFailed', message);
}

function withBodies(records: JsonObject[], bodies: Map<string, JsonObject>): JsonObject[] {
  const byId = new Map(records.map((record) => [foldId(digString(record, 'id') ?? ''), record]));
  for (const [id, body] of [...bodies].filter(([each]) => parseResourceId(each))) {
    const status = digObject(byId.get(id), 'properties', 'status');
    byId.set(id, {
      id,
      ...byId.get(id),
      properties: { ...withPackIds(id, digObject(body, 'properties')), status },
    });
  }
  return [...byId.values()];
}
