// What Radius adds to a record and leaves out of it, so that neither is taken for a change.
import { isDeepStrictEqual } from 'node:util';
import {
  isValueObject,
  mask,
  revealKnown,
  SECRET_MASK,
  type Value,
  type ValueObject,
} from '../../../arm/value.ts';
import { dig, digObject, type Json, type JsonObject } from '../../../base/json/json.ts';
import { isObjectId } from '../../../kube/object-id.ts';
import { foldId, traitsOf } from '../../../radius/ids.ts';
import { packsOf } from '../../../radius/recipes/packs.ts';
import { DEFAULT_PACK } from '../../../radius/default-pack.ts';
import type { TypeSchema } from '../../../radius/resource-types/schema.ts';
import { type FieldChange, fieldChanges } from './field-changes.ts';
import { withoutDefaults } from './fingerprint.ts';
import type { InventoryEntry } from '../../inventory/inventory.ts';
import { objectChanges } from './object-changes.ts';
import { OWNER_TAG, PRUNE_TAG, withoutWriteTag } from '../../../radius/tags.ts';

/** What a record has at a path under `/properties` where nothing was declared, and that no schema tells of. */
const DEFAULTS: [RegExp, Json][] = [
  [/^resourceProvisioning$/, 'recipe'],
  [/^resourceProvisioning$/, 'internal'],
  [/^recipe$/, { name: 'default' }],
  [/^recipe$/, { name: 'default', recipeStatus: 'success' }],
  [/^recipe\/name$/, 'default'],
  [/^recipe\/recipeStatus$/, 'success'],
  [/^recipePacks$/, [DEFAULT_PACK.id]],
  [/^recipePacks\/0$/, DEFAULT_PACK.id],
  [/^container\/ports\/[^/]+\/protocol$/, 'TCP'],
  [/^connections\/[^/]+\/iam$/, { kind: 'azure' }],
  [/^type$/, 'generic'],
];

/** How a declared body differs from its record. */
export function recordChanges(
  id: string,
  { value, schema }: { value: ValueObject; schema?: TypeSchema },
  record: JsonObject,
  entry: InventoryEntry | undefined,
): FieldChange[] {
  if (isObjectId(id)) return objectChanges(id, value, record, entry);
  const { provisioningState, status, referencedBy, ...properties } = digObject(record, 'properties');
  const { [OWNER_TAG]: owner, ...tags } = digObject(withoutWriteTag(record), 'tags');
  const { family, takesRecipe, writeOnly } = traitsOf(id);
  const isOutput = (path: string): boolean => {
    const [, name] = /^\/properties\/(?!recipe$)([^/]+)$/.exec(path) ?? [];
    if (name === undefined) return false;
    // Only the record of a dynamic type says which of its properties the recipe has given.
    return schema
      ? dig(status, 'computedValues', name) !== undefined
      : takesRecipe === true && properties.resourceProvisioning !== 'manual';
  };
  const sensitive = schema
    ? [revealKnown(value), record].flatMap((each) => schema.sensitivePointers(each))
    : [];
  return fieldChanges(
    { properties: withStoredPacks(id, value.properties ?? {}, properties), tags: value.tags ?? {} },
    { properties, tags },
    {
      // Without a fingerprint, someone else may have written the record.
      secretFields: entry?.fingerprint === undefined ? undefined : (entry.secretFields ?? []),
      writeOnly: writeOnly ? [`/properties/${writeOnly}`] : sensitive,
      mayHaveBeenDeclared: (path, stored) =>
        !(family === 'dynamic' && path === `/tags/${PRUNE_TAG}`) &&
        !isFilledIn(id, path, stored, properties) &&
        !isOutput(path) &&
        !schema?.fillsIn(path, stored ?? null),
    },
  );
}

/** A body as a person may see it. What Radius keeps secret is masked, even if no secure parameter gave it. */
export function shownBody(id: string, value: ValueObject): Json {
  const [secrets, { properties }] = [traitsOf(id).writeOnly, value];
  return secrets !== undefined && isValueObject(properties) && Object.hasOwn(properties, secrets)
    ? mask({ ...value, properties: { ...properties, [secrets]: SECRET_MASK } })
    : mask(value);
}

/** Radius stores the ID of a pack that was named by its bare name, and in its own letter case. */
function withStoredPacks(id: string, wanted: Value, stored: JsonObject): Value {
  if (!isValueObject(wanted) || !Array.isArray(wanted.recipePacks)) return wanted;
  const recipePacks = wanted.recipePacks.map((pack) => {
    const [full] = typeof pack === 'string' ? packsOf(id, { recipePacks: [pack] }) : [];
    return packsOf(id, stored).find((each) => foldId(each) === foldId(full ?? '')) ?? pack;
  });
  return { ...wanted, recipePacks };
}

function isFilledIn(id: string, path: string, stored: Json | undefined, properties: JsonObject): boolean {
  const property = path.replace('/properties/', '');
  const [, port] = /^container\/ports\/([^/]+)\/port$/.exec(property) ?? [];
  if (port !== undefined) return stored === dig(properties, 'container', 'ports', port, 'containerPort');
  return (
    traitsOf(id).computed === property ||
    DEFAULTS.some(
      ([where, value]) => where.test(property) && isDeepStrictEqual(withoutDefaults(stored ?? null), value),
    )
  );
}
