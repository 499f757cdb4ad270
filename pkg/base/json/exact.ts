// Two things that JSON text can say, that ARM keeps, and that JavaScript's values lose: the place of a key
// such as "80", which an object moves to its front, and the difference between 1.0 and 1.
import { integer, isJsonObject, type Json, parseWithSource } from './json.ts';

/** Only for the objects whose own order of keys is another. */
const keyOrders = new WeakMap<object, string[]>();

/** `Object.fromEntries` that remembers the order for `orderedEntries`. */
export function orderedObject<T>(members: Iterable<readonly [string, T]>): Record<string, T> {
  const entries = [...members];
  const object = Object.fromEntries(entries);
  if (entries.some(([key]) => /^\d+$/.test(key))) keyOrders.set(object, [...new Map(entries).keys()]);
  return object;
}

/** `Object.entries` in the order that `orderedObject` was given. */
export function orderedEntries<T>(object: Record<string, T>): [string, T][] {
  return keyOrders.get(object)?.map((key) => [key, object[key] as T]) ?? Object.entries(object);
}

/** A copy with the same keys in the same order. */
export function mapMembers<T, U>(
  object: Record<string, T>,
  change: (member: T, key: string) => U,
): Record<string, U> {
  return orderedObject(orderedEntries(object).map(([key, member]) => [key, change(member, key)]));
}

/** An integer is a `bigint` only beyond the safe range, so a smaller `bigint` is free to stand for 1.0. */
export function float(value: number): number | bigint {
  return Number.isSafeInteger(value) && !Object.is(value, -0) ? BigInt(value) : value;
}

/** Whether it is a floating-point number that JavaScript would take for an integer. */
export function isWholeFloat(value: unknown): boolean {
  return typeof value === 'bigint' ? Number.isSafeInteger(Number(value)) : Object.is(value, -0);
}

/** In valid JSON, only a key can match. Spaces count, so that one can be added and taken off again. */
const DIGIT_KEY = /([{,]\s*")(?=(?:[ \d]|\\u00(?:20|3\d))+"\s*:)/g;
const MAY_DIFFER = /(?:^|[\s:,[])(?:-0|-?\d+[.eE]|-?\d{16})|[\d ]"\s*:/;

/** `parseJson` that keeps both. */
export function parseExactJson(text: string): Json {
  // A reviver is several times slower.
  if (!MAY_DIFFER.test(text)) return JSON.parse(text) as Json;
  return parseWithSource(text.replace(DIGIT_KEY, '$1 '), (value, source) => {
    if (typeof value === 'number') return /^-?\d+$/.test(source) ? integer(BigInt(source)) : float(value);
    if (!isJsonObject(value)) return value;
    return orderedObject(
      Object.entries(value).map(([key, member]) => [/^[ \d]+$/.test(key) ? key.slice(1) : key, member]),
    );
  });
}
