import type { Budget } from '../budget.ts';
import { isValueObject, type Value } from '../value.ts';
import { Arguments, type Lambda } from './arguments.ts';
import { InputError } from './input-error.ts';
import { EVERYTHING, inspect, type Reach } from './inspect.ts';
import { BYTES_PER_PARSED_CHARACTER } from './long-text.ts';

type Arity = readonly [least: number, most: number];

/** A pure function whose arguments are all evaluated before it runs. */
export interface BuiltIn {
  arity: Arity;
  /** By default a function reads all of every argument. */
  reach?: Reach;
  /** The position of the first argument that is a lambda; all later ones are too. */
  lambdasFrom?: number;
  /** It takes its strings apart, which needs far more memory than they do. */
  parsesText?: boolean;
  run(args: Arguments): Value;
}

export type BuiltIns = Record<string, BuiltIn>;

/** From this size on, one call may take long enough to need a watchdog. */
const LARGE_INPUT = 16_384;
/** How many values of the largest size one call may read, since it copies them. */
const LARGEST_ARGUMENTS = 3;

export function checkArity(count: number, [least, most]: Arity): void {
  if (count >= least && count <= most) return;
  const bound = count < least ? `at least ${least}` : `at most ${most}`;
  throw new InputError(`the number of arguments must be ${least === most ? least : bound}, not ${count}`);
}

export function callBuiltIn(builtIn: BuiltIn, args: (Value | Lambda)[], budget: Budget): Value {
  checkArity(args.length, builtIn.arity);
  const lambdas = new Map<number, Lambda>();
  const values = args.map((arg, position) => {
    if (typeof arg !== 'function') return arg;
    if (position < (builtIn.lambdasFrom ?? Infinity)) {
      throw new InputError(`argument ${position + 1} cannot be a lambda`);
    }
    lambdas.set(position, arg);
    return null;
  });
  const { reach = () => EVERYTHING } = builtIn;
  let inputSize = 0;
  for (const [position, value] of values.entries())
    if (reach(value, position) === EVERYTHING) inputSize += budget.measure(value).size;
  budget.checkLength(inputSize / LARGEST_ARGUMENTS);

  const compute = (open: Value[]): Value => {
    if (builtIn.parsesText) {
      for (const text of open)
        if (typeof text === 'string') budget.allocate(BYTES_PER_PARSED_CHARACTER * text.length);
    }
    const run = (): Value => builtIn.run(new Arguments(open, lambdas, budget));
    const result = budget.checkSize(inputSize < LARGE_INPUT ? run() : budget.interruptible(run));
    if (typeof result === 'string') budget.allocate(budget.measure(result).bytes);
    const cutsLongText = builtIn.arity[1] < Infinity && typeof open[0] === 'string' && open[0].length > 256;
    return cutsLongText ? detached(result) : result;
  };
  return inspect(values, compute, reach);
}

/** In V8 a piece of a string keeps the whole in memory, where the budget would not see it. */
function detached(value: Value): Value {
  if (typeof value === 'string') return ` ${value}`.slice(1);
  if (Array.isArray(value)) value.forEach((item, index) => (value[index] = detached(item)));
  else if (isValueObject(value))
    for (const [key, member] of Object.entries(value)) value[key] = detached(member);
  return value;
}
