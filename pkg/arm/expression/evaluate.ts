import { orderedEntries } from '../../base/json/exact.ts';
import { isJsonObject, type Json, type JsonObject } from '../../base/json/json.ts';
import { Budget } from '../budget.ts';
import { access } from '../functions/access.ts';
import type { Lambda } from '../functions/arguments.ts';
import { callBuiltIn } from '../functions/built-in.ts';
import { InputError, refusing } from '../functions/input-error.ts';
import { addition } from '../functions/numbers.ts';
import { createObject } from '../functions/objects.ts';
import { builtIns } from '../functions/registry.ts';
import { Unknown, type Value } from '../value.ts';
import { expandLoop, isCopyLoopList } from './copy-loop.ts';
import { EvaluationError, UnsupportedError } from './errors.ts';
import { asLoopGuard, type LoopGuard } from './loop-guard.ts';
import { loopSourceKey } from './loop-source.ts';
import { type Access, type Call, type Expression, parseTemplateString } from './parse.ts';
import { shortCircuits } from './short-circuit.ts';

/** Answers the functions that depend on a deployment: `parameters`, `reference`, `resourceId` and so on. */
export interface Host {
  /** @param name In lower case. @returns undefined for a function that the host does not have. */
  call(name: string, args: Value[]): Value | undefined;
  /** Computes a value once for all the expressions that give the same key. */
  share?(key: string, compute: () => Value): Value;
  /** Throws if the guard gives a wrong answer. */
  checkGuard?(guard: LoopGuard, valueOf: (expression: Expression) => Value): void;
  /** Whether the condition holds of the resource or module that `reference()` would read. */
  isIncluded?(symbol: Value): boolean | Unknown;
}

interface Scope {
  host: Host;
  budget: Budget;
  /** By lower-case name. */
  lambdaVariables: ReadonlyMap<string, Value>;
  /** By the lower-case name of each property loop that encloses the expression. */
  loopIndexes: ReadonlyMap<string, number>;
}

/** Evaluates every expression and expands every property loop in a part of a template. */
export function evaluate(json: Json, host: Host, budget: Budget = new Budget()): Value {
  const scope: Scope = { host, budget, lambdaVariables: new Map(), loopIndexes: new Map() };
  return budget.run(() => budget.checkSize(evaluateJson(json, scope)));
}

/** Whether a function is evaluated here, without the host. */
export function isBuiltIn(name: string): boolean {
  const key = name.toLowerCase();
  return builtIns.has(key) || shortCircuits.has(key) || key === 'lambda' || key === 'lambdavariables';
}

function evaluateJson(json: Json, scope: Scope): Value {
  scope.budget.step();
  if (typeof json === 'string') return evaluateExpression(parseTemplateString(json), scope);
  if (Array.isArray(json)) return json.map((item) => evaluateJson(item, scope));
  return isJsonObject(json) ? evaluateObject(json, scope) : json;
}

function evaluateObject(json: JsonObject, scope: Scope): Value {
  const keysAndValues: Value[] = [];
  for (const [key, member] of orderedEntries(json)) {
    if (key !== 'copy' || !isCopyLoopList(member)) {
      keysAndValues.push(evaluateJson(key, scope), evaluateJson(member, scope));
      continue;
    }
    for (const { name, count, input } of member) {
      const item = (index: number): Value => {
        const loopIndexes = new Map(scope.loopIndexes).set(name.toLowerCase(), index);
        return evaluateJson(input, { ...scope, loopIndexes });
      };
      keysAndValues.push(
        evaluateJson(name, scope),
        expandLoop(name, evaluateJson(count, scope), scope.budget, item),
      );
    }
  }
  return refusing('an object', () => callBuiltIn(createObject, keysAndValues, scope.budget));
}

function evaluateExpression(expression: Expression, scope: Scope): Value {
  switch (expression.kind) {
    case 'literal':
      return expression.value;
    case 'access':
      return scope.budget.holding(() => evaluateAccess(expression, scope));
    case 'call':
      return scope.budget.holding(() =>
        refusing(`${expression.name}()`, () => evaluateCall(expression, scope)),
      );
  }
}

function evaluateAccess(expression: Access, scope: Scope): Value {
  const { host, budget, lambdaVariables } = scope;
  // Older Bicep writes `m.?outputs.x` as `tryGet(…).x`, where the rest has to be skipped too.
  const absence = absenceOf(expression.target, scope);
  if (absence !== undefined) return absence;
  const compute = (): Value => evaluateExpression(expression.target, scope);
  const shared = lambdaVariables.size === 0 ? loopSourceKey(expression) : undefined;
  let value = shared !== undefined && host.share ? host.share(shared, compute) : compute();
  for (const key of expression.path) {
    budget.step();
    const target = value;
    value = refusing('property access', () => access(target, evaluateExpression(key, scope)));
  }
  return value;
}

function evaluateCall(call: Call, scope: Scope): Value {
  scope.budget.step();
  const name = call.name.toLowerCase();
  const absence = absenceOf(call, scope);
  if (absence !== undefined) return absence;
  const guard = asLoopGuard(call);
  if (guard) scope.host.checkGuard?.(guard, (expression) => evaluateExpression(expression, scope));
  const shortCircuit = shortCircuits.get(name);
  if (shortCircuit) return shortCircuit(call.args.map((arg) => () => evaluateExpression(arg, scope)));
  if (name === 'lambda') throw new InputError('only a function such as map() or filter() takes a lambda');

  const builtIn = builtIns.get(name);
  if (builtIn) {
    const args = call.args.map((arg) =>
      isLambda(arg) ? toLambda(arg, scope) : evaluateExpression(arg, scope),
    );
    return callBuiltIn(builtIn, args, scope.budget);
  }

  const args = call.args.map((arg) => evaluateExpression(arg, scope));
  if (name === 'lambdavariables') return lambdaVariable(args, scope);
  const result = (name === 'copyindex' ? loopIndex(args, scope) : undefined) ?? scope.host.call(name, args);
  if (result === undefined) throw new UnsupportedError(`the function ${call.name}()`);
  return result;
}

/** What `cache.?id` gives unless the condition of `cache` is known to hold. Undefined for any other expression. */
function absenceOf(expression: Expression, scope: Scope): null | Unknown | undefined {
  const [read] = expression.kind === 'call' && expression.name === 'tryGet' ? expression.args : [];
  const [symbol] = read?.kind === 'call' && read.name === 'reference' ? read.args : [];
  const isIncluded = symbol && scope.host.isIncluded?.(evaluateExpression(symbol, scope));
  if (isIncluded instanceof Unknown) return new Unknown();
  return isIncluded === false ? null : undefined;
}

function isLambda(expression: Expression): expression is Call {
  return expression.kind === 'call' && expression.name.toLowerCase() === 'lambda';
}

function toLambda({ args }: Call, scope: Scope): Lambda {
  const body = args.at(-1);
  if (!body) throw new EvaluationError('lambda(): it has no body');
  const names = args.slice(0, -1).map((parameter) => {
    if (parameter.kind === 'literal' && typeof parameter.value === 'string') return parameter.value;
    throw new EvaluationError('lambda(): the name of a parameter must be a string');
  });
  return (...values) => {
    if (names.length > values.length) throw new InputError('its lambda has too many parameters');
    const lambdaVariables = new Map(scope.lambdaVariables);
    names.forEach((name, index) => lambdaVariables.set(name.toLowerCase(), values[index] ?? null));
    scope.budget.step();
    return evaluateExpression(body, { ...scope, lambdaVariables });
  };
}

function lambdaVariable([name, ...rest]: Value[], scope: Scope): Value {
  if (typeof name !== 'string' || rest.length > 0) throw new InputError('it takes one name');
  const value = scope.lambdaVariables.get(name.toLowerCase());
  if (value === undefined) throw new InputError(`no enclosing lambda has the parameter '${name}'`);
  return value;
}

function loopIndex([name, offset = 0]: Value[], scope: Scope): Value | undefined {
  const index = typeof name === 'string' ? scope.loopIndexes.get(name.toLowerCase()) : undefined;
  return index === undefined ? undefined : callBuiltIn(addition, [index, offset], scope.budget);
}
