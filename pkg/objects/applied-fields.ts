import {
  canonicalJson,
  dig,
  digArray,
  digObject,
  isJsonObject,
  type Json,
  type JsonObject,
  parseJson,
} from '../base/json/json.ts';

/** What each manager owns of one value, in Kubernetes's FieldsV1 format. */
interface Owners {
  ours: JsonObject;
  all: JsonObject[];
}

/**
 * The part of an object that a manager has applied and still owns. Whoever changes or removes one of
 * those fields takes it out of this part, and whoever adds another leaves this part as it is.
 */
export function appliedFields(object: JsonObject, manager: string): JsonObject {
  const entries = digArray(object, 'metadata', 'managedFields');
  const ours = entries.find((each) => dig(each, 'manager') === manager && dig(each, 'operation') === 'Apply');
  const all = entries.map((each) => digObject(each, 'fieldsV1'));
  return selectMembers(object, { ours: digObject(ours, 'fieldsV1'), all });
}

function select(value: Json, owners: Owners): Json {
  // Nobody owns a part of it, so it is owned as a whole.
  if (owners.all.every((fields) => Object.keys(fields).length === 0)) return value;
  if (!Array.isArray(value)) return isJsonObject(value) ? selectMembers(value, owners) : value;
  return value.flatMap((item) => {
    const key = Object.keys(owners.ours).find((each) => namesItem(each, item));
    return key === undefined ? [] : [select(item, within(owners, key))];
  });
}

function selectMembers(object: JsonObject, owners: Owners): JsonObject {
  return Object.fromEntries(
    Object.entries(object)
      .filter(([key]) => Object.hasOwn(owners.ours, `f:${key}`))
      .map(([key, member]) => [key, select(member, within(owners, `f:${key}`))]),
  );
}

function within({ ours, all }: Owners, key: string): Owners {
  return { ours: digObject(ours, key), all: all.map((fields) => digObject(fields, key)) };
}

/** An item goes by its value (`v:`) or by some of its members (`k:`). */
function namesItem(key: string, item: Json): boolean {
  if (!/^[kv]:/.test(key)) return false;
  const named = parseJson(key.slice(2));
  return key.startsWith('v:')
    ? canonicalJson(named) === canonicalJson(item)
    : Object.entries(digObject(named)).every(([name, value]) => dig(item, name) === value);
}
