import { dig, digArray, digObject, type JsonObject } from '../base/json/json.ts';
import { CORE_NAMESPACES, isCoreEnvironmentId, resourceId } from './ids.ts';
import { RECIPE_PACKS_TYPE } from './resource-types/traits.ts';

/** The commit of Radius's recipes that its version 0.60 uses. */
const RECIPES_TAG = '3143b4bb0aecdc1999a34a5f9563f19bd6b96dfb';

function recipe(type: string, more: JsonObject = {}): [string, JsonObject] {
  const image = type.slice(type.indexOf('/') + 1).toLowerCase();
  return [
    type,
    { kind: 'bicep', source: `ghcr.io/radius-project/kube-recipes/${image}:${RECIPES_TAG}`, ...more },
  ];
}

/** What `rad deploy` makes for an environment without packs. It is shared, so no release owns or deletes it. */
export const DEFAULT_PACK = {
  group: 'default',
  id: resourceId({ group: 'default', type: RECIPE_PACKS_TYPE, name: 'default' }),
  apiVersion: CORE_NAMESPACES['Radius.Core'],
  body: {
    location: 'global',
    properties: {
      recipes: Object.fromEntries([
        recipe('Radius.Compute/containers'),
        recipe('Radius.Compute/persistentVolumes'),
        recipe('Radius.Compute/routes', {
          parameters: { gatewayName: 'radius', gatewayNamespace: 'radius-system' },
        }),
        recipe('Radius.Security/secrets'),
        recipe('Radius.Data/mySqlDatabases'),
      ]),
    },
  },
};

export function withDefaultPack(id: string, body: JsonObject): JsonObject {
  if (!isCoreEnvironmentId(id) || digArray(body, 'properties', 'recipePacks').length > 0) return body;
  return { ...body, properties: { ...digObject(body, 'properties'), recipePacks: [DEFAULT_PACK.id] } };
}

/** Likewise for a body in a template, where an expression may yet give packs. */
export function withDefaultPackInTemplate(type: string, body: JsonObject): JsonObject {
  const isOpen = [body.properties, dig(body, 'properties', 'recipePacks')].some(
    (part) => typeof part === 'string',
  );
  const hasLoop = digArray(body, 'properties', 'copy').some((loop) => dig(loop, 'name') === 'recipePacks');
  return isOpen || hasLoop ? body : withDefaultPack(resourceId({ group: 'any', type, name: 'any' }), body);
}

export function usesDefaultPack(body: JsonObject): boolean {
  return digArray(body, 'properties', 'recipePacks').includes(DEFAULT_PACK.id);
}
