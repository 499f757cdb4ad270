import { EvaluationError } from '../expression/errors.ts';
import { isValueObject, Secret, Unknown, type Value } from '../value.ts';
import { InputError } from './input-error.ts';

/** In characters and items. ARM allows 4 MB for a whole template, once it is evaluated. */
const MAX_SIZE = 4 * 1024 * 1024;
export const MAX_DEPTH = 256;

const MAX_WORK = 100_000_000;
const WORK_PER_STEP = 20;

interface Extent {
  size: number;
  depth: number;
}

// Values share their parts, so a few steps can describe a tree too large ever to walk.
const extents = new WeakMap<object, Extent>();

/** For a function to call before it builds something that may be far larger than its input. */
export function checkLength(length: number): void {
  if (length > MAX_SIZE) throw new InputError(`the result would exceed ${MAX_SIZE} characters or items`);
}

export function checkSize<T extends Value>(value: T): T {
  const { size, depth } = measure(value);
  checkLength(size);
  if (depth > MAX_DEPTH)
    throw new InputError(`the result would be nested more than ${MAX_DEPTH} levels deep`);
  return value;
}

function measure(value: Value): Extent {
  if (typeof value === 'string') return { size: Math.max(value.length, 1), depth: 0 };
  if (typeof value !== 'object' || value === null || value instanceof Unknown) return { size: 1, depth: 0 };
  if (value instanceof Secret) return measure(value.reveal());
  let extent = extents.get(value);
  if (!extent) {
    extent = { size: 1, depth: 1 };
    for (const part of Array.isArray(value) ? value : Object.entries(value).flat()) {
      const { size, depth } = measure(part);
      extent.size += size;
      extent.depth = Math.max(extent.depth, depth + 1);
    }
    extents.set(value, extent);
  }
  return extent;
}

/** Evaluation is synchronous, so nothing else could stop loops within loops. */
export class WorkBudget {
  #spent = 0;

  /** Counts a pass over the whole of a value. */
  read(value: Value): void {
    this.#spent += measure(value).size;
  }

  /** Counts one step, and what it produced. */
  spend(product: Value = null): void {
    const built = product instanceof Secret ? product.reveal() : product;
    this.#spent += WORK_PER_STEP;
    if (typeof built === 'string' || Array.isArray(built)) this.#spent += built.length;
    else if (isValueObject(built)) this.#spent += Object.keys(built).length * WORK_PER_STEP;
    if (this.#spent > MAX_WORK) throw new EvaluationError('the expression takes too many steps to evaluate');
  }
}
