import { canonicalJson, dig, digArray, digObject, isJsonObject, type JsonObject } from '../base/json/json.ts';
import { childPointer, omitPointers, pointerSegments } from '../base/json/pointer.ts';
import type { Workload } from './workload.ts';

const RADIUS_MANAGER = 'radius-rp';

export function managersOf(workload: Workload | undefined): JsonObject[] {
  return digArray(workload?.metadata as JsonObject | undefined, 'managedFields').filter(isJsonObject);
}

/** The maker is Radius or a recipe. It owns the selector, which nobody can change later. */
function isMaker(entry: JsonObject): boolean {
  return entry.manager === RADIUS_MANAGER || dig(entry, 'fieldsV1', 'f:spec', 'f:selector') !== undefined;
}

/**
 * Whether someone other than the workload's maker has changed its spec between two states of it.
 * Ignored fields do not count.
 */
export function wasEdited(before: Workload | undefined, after: Workload, ignored: string[]): boolean {
  const earlier = new Set(managersOf(before).map((entry) => canonicalJson(entry)));
  const editors = managersOf(after).filter(
    (entry) =>
      'f:spec' in digObject(entry, 'fieldsV1') && !isMaker(entry) && !earlier.has(canonicalJson(entry)),
  );
  if (editors.length > 0)
    return editors.some((entry) => ownsAnyBut(digObject(entry, 'fieldsV1', 'f:spec'), '/spec', ignored));

  // Removing a field leaves no owner behind. But Radius applies once, so a second new generation is someone else's.
  const isSameObject = before !== undefined && before.metadata.uid === after.metadata.uid;
  const generations = (after.metadata.generation ?? 0) - (before?.metadata.generation ?? 0);
  return (
    isSameObject && generations > 1 && managersOf(after).some(({ manager }) => manager === RADIUS_MANAGER)
  );
}

/** An item of a list goes by its key here and by its index in a pointer, so an ignored pointer stands for any item. */
function ownsAnyBut(fields: JsonObject, path: string, ignored: string[]): boolean {
  const anyItem = (pointer: string): string => pointer.replace(/\/\d+(?=\/|$)/g, '/0');
  if (ignored.some((pointer) => anyItem(pointer) === anyItem(path))) return false;
  const members = Object.entries(fields).filter(([key]) => key !== '.');
  return (
    members.length === 0 ||
    members.some(([key, member]) =>
      ownsAnyBut(digObject(member), childPointer(path, key.startsWith('f:') ? key.slice(2) : 0), ignored),
    )
  );
}

/**
 * Radius applies without force, so a field that someone else has set fails each redeploy, and a recipe's apply would leave
 * one that was added. This hands such fields of the spec to the maker, whose next apply resets or removes them. An ignored field
 * goes to nobody: Radius may set it, but does not remove it. Undefined means that nothing is to do.
 */
export function returnFieldsToRadius(
  managedFields: JsonObject[],
  ignored: string[],
): JsonObject[] | undefined {
  const makers = managedFields.filter((entry) => entry.operation === 'Apply' && isMaker(entry));
  // Whoever applies a copy of the whole manifest comes to share the selector.
  const radius =
    makers.find(({ manager }) => manager === RADIUS_MANAGER) ??
    makers.find(({ manager }) => manager !== 'kubectl');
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
