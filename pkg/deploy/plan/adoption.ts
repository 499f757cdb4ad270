// A resource that has to be replaced cannot be written, so a release that inherits one has to take it over another way.
import type { JsonObject } from '../../base/json/json.ts';
import type { Address } from '../../radius/api.ts';
import { ownerOf } from '../../radius/tags.ts';
import type { ResourceNode } from '../graph/graph.ts';
import type { InventoryEntry } from '../inventory/inventory.ts';
import { replacementNeed, replacementRequired } from './compare/replacement.ts';
import { checkRecipeIsKept } from './compare/retention.ts';
import type { Round } from './context.ts';

/** The entry with which a resource may enter the inventory unwritten, if it may. Call it after `checkOwnership`. */
export function adoptableEntry(
  { id, apiVersion }: Address,
  record: JsonObject,
  { inventory, ownership }: Round,
): InventoryEntry[] {
  const owner = ownerOf(record) ?? '';
  if (owner === ownership.owner) return [{ id, apiVersion, formerOwner: undefined }];
  const isInherited = inventory.get(id)?.formerOwner !== undefined || ownership.mayAdopt(id);
  return isInherited ? [{ id, apiVersion, formerOwner: owner }] : [];
}

/** Throws if Radius cannot change the resource into that body, or only by discarding what has to be kept. */
export async function checkReplacement(
  { step, deployment }: ResourceNode,
  body: JsonObject,
  record: JsonObject | undefined,
  round: Round,
): Promise<void> {
  const locate = (): string => deployment.locate(step.origin);
  checkRecipeIsKept({ locate, id: step.id, body, record }, round);
  const need = await replacementNeed(step, body, record, round);
  if (need === undefined) return;
  const isOthers = record !== undefined && adoptableEntry(step, record, round).length === 0;
  throw replacementRequired(locate(), step.id, need, isOthers);
}
