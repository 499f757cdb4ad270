import { orderedEntries } from '../../../base/json/exact.ts';
import { isValueObject, type Value } from '../../value.ts';
import { identity } from '../equality.ts';

/** As text, so that the order of keys counts, and 1.0 is not 1. Bicep writes half a surrogate pair as U+FFFD. */
export function showValue(value: Value | undefined): string {
  if (value === undefined) return 'an error';
  if (Array.isArray(value)) return `[${value.map(showValue).join(',')}]`;
  if (!isValueObject(value)) return identity(typeof value === 'string' ? value.toWellFormed() : value);
  const members = orderedEntries(value).map(([key, member]) => `${showValue(key)}:${showValue(member)}`);
  return `{${members.join(',')}}`;
}
