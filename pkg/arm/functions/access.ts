import { UnsupportedError } from '../expression/errors.ts';
import { isValueObject, Unknown, type Value, type ValueObject } from '../value.ts';
import { type Arguments, isInteger } from './arguments.ts';
import type { BuiltIn, BuiltIns } from './built-in.ts';
import { InputError, kindOf, quote } from './input-error.ts';
import { inspect, NOTHING, SURFACE } from './inspect.ts';
import { findKey } from './dotnet/letter-case.ts';

/** A property's name, or an item's index, which for `fromEnd` starts at 1. */
interface Step {
  key: Value;
  fromEnd?: boolean;
}

const omissions = new WeakMap<object, { source: string; keys: string[] }>();

/** Notes that Radius's engine has more keys in the object that `source`, such as `deployment()`, gives here. */
export function omitting(object: ValueObject, source: string, keys: string[]): ValueObject {
  omissions.set(object, { source, keys });
  return object;
}

/** `target.key` and `target[key]`. */
export function access(target: Value, key: Value): Value {
  return follow(target, { key }, refuseMissing);
}

function follow(target: Value, step: Step, whenMissing: (target: Value, step: Step) => Value): Value {
  if (target instanceof Unknown && typeof step.key === 'string') {
    const known = lookUp(target.known, step);
    if (known !== undefined) return known;
  }
  const read = ([container = null, key = null]: Value[]): Value => {
    const found = lookUp(container, { ...step, key });
    return found === undefined ? whenMissing(container, { ...step, key }) : found;
  };
  return inspect([target, step.key], read, () => SURFACE);
}

function lookUp(target: Value, { key, fromEnd }: Step): Value | undefined {
  if (typeof key === 'string' && !fromEnd) {
    if (!isValueObject(target)) return undefined;
    const spelling = findKey(target, key);
    if (spelling !== undefined) return target[spelling];
    const omitted = omissions.get(target);
    if (omitted?.keys.includes(key.toLowerCase())) throw new UnsupportedError(`${omitted.source}.${key}`);
    return undefined;
  }
  if (!isInteger(key)) throw new InputError(`${kindOf(key)} cannot be an index`);
  if (BigInt(key) !== BigInt.asIntN(32, BigInt(key))) throw new InputError('the index exceeds 32 bits');
  return Array.isArray(target) ? target[fromEnd ? target.length - Number(key) : Number(key)] : undefined;
}

function refuseMissing(target: Value, { key, fromEnd }: Step): never {
  if (typeof key !== 'string') {
    if (!Array.isArray(target)) throw new InputError(`${kindOf(target)} has no items`);
    const index = `${fromEnd ? '^' : ''}${Number(key)}`;
    throw new InputError(`the index ${index} is outside an array of length ${target.length}`);
  }
  if (!isValueObject(target)) throw new InputError(`${kindOf(target)} has no property ${quote(key)}`);
  const names = Object.keys(target).map(quote);
  const available = names.length > 20 ? [...names.slice(0, 20), '…'] : names;
  throw new InputError(
    `there is no property ${quote(key)}; the object has ${available.join(', ') || 'none'}`,
  );
}

/** Bicep writes the `[^1]` of `a.?b[^1]` as an object. */
function laterStep(key: Value): Step {
  return isValueObject(key) ? { key: key.value ?? null, fromEnd: key.fromEnd === true } : { key };
}

/** Only the first step may miss, and then the rest is skipped, as in `a.?b.c`. */
function safeAccess(fromEnd: boolean): BuiltIn {
  const run = (args: Arguments): Value => {
    const first = follow(args.value(0), { key: args.value(1), fromEnd }, () => null);
    if (!args.has(2)) return first;
    const followRest = (start: Value): Value =>
      args.values.slice(2).reduce((target, key) => follow(target, laterStep(key), refuseMissing), start);
    if (first instanceof Unknown) return followRest(first);
    return inspect(
      [first],
      ([start = null]) => (start === null ? null : followRest(start)),
      () => SURFACE,
    );
  };
  return { arity: [2, Infinity], reach: () => NOTHING, run };
}

export const accessFunctions: BuiltIns = {
  tryGet: safeAccess(false),
  tryIndexFromEnd: safeAccess(true),
  indexFromEnd: {
    arity: [2, 2],
    reach: () => NOTHING,
    run: (args) => follow(args.value(0), { key: args.value(1), fromEnd: true }, refuseMissing),
  },
};
