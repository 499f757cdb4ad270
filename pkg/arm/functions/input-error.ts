import { isWholeFloat } from '../../base/json/exact.ts';
import { EvaluationError } from '../expression/errors.ts';
import type { Value } from '../value.ts';

/**
 * A function refuses its input. The message may quote that input: `inspect` replaces it when a secret was
 * involved, and only then does `refusing` make it an error that callers see.
 */
export class InputError extends Error {}

/** Runs a step, and names it in the error if it refuses its input. */
export function refusing<T>(subject: string, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw error instanceof InputError ? new EvaluationError(`${subject}: ${error.message}`) : error;
  }
}

export function kindOf(value: Value): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'an array';
  if (typeof value === 'object') return 'an object';
  if (isWholeFloat(value)) return 'a floating-point number';
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return 'an integer';
  return typeof value === 'number' ? 'a floating-point number' : `a ${typeof value}`;
}

/** Text for a message, cut short if it is long. */
export function quote(text: string): string {
  return `'${text.length > 80 ? `${text.slice(0, 80)}…` : text}'`;
}
