import { float } from '../../base/json/exact.ts';
import { integer } from '../../base/json/json.ts';
import type { Value } from '../value.ts';
import { type Arguments, isInteger, isNumber } from './arguments.ts';
import type { BuiltIn, BuiltIns } from './built-in.ts';
import { InputError, kindOf, quote } from './input-error.ts';

const MAX_RANGE = 10_000;

function checked(value: bigint): number | bigint {
  if (value !== BigInt.asIntN(64, value)) throw new InputError('the result does not fit in 64 bits');
  return integer(value);
}

function arithmetic(operate: (left: bigint, right: bigint) => bigint): BuiltIn {
  return { arity: [2, 2], run: (args) => checked(operate(args.integer(0), args.integer(1))) };
}

function divide(dividend: bigint, divisor: bigint): bigint {
  if (divisor === 0n) throw new InputError('division by zero');
  return BigInt(checked(dividend / divisor));
}

function extreme(beats: (challenger: number | bigint, best: number | bigint) => boolean): BuiltIn {
  const run = (args: Arguments): number | bigint => {
    const first = args.value(0);
    const numbers = Array.isArray(first) && !args.has(1) ? first : args.values;
    if (numbers.length === 0 || !numbers.every(isNumber))
      throw new InputError('it needs one or more numbers');
    const winner = numbers.reduce((best, challenger) => (beats(challenger, best) ? challenger : best));
    // One fraction makes floating-point numbers of them all.
    return numbers.every(isInteger) ? winner : float(Number(winner));
  };
  return { arity: [1, Infinity], run };
}

/** An integer, which may be written as a string. */
export function toInteger(value: Value): number | bigint {
  if (isInteger(value)) return value;
  if (typeof value !== 'string') throw new InputError(`${kindOf(value)} cannot be turned into an integer`);
  const digits = /^[\t-\r ]*([-+]?\d+)[\t-\r ]*$/.exec(value)?.[1];
  if (digits === undefined) throw new InputError(`${quote(value)} is not an integer`);
  return checked(BigInt(digits));
}

export const addition = arithmetic((left, right) => left + right);

export const numberFunctions: BuiltIns = {
  add: addition,
  sub: arithmetic((left, right) => left - right),
  mul: arithmetic((left, right) => left * right),
  div: arithmetic(divide),
  mod: arithmetic((left, right) => left - divide(left, right) * right),
  min: extreme((challenger, best) => challenger < best),
  max: extreme((challenger, best) => challenger > best),
  int: { arity: [1, 1], run: (args) => toInteger(args.value(0)) },
  float: {
    arity: [1, 1],
    run(args) {
      const value = args.value(0);
      if (isNumber(value)) return float(Number(value));
      if (typeof value !== 'string') throw args.mismatch(0, 'a number or a string');
      const number = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(value.trim()) ? Number(value) : NaN;
      if (!Number.isFinite(number)) throw new InputError(`${quote(value)} is not a number`);
      return float(number);
    },
  },
  range: {
    arity: [2, 2],
    run(args) {
      const [start, length] = [args.smallInteger(0), args.smallInteger(1)];
      if (length < 0 || length > MAX_RANGE) throw new InputError(`the count must be from 0 to ${MAX_RANGE}`);
      if (start + length > 2 ** 31) throw new InputError('the last number exceeds 32 bits');
      return Array.from({ length }, (_item, index) => start + index);
    },
  },
};
