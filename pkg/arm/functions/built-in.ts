import type { Value } from '../value.ts';
import { Arguments, type Lambda } from './arguments.ts';
import { InputError } from './input-error.ts';
import { EVERYTHING, inspect, type Reach } from './inspect.ts';
import { checkSize, type WorkBudget } from './limits.ts';

type Arity = readonly [least: number, most: number];

/** A pure function whose arguments are all evaluated before it runs. */
export interface BuiltIn {
  arity: Arity;
  /** By default a function reads all of every argument. */
  reach?: Reach;
  /** The position of the first argument that is a lambda; all later ones are too. */
  lambdasFrom?: number;
  run(args: Arguments): Value;
}

export type BuiltIns = Record<string, BuiltIn>;

export function checkArity(count: number, [least, most]: Arity): void {
  if (count >= least && count <= most) return;
  const bound = count < least ? `at least ${least}` : `at most ${most}`;
  throw new InputError(`the number of arguments must be ${least === most ? least : bound}, not ${count}`);
}

export function callBuiltIn(builtIn: BuiltIn, args: (Value | Lambda)[], budget: WorkBudget): Value {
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
  for (const [position, value] of values.entries())
    if (reach(value, position) === EVERYTHING) budget.read(value);
  const result = inspect(values, (open) => checkSize(builtIn.run(new Arguments(open, lambdas))), reach);
  budget.spend(result);
  return result;
}
