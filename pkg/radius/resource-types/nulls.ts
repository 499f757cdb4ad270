// In Bicep, null leaves an optional property unset. Radius refuses it for any property that has a type.
import { digObject, isJsonObject, type Json, type JsonObject } from '../../base/json/json.ts';
import { childPointer } from '../../base/json/pointer.ts';
import { traitsOf } from '../ids.ts';
import type { TypeSchema } from './schema.ts';

/** A recipe's parameters take any value, and in the patch for a pod null removes a field. */
const ANY_VALUE = /\/(parameters|recipeParameters|runtimes\/kubernetes\/pod)\//;
const KNOWN_IN_OPEN_TYPE =
  /^\/properties\/(application|recipe|resourceProvisioning|secrets)$|^\/properties\/recipe\//;

/** The body without the null properties that Radius would refuse. `schema` is that of a dynamic type. */
export function withoutRefusedNulls(
  id: string,
  body: JsonObject,
  schema: TypeSchema | undefined,
): JsonObject {
  const { family, isOpen } = traitsOf(id);
  const isRefused = (pointer: string): boolean =>
    family === 'applications' || family === 'core'
      ? !ANY_VALUE.test(pointer) && (!isOpen || KNOWN_IN_OPEN_TYPE.test(pointer))
      : (schema?.refusesNull(pointer) ?? false);
  const clean = (value: Json, pointer: string): Json => {
    if (Array.isArray(value)) return value.map((item, index) => clean(item, childPointer(pointer, index)));
    if (!isJsonObject(value)) return value;
    const members = Object.entries(value).flatMap(([key, member]): [string, Json][] => {
      const at = childPointer(pointer, key);
      return member === null && isRefused(at) ? [] : [[key, clean(member, at)]];
    });
    return Object.fromEntries(members);
  };
  return digObject(clean(body, ''));
}
