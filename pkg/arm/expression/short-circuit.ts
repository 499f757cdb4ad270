import { checkArity } from '../functions/built-in.ts';
import { InputError, kindOf } from '../functions/input-error.ts';
import { inspect, SURFACE } from '../functions/inspect.ts';
import { Unknown, type Value } from '../value.ts';

/** An argument that is evaluated only if it is needed. */
type Deferred = () => Value;

// Each operand costs stack.
const MAX_OPERANDS = 256;

function branch(condition: Value, whenTrue: Deferred, whenFalse: Deferred): Value {
  return inspect([condition], ([open = null]) => {
    if (typeof open !== 'boolean') throw new InputError(`expected a boolean, not ${kindOf(open)}`);
    return open ? whenTrue() : whenFalse();
  });
}

/** `and` stops at the first false, and `or` at the first true. */
function stopAt(decisive: boolean): (args: Deferred[]) => Value {
  const fold = ([first, ...rest]: Deferred[]): Value => {
    if (!first) return !decisive;
    const stop = (): Value => decisive;
    const proceed = (): Value => fold(rest);
    return decisive ? branch(first(), stop, proceed) : branch(first(), proceed, stop);
  };
  return (args) => {
    checkArity(args.length, [2, MAX_OPERANDS]);
    return fold(args);
  };
}

function firstPresent([first, ...rest]: Deferred[]): Value {
  if (!first) return null;
  const value = first();
  // Returned as it is, to keep the properties that are certain already.
  if (value instanceof Unknown) return value;
  return inspect(
    [value],
    ([open = null]) => open ?? firstPresent(rest),
    () => SURFACE,
  );
}

export const shortCircuits = new Map<string, (args: Deferred[]) => Value>([
  ['and', stopAt(false)],
  ['or', stopAt(true)],
  [
    'if',
    (args) => {
      checkArity(args.length, [3, 3]);
      const [condition, whenTrue, whenFalse] = args as [Deferred, Deferred, Deferred];
      return branch(condition(), whenTrue, whenFalse);
    },
  ],
  [
    'coalesce',
    (args) => {
      checkArity(args.length, [1, MAX_OPERANDS]);
      return firstPresent(args);
    },
  ],
]);
