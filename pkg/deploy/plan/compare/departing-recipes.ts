// Radius cannot delete a resource without its recipe. So an environment or pack keeps the recipes that a prune will need.
import { findMember } from '../../../arm/template.ts';
import { canonicalJson, digObject, type JsonObject } from '../../../base/json/json.ts';
import { usesDefaultPack } from '../../../radius/default-pack.ts';
import { foldedType, foldId, isCoreEnvironmentId, isEnvironmentId, traitsOf } from '../../../radius/ids.ts';
import { packsOf, type PropertiesOf, servedTypes } from '../../../radius/recipes/packs.ts';
import { SECRETS_TYPE } from '../../../radius/resource-types/traits.ts';
import type { Round } from '../context.ts';
import { withoutDefaults } from './fingerprint.ts';

/** The body with those recipes. Undefined means that it was going to lose none of them. */
export async function keepDepartingRecipes(
  id: string,
  body: JsonObject,
  live: JsonObject,
  { undeclared, propertiesOf }: Pick<Round, 'undeclared' | 'propertiesOf'>,
): Promise<JsonObject | undefined> {
  const { role } = traitsOf(id);
  if (undeclared.length === 0 || (role !== 'environment' && role !== 'recipePack')) return undefined;
  const departing = new Set(undeclared.map((entry) => foldedType(entry.id)));
  // Any of these may take a managed secret with it.
  if (undeclared.some((entry) => traitsOf(entry.id).family === 'dynamic'))
    departing.add(SECRETS_TYPE.toLowerCase());

  const wanted = digObject(body, 'properties');
  const kept = isCoreEnvironmentId(id)
    ? await keptPacks(id, body, live, departing, propertiesOf)
    : keptRecipes(id, body, live, departing);
  const properties = { ...wanted, ...kept };
  return canonicalJson(properties) === canonicalJson(wanted) ? undefined : { ...body, properties };
}

function keptRecipes(id: string, body: JsonObject, live: JsonObject, departing: Set<string>): JsonObject {
  const wanted = digObject(body, 'properties', 'recipes');
  // Without Radius's defaults, the kept body is the one that was deployed, which saves a write.
  const kept = Object.entries(digObject(withoutDefaults(digObject(live, 'properties')), 'recipes'))
    .filter(([served]) => departing.has(served.toLowerCase()))
    .map(([served, recipes]) => {
      const [key, staying] = findMember(wanted, served) ?? [served];
      // An environment has named recipes for a type, where a pack has one.
      const merged = isEnvironmentId(id)
        ? { ...digObject(recipes), ...digObject(staying) }
        : (staying ?? recipes);
      return [key, merged] as const;
    });
  return kept.length === 0 ? {} : { recipes: { ...wanted, ...Object.fromEntries(kept) } };
}

async function keptPacks(
  id: string,
  body: JsonObject,
  live: JsonObject,
  departing: Set<string>,
  propertiesOf: PropertiesOf,
): Promise<JsonObject> {
  const packsIn = (holder: JsonObject): string[] => packsOf(id, digObject(holder, 'properties'));
  const isAmong = (packs: string[], pack: string): boolean => packs.map(foldId).includes(foldId(pack));
  const served = (packs: string[]): Promise<Set<string>> => servedTypes(packs, propertiesOf);
  const [before, after] = [packsIn(live), packsIn(body)];
  const leaving = before.filter((pack) => !isAmong(after, pack));
  if (leaving.length === 0) return {};

  const offered = await served(after);
  const needed: string[] = [];
  for (const pack of leaving)
    if (!(await served([pack])).isDisjointFrom(departing.difference(offered))) needed.push(pack);
  if (needed.length === 0) return {};
  if ((await served(needed)).isDisjointFrom(offered)) {
    const staying = before.filter((pack) => isAmong([...after, ...needed], pack));
    return { recipePacks: [...staying, ...after.filter((pack) => !isAmong(before, pack))] };
  }
  // Radius refuses two packs with one type. So the new packs wait for the prune, unless a new resource may need them first.
  const canWait = usesDefaultPack(body) || offered.isSubsetOf(await served(before));
  return canWait ? { recipePacks: before } : {};
}
