import {
  hasSecret,
  isValueObject,
  mask,
  reveal,
  Secret,
  SECRET_MASK,
  Unknown,
  type Value,
} from '../../../arm/value.ts';
import { canonicalJson, isJsonObject, type Json } from '../../../base/json/json.ts';
import { childPointer } from '../../../base/json/pointer.ts';
import { parseResourceId } from '../../../radius/ids.ts';
import { withoutDefaults } from './fingerprint.ts';

/** One field of an update, as a person may see it. */
export interface FieldChange {
  /** A JSON pointer. */
  path: string;
  before?: Json;
  after?: Json;
  /** One side cannot be seen, so it may be the same. */
  isUncertain?: boolean;
}

export interface Comparison {
  /** Where the stored record may hold a secret. Undefined if that is not known, which masks all old text but IDs. */
  secretFields: string[] | undefined;
  /** Radius takes these parts, which are secret, and never returns their values. */
  writeOnly?: string[];
  /** Whether a field that only the record has was once declared, rather than filled in by Radius. */
  mayHaveBeenDeclared: (path: string, stored: Json | undefined) => boolean;
}

/** The JSON pointers of the secrets in a value. */
export function secretPointers(value: Value): string[] | undefined {
  const find = (part: Value, path: string): string[] => {
    if (part instanceof Secret) return [path];
    if (!Array.isArray(part) && !isValueObject(part)) return [];
    return Object.entries(part).flatMap(([key, member]) => find(member, childPointer(path, key)));
  };
  const pointers = find(value, '').sort();
  return pointers.length > 0 ? pointers : undefined;
}

/** How a declared value differs from what Radius has stored. */
export function fieldChanges(
  wanted: Value | undefined,
  stored: Json | undefined,
  comparison: Comparison,
  path = '',
): FieldChange[] {
  const { writeOnly = [] } = comparison;
  const holdsWriteOnly = writeOnly.some((field) => field.startsWith(`${path}/`));
  if (writeOnly.includes(path) || (holdsWriteOnly && wanted instanceof Secret))
    return wanted === undefined ? [] : [{ path, before: SECRET_MASK, after: SECRET_MASK, isUncertain: true }];
  if (isValueObject(wanted) && isJsonObject(stored)) {
    const keys = [...new Set([...Object.keys(wanted), ...Object.keys(stored)])];
    const own = <T>(object: Record<string, T>, key: string): T | undefined =>
      Object.hasOwn(object, key) ? object[key] : undefined;
    return keys.flatMap((key) =>
      fieldChanges(own(wanted, key), own(stored, key), comparison, childPointer(path, key)),
    );
  }
  if (Array.isArray(wanted) && Array.isArray(stored)) {
    const length = Math.max(wanted.length, stored.length);
    return Array.from({ length }).flatMap((_, index) =>
      fieldChanges(wanted[index], stored[index], comparison, childPointer(path, index)),
    );
  }
  // A part that holds only such fields looks empty in the record, though it was declared.
  if (holdsWriteOnly && wanted === undefined && stored !== undefined) return [{ path, before: SECRET_MASK }];
  if (isSame(wanted, stored) || (wanted === undefined && !comparison.mayHaveBeenDeclared(path, stored)))
    return [];

  const wasSecret =
    (wanted !== undefined && hasSecret(wanted)) ||
    (comparison.secretFields?.some(
      (field) => `${field}/`.startsWith(`${path}/`) || path.startsWith(`${field}/`),
    ) ??
      (typeof stored !== 'number' && typeof stored !== 'boolean' && !isResourceId(stored)));
  const before = stored === undefined ? undefined : wasSecret ? SECRET_MASK : stored;
  const after = wanted === undefined ? undefined : mask(wanted);
  return [{ path, before, after, ...(wanted instanceof Unknown && { isUncertain: true }) }];
}

function isResourceId(value: Json | undefined): boolean {
  return typeof value === 'string' && parseResourceId(value) !== undefined;
}

function isSame(wanted: Value | undefined, stored: Json | undefined): boolean {
  if (wanted instanceof Unknown) return false;
  const comparable = (value: Json | undefined): string =>
    canonicalJson(withoutDefaults(value ?? null) ?? null);
  return (
    comparable(
      wanted instanceof Secret ? reveal(wanted) : wanted === undefined ? undefined : mask(wanted),
    ) === comparable(stored)
  );
}
