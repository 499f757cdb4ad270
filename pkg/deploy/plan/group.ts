import type { JsonObject } from '../../base/json/json.ts';
import type { Address } from '../../radius/api.ts';
import { CORE_API_VERSION, foldId, groupId, parseResourceId } from '../../radius/ids.ts';
import type { Observer } from '../../radius/observer.ts';
import type { Context } from './context.ts';
import { ownerOf, withOwnerTag } from '../inventory/ownership.ts';

export function groupAddress(group: string): Address {
  return { id: groupId(group), apiVersion: CORE_API_VERSION };
}

/** Enters the group in the inventory if this release made it or is about to. Returns whether it is missing. */
export async function recordGroup({ observer, inventory, ownership, group }: Context): Promise<boolean> {
  const address = groupAddress(group);
  const live = await observer.read(address.id, address.apiVersion);
  if (live === undefined || ownerOf(live.record) === ownership.owner) inventory.set(address);
  else inventory.remove(address.id);
  return live === undefined;
}

/** Another owner's record shows that the group exists. With none of its own there, this release did not make it. */
export function isInOthersGroup({ observer, inventory, ownership, group }: Context): boolean {
  const owners = [...observer.recordsRead].flatMap(([id, record]) =>
    parseResourceId(id)?.group === foldId(group) ? [ownerOf(record)] : [],
  );
  return owners.length > 0 && !owners.includes(ownership.owner) && !inventory.get(groupId(group));
}

export function createGroup({ observer, ownership, group }: Context): Promise<void> {
  return createIfAbsent(groupAddress(group), withOwnerTag({ location: 'global' }, ownership.owner), observer);
}

/** For what releases share, so that any of them may be the first. */
export async function createIfAbsent(address: Address, body: JsonObject, observer: Observer): Promise<void> {
  const exists = async (): Promise<boolean> =>
    (await observer.read(address.id, address.apiVersion)) !== undefined;
  if (await exists()) return;
  try {
    await observer.write(address, body, undefined);
  } catch (error) {
    if (!(await exists())) throw error;
  }
}
