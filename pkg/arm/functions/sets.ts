import { orderedEntries, orderedObject } from '../../base/json/exact.ts';
import { isValueObject, Secret, Unknown, type Value, type ValueObject } from '../value.ts';
import type { BuiltIns } from './built-in.ts';
import { distinct, identity, equalTo } from './equality.ts';
import { InputError, kindOf } from './input-error.ts';
import { EVERYTHING, inspect, NOTHING, SURFACE } from './inspect.ts';
import { foldKey } from './dotnet/letter-case.ts';
import type { Member } from './objects.ts';

/** A property that is set again takes the later spelling, and keeps its place. */
function mergeObjects(objects: ValueObject[]): ValueObject {
  const merged = new Map<string, Member>();
  for (const [key, value] of objects.flatMap((object) => orderedEntries(object))) {
    const earlier = merged.get(foldKey(key));
    merged.set(foldKey(key), [key, earlier ? mergeValues(earlier[1], value) : value]);
  }
  return orderedObject(merged.values());
}

function shapeOf(value: Value): 'array' | 'object' | 'scalar' {
  if (Array.isArray(value)) return 'array';
  return isValueObject(value) ? 'object' : 'scalar';
}

function mergeValues(earlier: Value, later: Value): Value {
  const merge = ([base = null, overlay = null]: Value[]): Value => {
    if (overlay === null) return base;
    if (isValueObject(base) && isValueObject(overlay)) return mergeObjects([base, overlay]);
    const isOpaque = base instanceof Unknown || base instanceof Secret;
    if (base === null || isOpaque || shapeOf(base) === shapeOf(overlay)) return overlay;
    throw new InputError(`${kindOf(overlay)} cannot replace ${kindOf(base)}`);
  };
  // Only an object is merged. Anything else picks one side whole, even if the earlier is unknown or secret.
  const picksOne = later === null || typeof later !== 'object' || Array.isArray(later);
  return inspect([earlier, later], merge, () => (picksOne ? NOTHING : SURFACE));
}

export const setFunctions: BuiltIns = {
  union: {
    arity: [2, Infinity],
    reach: (value) => (isValueObject(value) ? SURFACE : EVERYTHING),
    run: (args) =>
      isValueObject(args.value(0))
        ? mergeObjects(args.each((position) => args.object(position)))
        : distinct(args.each((position) => args.array(position)).flat()),
  },
  intersection: {
    arity: [2, Infinity],
    run(args) {
      if (isValueObject(args.value(0))) {
        const objects = args.each((position) => args.object(position));
        const isShared = ([key, value]: Member): boolean =>
          objects.every((object) => Object.hasOwn(object, key) && equalTo(value)(object[key] ?? null));
        return orderedObject(orderedEntries(args.object(0)).filter(isShared));
      }
      const sets = args.each((position) => new Set(args.array(position).map(identity)));
      return distinct(args.array(0)).filter((item) => sets.every((set) => set.has(identity(item))));
    },
  },
};
