import { canonicalJson, type Json } from '../../base/json/json.ts';
import type { Value } from '../value.ts';

/** The same text for two values that ARM calls equal. Nothing in the value may be unknown or secret. */
export function identity(value: Value): string {
  return canonicalJson(value as Json);
}

export function equalTo(wanted: Value): (value: Value) => boolean {
  if (typeof wanted !== 'object') return (value) => value === wanted;
  const text = identity(wanted);
  return (value) => identity(value) === text;
}

export function distinct(items: Value[]): Value[] {
  return Array.from(Map.groupBy(items, identity).values(), ([first = null]) => first);
}
