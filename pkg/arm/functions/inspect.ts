import { mapMembers } from '../../base/json/exact.ts';
import { isJsonObject, type Json } from '../../base/json/json.ts';
import { isStackOverflow } from '../template-error.ts';
import { conceal, isValueObject, Secret, Unknown, type Value } from '../value.ts';
import { InputError } from './input-error.ts';

/** How many levels of a value a computation reads. Whatever lies deeper, it only moves around. */
export type Reach = (value: Value, position: number) => number;

export const NOTHING = 0;
/** The value's type, a string's text, an array's length, an object's keys. */
export const SURFACE = 1;
/** The surface of each item too. */
export const ITEMS = 2;
export const EVERYTHING = Infinity;

/**
 * The one rule for unknown and secret values. If anything within reach is unknown, so is the result.
 * If anything within reach is secret, so is the result, and a refusal says nothing about the input.
 * So `compute` sees plain data within its reach.
 */
export function inspect(
  values: Value[],
  compute: (open: Value[]) => Value,
  reach: Reach = () => EVERYTHING,
): Value {
  const found = { unknown: false, secret: false, isNominal: true };

  const open = (value: Value, levels: number): Value => {
    if (levels === NOTHING || typeof value !== 'object' || value === null) return value;
    if (value instanceof Unknown) {
      found.unknown = true;
      return value;
    }
    if (value instanceof Secret) {
      found.secret = true;
      found.isNominal &&= value.isNominal;
      return openSecret(value.reveal(), levels, value.isNominal);
    }
    return levels === SURFACE ? value : mapChildren(value, (child) => open(child, levels - 1));
  };

  const opened = values.map((value, position) => open(value, reach(value, position)));
  if (found.unknown) return new Unknown();
  if (!found.secret) return compute(opened);
  try {
    return conceal(compute(opened), found.isNominal);
  } catch (error) {
    throw mayQuoteInput(error)
      ? new InputError('its input is not valid; the reason is withheld because the input is secure')
      : error;
  }
}

/** JavaScript's own errors do too, such as that for a regular expression which is too large. */
function mayQuoteInput(error: unknown): boolean {
  const isNative = /^(Syntax|Type|Range|URI)Error$/.test((error as Error).name);
  return error instanceof InputError || (isNative && !isStackOverflow(error));
}

/** The parts out of reach stay secret, since a lambda may pass them on to anything. */
function openSecret(json: Json, levels: number, isNominal: boolean): Value {
  if (levels === NOTHING) return new Secret(json, isNominal);
  if (levels === EVERYTHING || !(Array.isArray(json) || isJsonObject(json))) return json;
  return mapChildren(json, (child) => openSecret(child as Json, levels - 1, isNominal));
}

function mapChildren(value: Value, change: (child: Value) => Value): Value {
  if (Array.isArray(value)) return value.map(change);
  return isValueObject(value) ? mapMembers(value, (child) => change(child)) : value;
}
