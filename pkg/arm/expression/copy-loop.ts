import { isJsonObject, type Json, type JsonObject } from '../../base/json/json.ts';
import type { Budget } from '../budget.ts';
import { InputError, refusing } from '../functions/input-error.ts';
import { inspect } from '../functions/inspect.ts';
import type { Value } from '../value.ts';

/** One entry of a `copy` array: the property `name` becomes `count` evaluations of `input`. */
export interface CopyLoop extends JsonObject {
  name: string;
  count: Json;
  input: Json;
}

function isCopyLoop(json: Json): json is CopyLoop {
  return (
    isJsonObject(json) &&
    Object.keys(json).length === 3 &&
    typeof json.name === 'string' &&
    json.count !== undefined &&
    json.input !== undefined
  );
}

export function isCopyLoopList(json: Json): json is CopyLoop[] {
  return Array.isArray(json) && json.length > 0 && json.every(isCopyLoop);
}

export function expandLoop(
  name: string,
  count: Value,
  budget: Budget,
  item: (index: number) => Value,
): Value {
  return refusing(`the loop '${name}'`, () =>
    inspect([count], ([length]) => {
      if (typeof length !== 'number' || !Number.isInteger(length) || length < 0) {
        throw new InputError('its count must be an integer of 0 or more');
      }
      budget.checkLoop(length);
      return Array.from({ length }, (_item, index) => item(index));
    }),
  );
}
