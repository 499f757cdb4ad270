import { orderedEntries } from '../../base/json/exact.ts';
import { isValueObject, type Value } from '../value.ts';
import { isFloat, isNumber } from './arguments.ts';
import { InputError, kindOf } from './input-error.ts';
import { formatNumber } from './dotnet/number-format.ts';

/** A string, an integer or a boolean as .NET prints it. */
export function scalarText(value: Value): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (isNumber(value) && !isFloat(value)) return value.toString();
  throw new InputError(`${kindOf(value)} cannot be turned into text`);
}

/** What `string()` gives. */
export function toText(value: Value): string {
  return Array.isArray(value) || isValueObject(value) ? jsonText(value) : scalarText(value);
}

/** Compact JSON, with Json.NET's choice of escapes and exponents. */
function jsonText(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(jsonText).join(',')}]`;
  if (isValueObject(value)) {
    const members = orderedEntries(value).map(([key, item]) => `${jsonText(key)}:${jsonText(item)}`);
    return `{${members.join(',')}}`;
  }
  if (isNumber(value)) {
    const text = formatNumber(value, '');
    return isFloat(value) && /^-?\d+$/.test(text) ? `${text}.0` : text;
  }
  return JSON.stringify(value).replace(
    /[\x85\u2028\u2029]/g,
    (separator) => `\\u${separator.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
