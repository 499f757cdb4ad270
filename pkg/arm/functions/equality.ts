import { isValueObject, type Value } from '../value.ts';
import { isFloat, isNumber } from './arguments.ts';

/** The same text for two values that ARM calls equal. Nothing in the value may be unknown or secret. */
export function identity(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(identity).join(',')}]`;
  if (isNumber(value)) return `${String(value)}${isFloat(value) ? 'f' : ''}`;
  if (!isValueObject(value)) return JSON.stringify(value);
  const members = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${identity(value[key] ?? null)}`);
  return `{${members.join(',')}}`;
}

/** What `==` gives. Only here is 1.0 equal to 1, and not within an array or an object. */
export function equals(left: Value, right: Value): boolean {
  const isMixed = isNumber(left) && isNumber(right) && (isFloat(left) || isFloat(right));
  return isMixed ? Number(left) === Number(right) : equalTo(left)(right);
}

export function equalTo(wanted: Value): (value: Value) => boolean {
  if (typeof wanted !== 'object') return (value) => value === wanted;
  const text = identity(wanted);
  return (value) => identity(value) === text;
}

export function distinct(items: Value[]): Value[] {
  return Array.from(Map.groupBy(items, identity).values(), ([first = null]) => first);
}
