import type { Budget } from '../budget.ts';
import { PART_SIZE } from '../extent.ts';
import { isValueObject, type Value } from '../value.ts';
import type { Arguments } from './arguments.ts';
import type { BuiltIn, BuiltIns } from './built-in.ts';
import { findText } from './dotnet/collation.ts';
import { distinct, equalTo } from './equality.ts';
import { InputError } from './input-error.ts';
import { EVERYTHING, ITEMS, NOTHING, SURFACE } from './inspect.ts';
import { findKey } from './dotnet/letter-case.ts';
import { search } from './long-text.ts';
import { joinTexts } from './strings.ts';
import { scalarText } from './to-text.ts';

function flatten(arrays: Value[], budget: Budget): Value[] {
  if (!arrays.every((array) => Array.isArray(array))) throw new InputError('every item must be an array');
  budget.checkLength(arrays.reduce((size, array) => size + array.length * PART_SIZE, 0));
  return arrays.flat();
}

function length(args: Arguments): number {
  const value = args.value(0);
  if (isValueObject(value)) return Object.keys(value).length;
  if (typeof value === 'string' || Array.isArray(value)) return value.length;
  throw args.mismatch(0, 'a string, an array or an object');
}

function end(index: 0 | -1): BuiltIn {
  const run = (args: Arguments): Value => {
    const sequence = args.sequence(0);
    return sequence.at(index) ?? (typeof sequence === 'string' ? '' : null);
  };
  return { arity: [1, 1], reach: () => SURFACE, run };
}

function count(args: Arguments): number {
  return Math.max(args.smallInteger(1), 0);
}

export const sequenceFunctions: BuiltIns = {
  createArray: { arity: [0, Infinity], reach: () => NOTHING, run: (args) => args.values },
  array: { arity: [1, 1], reach: () => SURFACE, run: (args) => args.values.flat() },
  flatten: { arity: [1, 1], reach: () => ITEMS, run: (args) => flatten(args.array(0), args.budget) },
  distinct: { arity: [1, 1], run: (args) => distinct(args.array(0)) },
  length: { arity: [1, 1], reach: () => SURFACE, run: length },
  empty: { arity: [1, 1], reach: () => SURFACE, run: (args) => args.value(0) === null || length(args) === 0 },
  first: end(0),
  last: end(-1),
  take: { arity: [2, 2], reach: () => SURFACE, run: (args) => args.sequence(0).slice(0, count(args)) },
  skip: { arity: [2, 2], reach: () => SURFACE, run: (args) => args.sequence(0).slice(count(args)) },
  concat: {
    arity: [1, Infinity],
    reach: () => SURFACE,
    run: (args) =>
      Array.isArray(args.value(0))
        ? flatten(
            args.each((position) => args.array(position)),
            args.budget,
          )
        : joinTexts(args.values.map(scalarText), '', args.budget),
  },
  contains: {
    arity: [2, 2],
    reach: (value, position) => (position === 0 && isValueObject(value) ? SURFACE : EVERYTHING),
    run(args) {
      const container = args.value(0);
      if (isValueObject(container)) return findKey(container, args.string(1)) !== undefined;
      if (typeof container === 'string') return search(container, args.string(1)) >= 0;
      if (Array.isArray(container)) return container.some(equalTo(args.value(1)));
      throw args.mismatch(0, 'a string, an array or an object');
    },
  },
  indexOf: {
    arity: [2, 2],
    parsesText: true,
    run(args) {
      const sequence = args.sequence(0);
      if (Array.isArray(sequence)) return sequence.findIndex(equalTo(args.value(1)));
      const [first = -1] = findText(sequence, args.string(1));
      return first;
    },
  },
  lastIndexOf: {
    arity: [2, 2],
    parsesText: true,
    run(args) {
      const sequence = args.sequence(0);
      if (Array.isArray(sequence)) return sequence.findLastIndex(equalTo(args.value(1)));
      // ARM keeps the old .NET answer for an empty string: the last character, not the end.
      if (args.string(1) === '') return Math.max(sequence.length - 1, 0);
      return Array.from(findText(sequence, args.string(1))).at(-1) ?? -1;
    },
  },
};
