import type { Address } from '../radius/api.ts';
import { CORE_API_VERSION, groupId } from '../radius/ids.ts';
import type { Context } from './context.ts';
import { ownerOf, withOwnerTag } from './ownership.ts';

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

export async function createGroup({ observer, ownership, group }: Context): Promise<void> {
  const address = groupAddress(group);
  try {
    await observer.radius.put(
      address,
      withOwnerTag({ location: 'global' }, ownership.owner),
      undefined,
      observer.signal,
    );
    observer.forget(address.id);
  } catch (error) {
    // Another release of the group may have been quicker.
    observer.forget(address.id);
    if ((await observer.read(address.id, address.apiVersion)) === undefined) throw error;
  }
}
