import { orderedEntries, orderedObject } from '../../base/json/exact.ts';
import { isValueObject, type Value, type ValueObject } from '../value.ts';
import type { BuiltIn, BuiltIns } from './built-in.ts';
import { InputError, quote } from './input-error.ts';
import { ITEMS, NOTHING, SURFACE } from './inspect.ts';
import { foldKey } from './dotnet/letter-case.ts';

export type Member = [key: string, value: Value];

/** @param fold Gives equal texts for two keys that may not both appear. */
export function uniqueMembers(members: Member[], fold = (key: string) => key): ValueObject {
  const seen = new Set<string>();
  for (const [key] of members) {
    if (seen.has(fold(key))) throw new InputError(`the property ${quote(key)} appears twice`);
    seen.add(fold(key));
  }
  return orderedObject(members);
}

/** Gathers the values of keys that differ only in letter case, under the first spelling. */
export function groupMembers(members: Member[]): [key: string, values: Value[]][] {
  return Array.from(Map.groupBy(members, ([key]) => foldKey(key)).values(), (group) => [
    group[0]?.[0] ?? '',
    group.map(([, value]) => value),
  ]);
}

function sortedMembers(object: ValueObject): Member[] {
  return Object.entries(object)
    .map((member) => ({ member, order: foldKey(member[0]) }))
    .sort((a, b) => Number(a.order > b.order) - Number(a.order < b.order))
    .map(({ member }) => member);
}

export const createObject: BuiltIn = {
  arity: [0, Infinity],
  reach: (_value, position) => (position % 2 === 0 ? SURFACE : NOTHING),
  run(args) {
    if (args.values.length % 2 !== 0) throw new InputError('the last key has no value');
    const length = args.values.length / 2;
    return uniqueMembers(
      Array.from({ length }, (_item, pair) => [args.string(2 * pair), args.value(2 * pair + 1)]),
    );
  },
};

export const objectFunctions: BuiltIns = {
  createObject,
  items: {
    arity: [1, 1],
    reach: () => SURFACE,
    run: (args) => sortedMembers(args.object(0)).map(([key, value]) => ({ key, value })),
  },
  objectKeys: {
    arity: [1, 1],
    reach: () => SURFACE,
    run: (args) => sortedMembers(args.object(0)).map(([key]) => key),
  },
  shallowMerge: {
    arity: [1, 1],
    reach: () => ITEMS,
    run(args) {
      const objects = args.array(0);
      if (!objects.every(isValueObject)) throw new InputError('every item must be an object');
      const groups = groupMembers(objects.flatMap((object) => orderedEntries(object)));
      return orderedObject(groups.map(([key, values]) => [key, values.at(-1) ?? null]));
    },
  },
};
