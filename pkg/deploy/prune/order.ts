// In which order resources are deleted, and which have to stay because others need them. It does no I/O.
import { type Failure, waiting } from '../../base/failure.ts';
import { isNamespaceId, objectType } from '../../kube/object-id.ts';
import {
  foldId,
  isApplicationId,
  isAwsId,
  isEnvironmentId,
  isGroupId,
  registeredType,
  shortId,
  traitsOf,
} from '../../radius/ids.ts';
import { ownerOf } from '../../radius/tags.ts';
import type { InventoryEntry } from '../inventory/inventory.ts';
import type { Context } from '../plan/context.ts';
import type { Dependent, Dependents } from './dependents.ts';

/** A resource that leaves the inventory and stays in Radius. */
export interface Orphan {
  id: string;
  cause: string;
  /** It should have been deleted. */
  isUnwanted?: boolean;
}

export interface DeleteOrder {
  /** The entries of one wave can be deleted together, once all earlier waves have been. */
  waves: InventoryEntry[][];
  orphans: Orphan[];
  failures: Failure[];
}

export interface Situation extends Pick<Context, 'inventory' | 'ownership' | 'group'> {
  dependents: Dependents;
  /** The folded IDs that no longer exist. */
  gone: ReadonlySet<string>;
  /** The folded IDs that are about to be orphaned. */
  orphaned: ReadonlySet<string>;
  /** The release itself is going, so what its kept resources need is orphaned with them instead of being held. */
  isFinalizing: boolean;
}

export function orderDeletes(entries: InventoryEntry[], situation: Situation): DeleteOrder {
  const order: DeleteOrder = { waves: [], orphans: [], failures: [] };
  const left = new Map(entries.map((entry) => [foldId(entry.id), entry]));
  const [gone, orphaned] = [new Set(situation.gone), new Set(situation.orphaned)];
  const dependentsOf = ({ id }: InventoryEntry): Dependent[] =>
    situation.dependents.of(id).filter((dependent) => !gone.has(foldId(dependent.id)));

  // A resource that stays keeps what it depends on, and so on from there.
  for (let size = Infinity; left.size < size;) {
    size = left.size;
    for (const [key, entry] of left) {
      const staying = dependentsOf(entry).filter(({ id }) => !left.has(foldId(id)));
      if (staying.length === 0) continue;
      left.delete(key);
      const verdict = verdictOn(entry, staying, { ...situation, orphaned });
      if (verdict instanceof Error) order.failures.push(verdict);
      else if (verdict) {
        order.orphans.push(verdict);
        orphaned.add(key);
      }
    }
  }

  while (left.size > 0) {
    const all = [...left.values()];
    const free = all.filter((entry) =>
      dependentsOf(entry).every(({ relation }) => relation === 'shares its workload'),
    );
    // None is free where resources refer to each other.
    const candidates = free.length > 0 ? free : all;
    const lowest = Math.min(...candidates.map(({ id }) => rank(id)));
    const wave = candidates.filter(({ id }) => rank(id) === lowest);
    for (const { id } of wave) {
      left.delete(foldId(id));
      gone.add(foldId(id));
    }
    order.waves.push(wave);
  }
  return order;
}

/** What becomes of an entry that others need. Undefined means that it waits, and that the cause is reported elsewhere. */
function verdictOn(
  { id, files }: InventoryEntry,
  staying: Dependent[],
  { inventory, orphaned, ownership, isFinalizing, group }: Situation,
): Orphan | Failure | undefined {
  const mayYetGo = (other: Dependent): boolean =>
    inventory.get(other.id) !== undefined && !orphaned.has(foldId(other.id));
  const isKept = (other: Dependent): boolean => !mayYetGo(other) && ownerOf(other.record) === ownership.owner;
  // A group waits for the release's own resources, but not for those of others.
  if (isGroupId(id)) return staying.some(mayYetGo) ? undefined : { id, cause: 'it is not empty' };

  const dependent = staying.find((each) => !isKept(each)) ?? staying[0];
  const cause = `${shortId(dependent?.id ?? '', group)} ${dependent?.relation ?? ''}`;
  // The release's own application has no file, so no commit could ever free it from what is kept.
  if ((isFinalizing || !files?.length) && staying.every(isKept)) return { id, cause: `${cause} and is kept` };
  return waiting(
    'PruneHeld',
    `${shortId(id)} is not deleted while ${cause}: remove that first, or keep this with retain`,
  );
}

/** Lower ranks go first, where references do not decide. To delete a resource, Radius loads all those above it. */
function rank(id: string): number {
  if (isNamespaceId(id)) return 5;
  if (isGroupId(id) || registeredType(id)) return 4;
  if (objectType(id) === 'apiextensions.k8s.io/CustomResourceDefinition') return 3;
  const { role } = traitsOf(id);
  if (role === 'recipePack' || role === 'settings') return 3;
  return isEnvironmentId(id) ? 2 : isApplicationId(id) || isAwsId(id) ? 1 : 0;
}
