// Which recipes an environment offers.
import { digArray, digObject, type JsonObject } from '../../base/json/json.ts';
import { DEFAULT_PACK } from '../default-pack.ts';
import { foldId, isCoreEnvironmentId, parseResourceId, resourceId } from '../ids.ts';
import { RECIPE_PACKS_TYPE } from '../resource-types/traits.ts';

export type PropertiesOf = (id: string) => Promise<JsonObject | undefined>;

/** The IDs of an environment's packs. A bare name stands for the pack of that name in the environment's group. */
export function packsOf(id: string, properties: JsonObject): string[] {
  if (!isCoreEnvironmentId(id)) return [];
  const group = parseResourceId(id)?.group ?? '';
  return digArray(properties, 'recipePacks')
    .filter((pack) => typeof pack === 'string')
    .map((pack) => (pack.includes('/') ? pack : resourceId({ group, type: RECIPE_PACKS_TYPE, name: pack })));
}

/** The properties of a body, with its packs named as Radius will store them. */
export function withPackIds(id: string, properties: JsonObject): JsonObject {
  const recipePacks = packsOf(id, properties);
  return recipePacks.length === 0 ? properties : { ...properties, recipePacks };
}

/** The folded types for which these packs have a recipe. */
export async function servedTypes(packs: string[], propertiesOf: PropertiesOf): Promise<Set<string>> {
  const types = packs.map(async (pack) => {
    const { recipes } = (await propertiesOf(pack)) ?? {};
    // The default pack is made just before the first environment that needs it.
    const isToBeMade = recipes === undefined && foldId(pack) === foldId(DEFAULT_PACK.id);
    return Object.keys(digObject(isToBeMade ? DEFAULT_PACK.body.properties.recipes : recipes));
  });
  return new Set((await Promise.all(types)).flat().map((type) => type.toLowerCase()));
}
