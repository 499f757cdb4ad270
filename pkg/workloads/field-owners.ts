import { digObject, isJsonObject, type JsonObject } from '../base/json/json.ts';
import { childPointer, omitPointers, pointerSegments } from '../base/json/pointer.ts';

const RADIUS_MANAGER = 'radius-rp';

/**
 * Radius applies without force, so a field that someone else has set fails each redeploy. This hands
 * such fields of the spec to Radius, whose next apply then resets or removes them. An ignored field
 * goes to nobody: Radius may set it, but does not remove it. Undefined means that nothing is to do.
 */
export function returnFieldsToRadius(
  managedFields: JsonObject[],
  ignored: string[],
): JsonObject[] | undefined {
  const radius = managedFields.find(
    ({ manager, operation }) => manager === RADIUS_MANAGER && operation === 'Apply',
  );
  const foreign = managedFields.filter(
    (entry) => entry !== radius && 'f:spec' in digObject(entry, 'fieldsV1'),
  );
  if (radius === undefined || foreign.length === 0) return undefined;

  const unclaimed = ignored.map((pointer) =>
    pointerSegments(pointer).reduce((path, key) => childPointer(path, `f:${key}`), ''),
  );
  const taken = foreign.map((entry) =>
    omitPointers({ 'f:spec': digObject(entry, 'fieldsV1', 'f:spec') }, unclaimed),
  );
  return managedFields.flatMap((entry) => {
    if (entry === radius)
      return [{ ...entry, fieldsV1: taken.filter(isJsonObject).reduce(union, digObject(entry, 'fieldsV1')) }];
    if (!foreign.includes(entry)) return [entry];
    const { 'f:spec': spec, ...others } = digObject(entry, 'fieldsV1');
    return Object.keys(others).length === 0 ? [] : [{ ...entry, fieldsV1: others }];
  });
}

function union(one: JsonObject, other: JsonObject): JsonObject {
  const keys = new Set([...Object.keys(one), ...Object.keys(other)]);
  return Object.fromEntries([...keys].map((key) => [key, union(digObject(one, key), digObject(other, key))]));
}
