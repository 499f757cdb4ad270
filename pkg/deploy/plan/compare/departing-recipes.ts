import { findMember } from '../../../arm/template.ts';
import { canonicalJson, digArray, digObject, type JsonObject } from '../../../base/json/json.ts';
import { foldId, isCoreEnvironmentId, isEnvironmentId, traitsOf } from '../../../radius/ids.ts';
import { traitsOfType } from '../../../radius/resource-types/traits.ts';
import { withoutDefaults } from './fingerprint.ts';

/**
 * Radius cannot delete a resource without its recipe. So an environment or pack keeps the recipes of
 * the types that are about to be pruned. Undefined means that it was going to lose none of those.
 */
export function keepDepartingRecipes(
  id: string,
  body: JsonObject,
  live: JsonObject,
  departingTypes: Set<string>,
): JsonObject | undefined {
  const [wanted, stored] = [digObject(body, 'properties'), digObject(live, 'properties')];
  const kept = { ...wanted };

  if ((isEnvironmentId(id) && !isCoreEnvironmentId(id)) || traitsOf(id).role === 'recipePack') {
    // Without Radius's defaults, the kept body is the one that was deployed, which saves a write.
    for (const [served, recipes] of Object.entries(digObject(withoutDefaults(stored), 'recipes'))) {
      if (!departingTypes.has(served.toLowerCase())) continue;
      const [key, staying] = findMember(digObject(wanted, 'recipes'), served) ?? [served];
      // An environment has named recipes for a type, where a pack has one.
      const merged = isEnvironmentId(id)
        ? { ...digObject(recipes), ...digObject(staying) }
        : (staying ?? recipes);
      kept.recipes = { ...digObject(kept, 'recipes'), [key]: merged };
    }
  }
  if (
    isCoreEnvironmentId(id) &&
    departingTypes.values().some((each) => traitsOfType(each).family === 'dynamic')
  ) {
    const fold = (pack: unknown): string => foldId(String(pack));
    const [before, after] = [stored, wanted].map((properties) =>
      digArray(properties, 'recipePacks').map(fold),
    );
    // With a new pack beside the old ones, a type could have two recipes, which Radius refuses.
    const isPureRemoval =
      before && after && after.length < before.length && after.every((pack) => before.includes(pack));
    if (isPureRemoval) kept.recipePacks = digArray(stored, 'recipePacks');
  }
  return canonicalJson(kept) === canonicalJson(wanted) ? undefined : { ...body, properties: kept };
}
