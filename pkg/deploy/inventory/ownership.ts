import type { JsonObject } from '../../base/json/json.ts';
import { shortId } from '../../radius/ids.ts';
import { ownerOf } from '../../radius/tags.ts';
import { waiting } from '../../base/failure.ts';
import type { InventoryEntry } from './inventory.ts';

export interface Ownership {
  /** The value of our owner tag. */
  owner: string;
  /** Take what is untagged, or tagged by another cluster. */
  takeOwnership: boolean;
  /** The object with which Radius's own controller holds a resource, if it does. It deletes what it holds. */
  radiusHolder(id: string): Promise<string | undefined>;
  /** Where another owner has put secure values in a resource. */
  secretFields(owner: string, id: string): Promise<string[]>;
  /** What another owner has to do with a resource that carries its tag. */
  standing(owner: string, id: string): Promise<'holds' | 'dropped' | 'foreign'>;
  /** Whether a resource that has no owner left may enter the inventory without a write, and so be deleted one day. */
  mayAdopt(id: string): boolean;
  /** The other release that declares something, if one does. */
  heir(id: string): Promise<string | undefined>;
}

/** Throws if a resource that exists may not be written. */
export async function checkOwnership(
  id: string,
  record: JsonObject,
  entry: InventoryEntry | undefined,
  ownership: Ownership,
): Promise<void> {
  const owner = ownerOf(record);
  if (owner === ownership.owner) return;
  const holder = await ownership.radiusHolder(id);
  if (holder !== undefined) {
    throw waiting(
      'OwnershipConflict',
      `${shortId(id)} is held by Radius's own controller, through ${holder}: follow docs/migration.md`,
    );
  }
  // Any client's PUT drops the tags that it does not send, but what we deployed is still ours.
  if (owner === undefined && entry?.fingerprint !== undefined) return;

  const standing = owner === undefined ? 'foreign' : await ownership.standing(owner, id);
  if (standing === 'dropped' || (standing === 'foreign' && ownership.takeOwnership)) return;
  const problem =
    standing === 'holds'
      ? `belongs to the release ${owner?.slice(owner.indexOf('/') + 1) ?? ''}: remove it there, or refer to it as existing`
      : `${owner === undefined ? 'exists and no release owns it' : `belongs to ${owner} in another cluster`}: set takeOwnership to overwrite it`;
  throw waiting('OwnershipConflict', `${shortId(id)} ${problem}`);
}
