import type { JsonObject } from '../../base/json/json.ts';
import { ownerOf } from '../../radius/tags.ts';
import { type InventoryEntry, UNCERTAIN } from '../inventory/inventory.ts';

/**
 * What a release has to do with a resource that exists, and that it declares with `@onlyIfNotExists()`. One that
 * it has only `found` is not its own. Only one that is `unfinished` is written, since its write has not been seen to succeed.
 */
export function standingOf(
  record: JsonObject,
  entry: InventoryEntry | undefined,
  owner: string,
): 'found' | 'created' | 'unfinished' {
  // Any client's PUT drops the tags that it does not send, but what we deployed is still ours.
  const author = ownerOf(record) ?? (entry?.fingerprint === undefined ? undefined : owner);
  if (entry === undefined || author !== owner) return 'found';
  return (entry.fingerprint ?? UNCERTAIN) === UNCERTAIN ? 'unfinished' : 'created';
}
