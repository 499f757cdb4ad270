import { isWholeFloat } from '../../base/json/exact.ts';
import type { Budget } from '../budget.ts';
import { isValueObject, type Value, type ValueObject } from '../value.ts';
import { InputError, kindOf } from './input-error.ts';

export type Lambda = (...values: Value[]) => Value;

export function isInteger(value: Value): value is number | bigint {
  if (isWholeFloat(value)) return false;
  return typeof value === 'bigint' ? value === BigInt.asIntN(64, value) : Number.isSafeInteger(value);
}

export function isNumber(value: Value): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

export function isFloat(value: Value): boolean {
  return isWholeFloat(value) || (typeof value === 'number' && !Number.isSafeInteger(value));
}

/** The arguments of one call, each read as the type that the function needs. */
export class Arguments {
  readonly values: Value[];
  readonly budget: Budget;
  readonly #lambdas: ReadonlyMap<number, Lambda>;

  constructor(values: Value[], lambdas: ReadonlyMap<number, Lambda>, budget: Budget) {
    this.budget = budget;
    this.values = values;
    this.#lambdas = lambdas;
  }

  has(position: number): boolean {
    return position < this.values.length;
  }

  value(position: number): Value {
    return this.values[position] ?? null;
  }

  string(position: number): string {
    return this.#typed(position, 'a string', (value) => typeof value === 'string');
  }

  boolean(position: number): boolean {
    return this.#typed(position, 'a boolean', (value) => typeof value === 'boolean');
  }

  integer(position: number): bigint {
    return BigInt(this.#typed(position, 'an integer', isInteger));
  }

  /** A length or an index, for which ARM has 32 bits. */
  smallInteger(position: number): number {
    const value = this.integer(position);
    if (value !== BigInt.asIntN(32, value)) throw new InputError(`argument ${position + 1} exceeds 32 bits`);
    return Number(value);
  }

  array(position: number): Value[] {
    return this.#typed(position, 'an array', (value) => Array.isArray(value));
  }

  object(position: number): ValueObject {
    return this.#typed(position, 'an object', isValueObject);
  }

  sequence(position: number): string | Value[] {
    return this.#typed(
      position,
      'a string or an array',
      (value) => typeof value === 'string' || Array.isArray(value),
    );
  }

  lambda(position: number): Lambda {
    const lambda = this.#lambdas.get(position);
    if (!lambda) throw this.mismatch(position, 'a lambda');
    return lambda;
  }

  /** Every argument, read in the same way. */
  each<T>(read: (position: number) => T): T[] {
    return this.values.map((_value, position) => read(position));
  }

  mismatch(position: number, expected: string): InputError {
    return new InputError(
      `argument ${position + 1} must be ${expected}, not ${kindOf(this.value(position))}`,
    );
  }

  #typed<T extends Value>(position: number, expected: string, matches: (value: Value) => value is T): T {
    const value = this.value(position);
    if (!matches(value)) throw this.mismatch(position, expected);
    return value;
  }
}
