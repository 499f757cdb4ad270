import { isDeepStrictEqual } from 'node:util';
import { dig, digObject, isJsonObject, type Json, type JsonObject } from '../../base/json/json.ts';
import { childPointer, pointerSegments } from '../../base/json/pointer.ts';

/** What the registration of a dynamic type says about one of its API versions. Pointers start at a body or a record. */
export class TypeSchema {
  /** Radius only stores a resource of this type, and runs no recipe for it. */
  readonly isManual: boolean;
  /** Radius keeps the secret outputs of the recipe in a resource of their own. */
  readonly managesSecret: boolean;
  readonly #body: JsonObject;

  constructor(schema: JsonObject, capabilities: Json[] = []) {
    this.isManual = capabilities.includes('ManualResourceProvisioning');
    this.managesSecret = !this.isManual && isJsonObject(dig(schema, 'properties', 'secrets'));
    this.#body = { properties: { properties: schema } };
  }

  /** The fields of a body or a record that Radius keeps secret. It never returns their values. */
  sensitivePointers(body: Json): string[] {
    const find = (part: Json, schema: Json | undefined, pointer: string): string[] => {
      if (dig(schema, 'x-radius-sensitive') === true) return [pointer];
      if (schema === undefined || typeof part !== 'object' || part === null) return [];
      return Object.entries(part).flatMap(([key, member]) =>
        find(member, memberSchema(schema, key), childPointer(pointer, key)),
      );
    };
    return find(body, this.#body, '');
  }

  /** Whether the field has a type, and null is not of it. */
  refusesNull(pointer: string): boolean {
    const schema = pointerSegments(pointer).reduce<Json | undefined>(memberSchema, this.#body);
    return dig(schema, 'type') !== undefined && dig(schema, 'nullable') !== true;
  }

  /** Whether a record can have this value although its body had none: as a default, or in a read-only field. */
  fillsIn(pointer: string, stored: Json): boolean {
    return isFilledIn(stored, pointerSegments(pointer).reduce<Json | undefined>(memberSchema, this.#body));
  }
}

function memberSchema(schema: Json | undefined, key: string): Json | undefined {
  return dig(schema, 'properties', key) ?? dig(schema, 'items') ?? dig(schema, 'additionalProperties');
}

function isFilledIn(stored: Json, schema: Json | undefined, fallback = dig(schema, 'default')): boolean {
  if (dig(schema, 'readOnly') === true || isDeepStrictEqual(stored, fallback)) return true;
  // Radius goes on to fill in the members of a default, and a recipe's outputs can be all that an object has.
  const members = Object.entries(digObject(stored));
  return (
    members.length > 0 &&
    members.every(([key, member]) => isFilledIn(member, memberSchema(schema, key), dig(fallback, key)))
  );
}
