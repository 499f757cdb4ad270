import { isValueObject, type Value } from '../value.ts';
import { isInteger, isNumber } from './arguments.ts';
import { InputError, kindOf } from './input-error.ts';
import { formatNumber } from './dotnet/number-format.ts';

/** A string, an integer or a boolean as .NET prints it. */
export function scalarText(value: Value): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'bigint' || isInteger(value)) return value.toString();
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
    const members = Object.entries(value).map(([key, item]) => `${jsonText(key)}:${jsonText(item)}`);
    return `{${members.join(',')}}`;
  }
  if (isNumber(value)) return formatNumber(value, '');
  return JSON.stringify(value).replace(
    /[\x85\u2028\u2029]/g,
    (separator) => `\\u${separator.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
