import { createHmac } from 'node:crypto';
import { findMember } from '../arm/template.ts';
import { canonicalJson, dig, digString, isJsonObject, type Json, type JsonObject } from '../json/json.ts';
import type { Address } from '../radius/api.ts';
import { foldedType, parseResourceId } from '../radius/ids.ts';
import type { Observer } from '../radius/observer.ts';
import { missingDependency } from './resolver.ts';

/** The types whose secrets Radius hands to a container that connects to them. */
const HAS_SECRETS = /^applications\.(datastores\/|messaging\/|core\/extenders$)/;

/** The resources that Radius reads when it deploys one. */
export interface Surroundings {
  observer: Observer;
  /** Whether a resource is still to be written, so that its record says nothing yet. */
  isPending: (id: string) => boolean;
}

class NotKnownYet extends Error {}

/**
 * Sums up a body and all that Radius reads when it deploys it, or gives undefined while part of that
 * is pending. It is keyed, because bodies hold secrets that a plain hash would let anyone guess at.
 */
export async function fingerprint(
  key: Buffer,
  { id, apiVersion }: Address,
  body: JsonObject,
  surroundings: Surroundings,
): Promise<string | undefined> {
  try {
    const [placement, connections] = await Promise.all([
      readPlacement(id, body, surroundings),
      readConnections(body, surroundings),
    ]);
    const summary = canonicalJson({ apiVersion, body, ...placement, connections });
    return createHmac('sha256', key).update(summary).digest('base64url').slice(0, 22);
  } catch (error) {
    if (error instanceof NotKnownYet) return undefined;
    throw error;
  }
}

async function readPlacement(id: string, body: JsonObject, surroundings: Surroundings): Promise<JsonObject> {
  const application = await readProperties(digString(body, 'properties', 'application'), surroundings);
  const environmentId = digString(body, 'properties', 'environment') ?? digString(application, 'environment');
  // A change to another type's recipe must not redeploy this resource.
  const { recipes, recipePacks, recipeParameters, ...environment } = await readProperties(
    environmentId,
    surroundings,
  );

  const forType = (byType: Json | undefined): Json =>
    (isJsonObject(byType) ? findMember(byType, foldedType(id))?.[1] : undefined) ?? null;
  const packs = await Promise.all(
    (Array.isArray(recipePacks) ? recipePacks : []).map((pack) => readProperties(pack, surroundings)),
  );
  const isManual = digString(body, 'properties', 'resourceProvisioning') === 'manual';
  const recipe = [
    dig(forType(recipes), digString(body, 'properties', 'recipe', 'name') ?? 'default') ?? null,
    forType(recipeParameters),
    ...packs.map((pack) => forType(pack.recipes)).filter((found) => found !== null),
  ];
  return { application, environment, recipe: isManual ? null : recipe };
}

function readConnections(body: JsonObject, surroundings: Surroundings): Promise<Json[]> {
  const connections = dig(body, 'properties', 'connections');
  const sources = Object.values(isJsonObject(connections) ? connections : {})
    .flatMap((connection) => digString(connection, 'source') ?? [])
    // Radius takes nothing from a container's record, so a new image does not ripple through its callers.
    .filter((source) => !foldedType(source).endsWith('/containers'));
  return Promise.all(
    sources
      .sort()
      .map(async (source) => [
        await readProperties(source, surroundings),
        HAS_SECRETS.test(foldedType(source)) ? await surroundings.observer.secrets(source) : null,
      ]),
  );
}

/** A resource's properties without Radius's bookkeeping. Empty for anything but a Radius ID. */
async function readProperties(
  id: Json | undefined,
  { observer, isPending }: Surroundings,
): Promise<JsonObject> {
  if (typeof id !== 'string' || parseResourceId(id) === undefined) return {};
  if (isPending(id)) throw new NotKnownYet();
  const live = await observer.read(id);
  if (live === undefined) throw missingDependency(id);

  const { provisioningState, status, referencedBy, ...properties } = objectAt(live.record, 'properties');
  const { outputResources, recipe, ...computed } = isJsonObject(status) ? status : ({} as JsonObject);
  return { ...properties, status: computed };
}

function objectAt(value: JsonObject, key: string): JsonObject {
  const found = value[key];
  return isJsonObject(found) ? found : {};
}
