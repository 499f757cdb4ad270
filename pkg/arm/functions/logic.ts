import { isNumber } from './arguments.ts';
import type { BuiltIn, BuiltIns } from './built-in.ts';
import { compareText } from './dotnet/collation.ts';
import { equals } from './equality.ts';
import { InputError, kindOf, quote } from './input-error.ts';
import { trim } from './dotnet/white-space.ts';

function comparison(holds: (order: number) => boolean): BuiltIn {
  return {
    arity: [2, 2],
    run(args) {
      const [left, right] = [args.value(0), args.value(1)];
      if (typeof left === 'string' && typeof right === 'string') return holds(compareText(left, right));
      if (isNumber(left) && isNumber(right)) return holds(Number(left > right) - Number(left < right));
      throw new InputError(`${kindOf(left)} cannot be compared with ${kindOf(right)}`);
    },
  };
}

export const logicFunctions: BuiltIns = {
  true: { arity: [0, 0], run: () => true },
  false: { arity: [0, 0], run: () => false },
  null: { arity: [0, 0], run: () => null },
  not: { arity: [1, 1], run: (args) => !args.boolean(0) },
  equals: { arity: [2, 2], run: (args) => equals(args.value(0), args.value(1)) },
  less: comparison((order) => order < 0),
  lessOrEquals: comparison((order) => order <= 0),
  greater: comparison((order) => order > 0),
  greaterOrEquals: comparison((order) => order >= 0),
  bool: {
    arity: [1, 1],
    run(args) {
      const value = args.value(0);
      if (typeof value === 'boolean') return value;
      if (isNumber(value)) return Number(value) !== 0;
      if (typeof value !== 'string') throw args.mismatch(0, 'a boolean, a number or a string');
      const word = trim(value).toLowerCase();
      if (word !== 'true' && word !== 'false') throw new InputError(`${quote(value)} is not true or false`);
      return word === 'true';
    },
  },
  fail: {
    arity: [1, 1],
    run(args) {
      throw new InputError(args.string(0));
    },
  },
};
