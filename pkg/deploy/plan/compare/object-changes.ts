import { isValueObject, type Value, type ValueObject } from '../../../arm/value.ts';
import { dig, digObject, isJsonObject, type Json, type JsonObject } from '../../../base/json/json.ts';
import { objectType } from '../../../kube/object-id.ts';
import { type FieldChange, fieldChanges } from './field-changes.ts';
import type { InventoryEntry } from '../../inventory/inventory.ts';

/** How a manifest differs from a Kubernetes object, in the fields that are declared or last were. */
export function objectChanges(
  id: string,
  manifest: ValueObject,
  record: JsonObject,
  entry: InventoryEntry | undefined,
): FieldChange[] {
  const isSecret = objectType(id) === 'core/Secret';
  return fieldChanges(manifest, declaredPart(manifest, record.object, record.applied), {
    secretFields: entry && !isSecret ? (entry.secretFields ?? []) : undefined,
    mayHaveBeenDeclared: () => true,
  });
}

function declaredPart(
  wanted: Value | undefined,
  live: Json | undefined,
  applied: Json | undefined,
): Json | undefined {
  if (wanted === undefined) return applied;
  if (Array.isArray(wanted) && Array.isArray(live)) {
    const earlier = Array.isArray(applied) ? applied : [];
    return live
      .slice(0, Math.max(wanted.length, earlier.length))
      .map((item, index) => declaredPart(wanted[index], item, earlier[index]) ?? null);
  }
  if (!isValueObject(wanted) || !isJsonObject(live)) return live;
  const members = Object.entries(wanted).flatMap(([key, member]): [string, Json][] => {
    const part = declaredPart(member, dig(live, key), dig(applied, key));
    return part === undefined ? [] : [[key, part]];
  });
  return { ...digObject(applied), ...Object.fromEntries(members) };
}
