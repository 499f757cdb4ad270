import { isJsonObject, type Json, stringifyJson } from '../base/json/json.ts';
import { foldId } from '../radius/ids.ts';
import { Budget } from './budget.ts';
import { constraintProblem } from './checks/constraints.ts';
import { callDeploymentFunction, callForDelegation, type Site } from './deployment-functions.ts';
import type { DeploymentContext, EnclosingScope, Invocation } from './enclosing-scope.ts';
import { EvaluationError } from './expression/errors.ts';
import { evaluate, type Host } from './expression/evaluate.ts';
import { Instance } from './resources/instance.ts';
import { checkLoopGuard } from './checks/miscompiled.ts';
import { Memo } from './memo.ts';
import { blaming, type Origin, TemplateError } from './template-error.ts';
import {
  findMember,
  type FunctionDefinition,
  isModule,
  type OutputDefinition,
  type ResourceDefinition,
  resourceDefinitions,
  type Template,
  type TypeDefinition,
} from './template.ts';
import { concealSecure, isRequired } from './types.ts';
import { typeProblem } from './checks/validate.ts';
import { conceal, reveal, Secret, Unknown, type Value, type ValueObject } from './value.ts';

const MAX_CALL_DEPTH = 64;
const [SCOPE_BYTES, INSTANCE_BYTES, DEFINITION_BYTES] = [1000, 400, 50];

/** One run of one template. Everything is evaluated on demand, and kept once it is fully known. */
export class Scope implements EnclosingScope {
  readonly template: Template;
  readonly context: DeploymentContext;
  readonly invocation: Invocation;
  readonly definitions: Map<string, ResourceDefinition>;
  readonly budget: Budget;
  readonly #memo: Memo;
  readonly #instances = new Map<string, Instance<Scope>[]>();
  #instancesById: Map<string, Instance<Scope>[]> | undefined;
  #callDepth = 0;

  constructor(template: Template, context: DeploymentContext, invocation: Invocation, budget?: Budget) {
    this.budget = budget ?? Budget.ofFile(context.facts, stringifyJson(invocation.name()), context.limits);
    this.#memo = new Memo(context.facts, this.budget);
    this.template = template;
    this.context = context;
    this.invocation = invocation;
    this.definitions = resourceDefinitions(template);
  }

  name(): Value {
    return this.invocation.name();
  }

  origin(kind: Origin['kind'], name: string): Origin {
    return { modules: this.invocation.modules, kind, name };
  }

  parameter(written: string): Value {
    const [name, definition] = findMember(this.template.parameters, written) ?? missing('parameter', written);
    const origin = this.origin('param', name);
    return this.remember(origin, name, () => {
      // As in ARM, null stands for the default, where there is one.
      const given = this.invocation.argument(name);
      if (given === undefined && isRequired(this.template, definition)) {
        throw new TemplateError(origin, 'parameter', `the parameter "${name}" has no value: give it one`);
      }
      const chosen = given ?? this.evaluate(definition.defaultValue ?? null, `param ${name}`);
      const isPassed = given !== undefined && given !== null && this.invocation.modules.length > 0;
      const value = concealSecure(this.template, definition, chosen, this.budget, isPassed);
      const isLacking = value === null && isRequired(this.template, definition);
      const problem = this.#problem(definition, value) ?? (isLacking ? 'must not be null' : undefined);
      if (problem !== undefined)
        throw new TemplateError(origin, 'parameter', `the parameter "${name}" ${problem}`);
      return value;
    });
  }

  variable(name: string): Value {
    return this.remember(this.origin('var', name), name, () => {
      const { variables } = this.template;
      const loops = Array.isArray(variables?.copy) ? variables.copy : [];
      const loop = loops.find((item) => isJsonObject(item) && item.name === name);
      if (loop) return (this.evaluate({ copy: [loop] }, `var ${name}`) as ValueObject)[name] ?? null;
      return this.evaluate((findMember(variables, name) ?? missing('variable', name))[1], `var ${name}`);
    });
  }

  outputs(): ValueObject {
    return Object.fromEntries(
      Object.keys(this.template.outputs ?? {}).map((name) => [name, this.output(name)]),
    );
  }

  output(name: string): Value {
    const definition = this.template.outputs?.[name] ?? missing('output', name);
    return this.remember(this.origin('output', name), name, () =>
      this.#typed('its value', definition, this.#output(name, definition)),
    );
  }

  /** The scope of a module that this template calls. */
  nested(template: Template, invocation: Invocation): Scope {
    const scope = new Scope(template, this.context, invocation, this.budget);
    this.budget.retain(SCOPE_BYTES + DEFINITION_BYTES * scope.definitions.size);
    return scope;
  }

  /** The instances of a declaration: one, or as many as its loop has items. */
  instances(symbol: string): Instance<Scope>[] | Unknown {
    const known = this.#instances.get(symbol);
    if (known) return known;
    const definition = this.definitions.get(symbol) ?? missing('resource', symbol);
    const origin = this.origin(isModule(definition) ? 'module' : 'resource', symbol);
    const indexes = definition.copy ? this.#loopIndexes(origin, definition.copy.count) : [undefined];
    if (indexes instanceof Unknown) return indexes;
    blaming(origin, () => this.budget.retain(INSTANCE_BYTES * indexes.length));
    const instances = indexes.map((index) => new Instance<Scope>(this, origin, definition, index));
    this.#instances.set(symbol, instances);
    return instances;
  }

  /** The instance that `name` or `name[2]` or, in a template without symbolic names, a module's ID stands for. */
  find(target: string): Instance<Scope> | Unknown | undefined {
    const [, symbol = target, index = '0'] = /^(.*)\[(\d+)\]$/.exec(target) ?? [];
    if (this.definitions.has(symbol)) {
      const instances = this.instances(symbol);
      return instances instanceof Unknown ? instances : instances[Number(index)];
    }
    if (!/\/Microsoft\.Resources\/deployments\//i.test(target)) return undefined;
    const matches = this.#byId().get(foldId(target)) ?? [];
    // Two modules may share a name if their conditions exclude each other.
    return matches.find((match) => match.isIncluded() !== false) ?? matches[0];
  }

  evaluate(json: Json, label: string, loopIndex?: number): Value {
    const site: Site = { scope: this, label: this.invocation.keyPrefix + label, loopIndex, guids: 0 };
    const host: Host = {
      call: (name, args) => this.#call(site, name, args),
      share: (key, compute) => this.#memo.get(key, compute),
      checkGuard: (guard, valueOf) => checkLoopGuard(this, guard, valueOf),
      isIncluded: (symbol) => {
        const found = typeof symbol === 'string' ? this.find(symbol) : undefined;
        return found instanceof Unknown ? found : (found?.isIncluded() ?? true);
      },
    };
    return evaluate(json, host, this.budget);
  }

  /** Computes a value once for each `key` of an origin's kind. */
  remember(origin: Origin, key: string, compute: () => Value): Value {
    const { kind, modules } = origin;
    const slot = `${kind} ${key}`;
    if (this.#memo.isEvaluating(slot))
      throw new TemplateError(origin, 'invalid', `"${origin.name}" depends on itself`);
    const leavesTheEvaluator =
      kind === 'resource' || kind === 'module' || (kind !== 'var' && modules.length === 0);
    return blaming(origin, () => this.#memo.get(slot, compute, leavesTheEvaluator));
  }

  #byId(): Map<string, Instance<Scope>[]> {
    if (this.#instancesById) return this.#instancesById;
    const ids = [...this.definitions.keys()]
      .flatMap((symbol): (Instance<Scope> | Unknown)[] | Unknown => this.instances(symbol))
      .map((instance) => ({ instance, id: instance instanceof Unknown ? instance : instance.id() }));
    const index = new Map<string, Instance<Scope>[]>();
    for (const { instance, id } of ids) {
      if (typeof id === 'string' && instance instanceof Instance)
        index.set(foldId(id), [...(index.get(foldId(id)) ?? []), instance]);
    }
    if (ids.every(({ id }) => typeof id === 'string')) this.#instancesById = index;
    return index;
  }

  #output(name: string, definition: OutputDefinition): Value {
    const { copy, value = null } = definition;
    const label = `output ${name}`;
    if (copy === undefined) return this.evaluate(value, label);
    const origin = this.origin('output', name);
    const indexes = this.#loopIndexes(origin, copy.count);
    if (indexes instanceof Unknown) return indexes;
    const items = indexes.map((index) => this.evaluate(copy.input, label, index));
    return this.#loopCount(origin, copy.count) instanceof Secret ? conceal(items) : items;
  }

  /** The value with its secure parts concealed. It throws unless the value fits its type. */
  #typed(what: string, type: TypeDefinition, given: Value): Value {
    const value = concealSecure(this.template, type, given, this.budget);
    const problem = this.#problem(type, value);
    if (problem !== undefined) throw new EvaluationError(`${what} ${problem}`);
    return value;
  }

  #problem(type: TypeDefinition, value: Value): string | undefined {
    const site: Site = { scope: this, label: `${this.invocation.keyPrefix}validate`, guids: 0 };
    const host: Host = { call: (name, args) => this.#call(site, name, args) };
    return (
      typeProblem(this.template, type, value) ??
      constraintProblem(this.template, type, value, host, this.budget)
    );
  }

  #loopCount(origin: Origin, json: Json): Value {
    return this.remember(origin, `${origin.name} count`, () => this.evaluate(json, origin.name));
  }

  #loopIndexes(origin: Origin, json: Json): number[] | Unknown {
    const value = this.#loopCount(origin, json);
    if (value instanceof Unknown) return new Unknown();
    const length = reveal(value);
    if (typeof length !== 'number' || !Number.isInteger(length) || length < 0) {
      throw new TemplateError(origin, 'invalid', 'the count of a loop must be an integer of 0 or more');
    }
    blaming(origin, () => this.budget.checkLoop(length));
    return Array.from({ length }, (_, index) => index);
  }

  #call(site: Site, name: string, args: Value[]): Value | undefined {
    const dot = name.lastIndexOf('.');
    if (dot < 0)
      return (this.context.isDelegated ? callForDelegation : callDeploymentFunction)(site, name, args);
    const members = this.template.functions?.find(
      ({ namespace }) => namespace.toLowerCase() === name.slice(0, dot),
    )?.members;
    const found = findMember(members, name.slice(dot + 1));
    if (found === undefined) return undefined;
    const [member, definition] = found;
    const importedFrom = definition.metadata?.['__bicep_imported_from!'];
    const origin: Origin = {
      ...this.origin('func', importedFrom?.originalIdentifier ?? member),
      ...(importedFrom && { importedFrom: importedFrom.sourceTemplate }),
    };
    return blaming(origin, () => this.#callUserFunction(site, definition, args));
  }

  #callUserFunction(site: Site, { parameters = [], output }: FunctionDefinition, args: Value[]): Value {
    if (this.#callDepth >= MAX_CALL_DEPTH)
      throw new EvaluationError(`functions are nested over ${MAX_CALL_DEPTH} deep`);
    const values = Object.fromEntries(
      parameters.map((parameter, index) => [
        parameter.name,
        this.#typed(`the argument "${parameter.name}"`, parameter, args[index] ?? null),
      ]),
    );
    const call = (name: string, inner: Value[]): Value | undefined =>
      name === 'parameters' && typeof inner[0] === 'string'
        ? (findMember(values, inner[0]) ?? missing('parameter', inner[0]))[1]
        : this.#call(site, name, inner);
    this.#callDepth++;
    try {
      return this.#typed('its result', output, evaluate(output.value, { call }, this.budget));
    } finally {
      this.#callDepth--;
    }
  }
}

function missing(kind: string, name: string): never {
  throw new EvaluationError(`the template declares no ${kind} "${name}"`);
}
