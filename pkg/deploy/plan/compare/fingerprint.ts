import { findMember } from '../../../arm/template.ts';
import {
  dig,
  digArray,
  digObject,
  digString,
  isJsonObject,
  type Json,
  type JsonObject,
} from '../../../base/json/json.ts';
import type { Address } from '../../../radius/api.ts';
import { foldedType, foldId, parseResourceId, traitsOf } from '../../../radius/ids.ts';
import type { Observer } from '../../../radius/observer.ts';
import { DEFAULT_PACK } from '../../../radius/default-pack.ts';
import { isUnfinished } from '../../../radius/polling.ts';
import { writeTagsOf } from '../../../radius/tags.ts';
import { keyedDigest } from '../../inventory/digest.ts';
import { missingDependency } from '../../graph/resolver.ts';

/** A body, and all that Radius reads when it deploys it. */
export const PARTS = ['body', 'application', 'environment', 'recipe', 'connections'] as const;
export type Part = (typeof PARTS)[number];

/** A digest of each part, or undefined for one that waits for another resource's deployment. */
export type Fingerprint = (string | undefined)[];

export interface Surroundings {
  observer: Observer;
  /** Whether a resource is still to be written, so that its record says nothing yet. */
  isPending: (id: string) => boolean;
  /** The properties that a pending environment, application or recipe pack will have, by folded ID. */
  predicted?: Map<string, JsonObject>;
}

const BODY_LENGTH = 16;
/**
 * What a part has come to cover since fingerprints were first stored has a digest of its own, after this sign.
 * A stored part without one still matches, so an upgrade deploys nothing.
 */
const SUPPLEMENT = '~';

class NotKnownYet extends Error {}

export function fingerprint(
  key: Buffer,
  { id, apiVersion }: Address,
  body: JsonObject,
  surroundings: Surroundings,
): Promise<Fingerprint> {
  const environment = (): Promise<JsonObject> => environmentOf(body, surroundings);
  const readers: Record<Part, () => Promise<Json>> = {
    body: () => Promise.resolve([apiVersion, body]),
    application: () => readSettings(dig(body, 'properties', 'application'), surroundings),
    // A change to another type's recipe must not redeploy this resource.
    environment: () => environment().then(({ recipes, recipePacks, recipeParameters, ...rest }) => rest),
    recipe: async () => (usesRecipe(body) ? readRecipe(id, body, await environment(), surroundings) : null),
    connections: () => readConnections(body, surroundings),
  };
  const supplements: Partial<Record<Part, (main: Json) => Promise<Json[]>>> =
    traitsOf(id).family === 'dynamic'
      ? {
          recipe: async (main) => readRecipeSettings(main, await environment(), surroundings),
          connections: () => readOpaqueSources(body, surroundings),
        }
      : {};
  return Promise.all(
    PARTS.map(async (part) => {
      try {
        const main = await readers[part]();
        const digest = keyedDigest(key, main, part === 'body' ? BODY_LENGTH : 8);
        const more = part in supplements ? await supplements[part]?.(main) : undefined;
        return more?.length ? digest + SUPPLEMENT + keyedDigest(key, more, 8) : digest;
      } catch (error) {
        if (error instanceof NotKnownYet) return undefined;
        throw error;
      }
    }),
  );
}

/** The fingerprint, or a part of one, as a version that knew no supplements would have stored it. */
export function withoutSupplements(text: string): string {
  return text.replace(/~[^.]*/g, '');
}

/** The first part of a fingerprint needs no read, so the inventory alone can show that a body has changed. */
export function hasSameBody(
  key: Buffer,
  { apiVersion }: Address,
  body: JsonObject,
  stored: string | undefined,
): boolean {
  return stored?.split('.')[0] === keyedDigest(key, [apiVersion, body], BODY_LENGTH);
}

/** The settings of the environment that a resource is in, directly or through its application. */
export async function environmentOf(body: JsonObject, surroundings: Surroundings): Promise<JsonObject> {
  const { environment, application } = digObject(body, 'properties');
  return readSettings(
    environment ?? (await readSettings(application, surroundings)).environment,
    surroundings,
  );
}

/** As it is stored, or undefined while a part is unknown. */
export function formatFingerprint(parts: Fingerprint): string | undefined {
  return parts.includes(undefined) ? undefined : parts.join('.');
}

/** The parts that are known to differ from a stored fingerprint. All do, if that is absent or uncertain. */
export function changedParts(parts: Fingerprint, stored: string | undefined): Part[] {
  const before = stored?.split('.') ?? [];
  return before.length === PARTS.length
    ? PARTS.filter((_part, index) => {
        const part = parts[index];
        return part !== undefined && part !== before[index] && withoutSupplements(part) !== before[index];
      })
    : ['body'];
}

/** Radius takes nothing from the record of an `Applications.Core` container. */
export function connectionSources(body: JsonObject): string[] {
  return Object.values(digObject(body, 'properties', 'connections'))
    .flatMap((connection) => digString(connection, 'source') ?? [])
    .filter((source) => parseResourceId(source) !== undefined && !traitsOf(source).isDeployment)
    .sort();
}

function usesRecipe(body: JsonObject): boolean {
  return digString(body, 'properties', 'resourceProvisioning') !== 'manual';
}

async function readRecipe(
  id: string,
  body: JsonObject,
  environment: JsonObject,
  surroundings: Surroundings,
): Promise<Json> {
  const forType = (holder: JsonObject, field: string): Json | undefined =>
    findMember(digObject(holder, field), foldedType(id))?.[1];
  const packs = await Promise.all(
    digArray(environment, 'recipePacks').map((pack) => readSettings(pack, surroundings)),
  );
  return [
    dig(forType(environment, 'recipes'), digString(body, 'properties', 'recipe', 'name') ?? 'default') ??
      null,
    forType(environment, 'recipeParameters') ?? null,
    ...packs.flatMap((pack) => forType(pack, 'recipes') ?? []),
  ];
}

/** An environment has settings for each kind of recipe, such as `terraformSettings`. */
function readRecipeSettings(
  recipes: Json,
  environment: JsonObject,
  surroundings: Surroundings,
): Promise<Json[]> {
  const kinds = (Array.isArray(recipes) ? recipes : []).flatMap((recipe) => digString(recipe, 'kind') ?? []);
  const ids = kinds.flatMap((kind) => digString(environment, `${kind}Settings`) ?? []);
  return Promise.all(ids.map((id) => readSettings(id, surroundings)));
}

/**
 * Of a container only the recipe's outputs count, so that a new image does not ripple through its callers.
 * The record of a secret shows no value, but it shows which write has made it.
 */
async function readOpaqueSources(body: JsonObject, surroundings: Surroundings): Promise<Json[]> {
  const reads = connectionSources(body).map(async (source): Promise<Json[]> => {
    const { role } = traitsOf(source);
    if (role !== 'container' && role !== 'secret') return [];
    const present = closesCircle(source, surroundings) ? await surroundings.observer.read(source) : undefined;
    const record = present?.record ?? (await readRecord(source, surroundings));
    return [
      role === 'secret' ? writeTagsOf(record) : digObject(record, 'properties', 'status', 'computedValues'),
    ];
  });
  return (await Promise.all(reads)).flat();
}

/** Containers may connect to each other, and then one is compared before its source. A later round sees if that changes. */
export function closesCircle(source: string, { predicted }: Pick<Surroundings, 'predicted'>): boolean {
  return traitsOf(source).role === 'container' && !predicted?.has(foldId(source));
}

/** Radius drops a dynamic resource's outputs with each write, and has none until one succeeds. */
export async function connectsToUnfinished(body: JsonObject, observer: Observer): Promise<boolean> {
  const sources = connectionSources(body).filter((source) => traitsOf(source).family === 'dynamic');
  const found = await Promise.all(sources.map((source) => observer.read(source)));
  return found.some((live) => isUnfinished(live?.record));
}

function readConnections(body: JsonObject, surroundings: Surroundings): Promise<Json[]> {
  return Promise.all(
    connectionSources(body)
      .filter((source) => traitsOf(source).role !== 'container')
      .map(async (source) => {
        const { provisioningState, status, ...properties } = digObject(
          await readRecord(source, surroundings),
          'properties',
        );
        const { outputResources, recipe, ...computed } = digObject(status);
        const secrets = traitsOf(source).listsSecrets ? await surroundings.observer.secrets(source) : null;
        return [properties, computed, secrets];
      }),
  );
}

/** What the author of an environment, application or pack set, the same before and after Radius stores it. */
async function readSettings(id: Json | undefined, surroundings: Surroundings): Promise<JsonObject> {
  if (typeof id !== 'string' || parseResourceId(id) === undefined) return {};
  const predicted = surroundings.isPending(id) ? surroundings.predicted?.get(foldId(id)) : undefined;
  const { provisioningState, status, referencedBy, ...settings } =
    predicted ?? digObject(await readRecord(id, surroundings), 'properties');
  return digObject(withoutDefaults(settings));
}

async function readRecord(id: string, { observer, isPending }: Surroundings): Promise<JsonObject> {
  if (isPending(id)) throw new NotKnownYet();
  const record =
    (await observer.read(id))?.record ??
    (foldId(id) === foldId(DEFAULT_PACK.id) ? DEFAULT_PACK.body : undefined);
  if (record === undefined) throw missingDependency(id);
  return record;
}

/** Radius fills in false and empty values. In a recipe's parameters they are the author's own. */
export function withoutDefaults(value: Json): Json | undefined {
  if (Array.isArray(value))
    return value.length === 0 ? undefined : value.map((item) => withoutDefaults(item) ?? null);
  if (!isJsonObject(value)) return value === false || value === '' || value === null ? undefined : value;
  const members = Object.entries(value).flatMap(([key, member]): [string, Json][] => {
    const kept =
      /parameters$/i.test(key) && Object.keys(digObject(member)).length > 0
        ? member
        : withoutDefaults(member);
    return kept === undefined ? [] : [[key, kept]];
  });
  return members.length === 0 ? undefined : Object.fromEntries(members);
}
