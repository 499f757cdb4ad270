// Updates that would undo what `retain` or the prune tag promises, although they delete no resource.
import { UNKNOWN_MASK } from '../../../arm/value.ts';
import { stalled } from '../../../base/failure.ts';
import { dig, digString, type JsonObject } from '../../../base/json/json.ts';
import { shortId, traitsOf } from '../../../radius/ids.ts';
import { isPruneDisabled, PRUNE_TAG } from '../../../radius/tags.ts';
import type { Context } from '../context.ts';
import { wasNeverDeployed } from './replacement.ts';

export interface Update {
  /** Finds the file and line of the declaration. */
  locate: () => string;
  id: string;
  /** What only Radius's engine will know is masked. */
  body: JsonObject;
  record: JsonObject | undefined;
}

/** Throws if a resource that must be kept could get another recipe, since Radius then discards what the old one made. */
export function checkRecipeIsKept(
  { locate, id, body, record }: Update,
  { inventory, retention }: Pick<Context, 'inventory' | 'retention'>,
): void {
  if (record === undefined || !traitsOf(id).takesRecipe) return;
  const [wanted, stored] = [body, record].map(recipeName);
  if (wanted === undefined || stored === undefined || wanted === stored) return;
  // A misspelt recipe has made nothing, and has to be corrected.
  if (wasNeverDeployed(inventory.get(id), record)) return;
  const cause = retention?.(id) ?? (isPruneDisabled(record) ? `it is tagged ${PRUNE_TAG}: disabled` : '');
  if (!cause) return;
  throw stalled(
    'ReplacementRequired',
    wanted === UNKNOWN_MASK
      ? `${locate()}: only Radius's engine will know the recipe of ${shortId(id)}, and another one would discard what it holds, but ${cause}. Give recipe.name as text or as a parameter, in properties that are written out`
      : `${locate()}: another recipe would discard what ${shortId(id)} holds, but ${cause}. Declare a new resource and move the data there, or revert`,
  );
}

/** Undefined if no recipe runs, and masked if only Radius's engine will know it. */
function recipeName(holder: JsonObject): string | undefined {
  if (digString(holder, 'properties', 'resourceProvisioning') === 'manual') return undefined;
  const name = dig(holder, 'properties', 'recipe', 'name');
  if ([holder.properties, dig(holder, 'properties', 'recipe')].includes(UNKNOWN_MASK)) return UNKNOWN_MASK;
  return typeof name === 'string' && name !== '' ? name : 'default';
}

/** Throws if Radius's engine would erase the tag that alone protects a resource, and that Bicep cannot declare. */
export function checkTagIsKept(
  { locate, id, body, record }: Update,
  { retention }: Pick<Context, 'retention'>,
): void {
  if (traitsOf(id).family !== 'dynamic' || !isPruneDisabled(record)) return;
  if (dig(body, 'tags', PRUNE_TAG) !== undefined || retention?.(id) !== undefined) return;
  throw stalled(
    'BuildFailed',
    `${locate()}: Radius's engine would erase the tag ${PRUNE_TAG} that keeps ${shortId(id)}. Add the resource to the release's retain, or remove the tag`,
  );
}
