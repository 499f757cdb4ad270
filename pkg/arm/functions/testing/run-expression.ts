import { evaluate } from '../../expression/evaluate.ts';
import type { Value, ValueObject } from '../../value.ts';

/** Evaluates the text between the brackets, where `name()` gives the value of that name in `given`. */
export function run(expression: string, given: ValueObject = {}): Value {
  return evaluate(`[${expression}]`, {
    call: (name) => (Object.hasOwn(given, name) ? given[name] : undefined),
  });
}
