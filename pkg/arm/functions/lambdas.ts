import { mapMembers, orderedObject } from '../../base/json/exact.ts';
import { Secret, type Value } from '../value.ts';
import type { Arguments, Lambda } from './arguments.ts';
import type { BuiltIn, BuiltIns } from './built-in.ts';
import { InputError, kindOf } from './input-error.ts';
import { inspect, NOTHING, SURFACE } from './inspect.ts';
import { foldKey } from './dotnet/letter-case.ts';
import { groupMembers, type Member, uniqueMembers } from './objects.ts';

/** A function of a collection, whose items only its lambdas read. */
function overItems(arity: BuiltIn['arity'], run: BuiltIn['run'], lambdasFrom = 1): BuiltIn {
  return { arity, lambdasFrom, reach: (_value, position) => (position === 0 ? SURFACE : NOTHING), run };
}

function asVerdict(value: Value): boolean {
  if (typeof value !== 'boolean')
    throw new InputError(`its lambda must give a boolean, not ${kindOf(value)}`);
  return value;
}

function asKey(value: Value): string {
  if (typeof value !== 'string') throw new InputError(`its lambda must give a string, not ${kindOf(value)}`);
  return value;
}

function keyedBy(collect: (members: Member[]) => Value): BuiltIn {
  return overItems([2, 3], (args) => {
    const [items, keyOf] = [args.array(0), args.lambda(1)];
    const valueOf = args.has(2) ? args.lambda(2) : (item: Value) => item;
    const values = items.map((item) => valueOf(item));
    return inspect(
      items.map((item) => keyOf(item)),
      (keys) => collect(keys.map((key, index) => [asKey(key), values[index] ?? null])),
    );
  });
}

/** Stable, as ARM's is, whether the lambda means "before" or "not after". */
function sort(items: Value[], precedes: Lambda): Value {
  const verdicts: Value[] = [];
  const holds = (left: Value, right: Value): boolean => {
    const verdict = precedes(left, right);
    if (typeof verdict !== 'boolean') verdicts.push(verdict);
    return (verdict instanceof Secret ? verdict.reveal() : verdict) === true;
  };
  const sorted = items.toSorted((a, b) => Number(holds(b, a)) - Number(holds(a, b)));
  // The order tells of every verdict, so it is as unknown or as secret as any of them.
  return inspect(verdicts, (open) => {
    open.forEach(asVerdict);
    return sorted;
  });
}

function filter(args: Arguments): Value {
  const [items, keeps] = [args.array(0), args.lambda(1)];
  return inspect(
    items.map((item, index) => keeps(item, index)),
    (verdicts) => items.filter((_item, index) => asVerdict(verdicts[index] ?? null)),
  );
}

export const lambdaFunctions: BuiltIns = {
  filter: overItems([2, 2], filter),
  sort: overItems([2, 2], (args) => sort(args.array(0), args.lambda(1))),
  toObject: keyedBy((members) => uniqueMembers(members, foldKey)),
  groupBy: keyedBy((members) => orderedObject(groupMembers(members))),
  map: overItems([2, 2], (args) => {
    const change = args.lambda(1);
    return args.array(0).map((item, index) => change(item, index));
  }),
  mapValues: overItems([2, 2], (args) => {
    const change = args.lambda(1);
    return mapMembers(args.object(0), (value) => change(value));
  }),
  reduce: overItems(
    [3, 3],
    (args) => {
      const [step, keepOnly] = [args.lambda(2), args.budget.checkpoint()];
      return args
        .array(0)
        .reduce((result, item, index) => keepOnly(step(result, item, index)), args.value(1));
    },
    2,
  ),
};
