import { isJsonObject, type Json } from '../json/json.ts';
import { foldId } from '../radius/ids.ts';
import { LIMITS, type Limits } from '../runtime/limits.ts';
import { callDeploymentFunction, callForHandOff, type Site } from './deployment-functions.ts';
import { EvaluationError } from './expression/errors.ts';
import { evaluate } from './expression/evaluate.ts';
import type { Facts } from './facts.ts';
import { WorkBudget } from './functions/limits.ts';
import { Instance } from './instance.ts';
import { blaming, type Origin, TemplateError } from './template-error.ts';
import {
  findMember,
  type FunctionDefinition,
  isModule,
  type OutputDefinition,
  type ResourceDefinition,
  resourceDefinitions,
  type Template,
} from './template.ts';
import { concealSecure, isRequired } from './types.ts';
import { typeProblem } from './validate.ts';
import { hasUnknown, reveal, Unknown, type Value, type ValueObject } from './value.ts';

/** What all the templates of one deployment share. */
export interface DeploymentContext {
  group: string;
  facts: Facts;
  limits?: Limits;
  /** Must give the same answer for a label each time, or every reconcile would redeploy. */
  newGuid(label: string): string | Unknown;
  /** What `utcNow()` gives, which must be as steady. */
  now: Date | undefined;
  /** Radius's engine will run the template, so what only it can evaluate is unknown and no error. */
  isHandedOff?: boolean;
}

/** How a template was called: by a parameter file, or as a module. */
export interface Invocation {
  name(): Value;
  /** The value given for a parameter, if any. */
  argument(name: string): Value | undefined;
  /** The symbolic names of the modules that lead here. */
  modules: string[];
  /** Starts the key of each instance, as in `web[1]/`. */
  keyPrefix: string;
}

const MAX_CALL_DEPTH = 64;
const EVALUATING = Symbol('evaluating');

/** One run of one template. Everything is evaluated on demand, and kept once it is fully known. */
export class Scope {
  readonly template: Template;
  readonly context: DeploymentContext;
  readonly invocation: Invocation;
  readonly definitions: Map<string, ResourceDefinition>;
  readonly #memo = new Map<string, { value: Value; pass: number | undefined } | typeof EVALUATING>();
  readonly #instances = new Map<string, Instance[]>();
  readonly #root: Scope;
  #work: { pass: number; budget: WorkBudget } | undefined;
  #callDepth = 0;

  constructor(template: Template, context: DeploymentContext, invocation: Invocation, root?: Scope) {
    this.#root = root ?? this;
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
      const value = concealSecure(this.template, definition, chosen);
      const problem = typeProblem(this.template, definition, value);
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
      Object.entries(this.template.outputs ?? {}).map(([name, definition]) => [
        name,
        this.remember(this.origin('output', name), name, () => this.#output(name, definition)),
      ]),
    );
  }

  /** The scope of a module that this template calls. */
  nested(template: Template, invocation: Invocation): Scope {
    return new Scope(template, this.context, invocation, this.#root);
  }

  /** The instances of a declaration: one, or as many as its loop has items. */
  instances(symbol: string): Instance[] | Unknown {
    const known = this.#instances.get(symbol);
    if (known) return known;
    const definition = this.definitions.get(symbol) ?? missing('resource', symbol);
    const origin = this.origin(isModule(definition) ? 'module' : 'resource', symbol);
    const indexes = definition.copy ? this.#loopIndexes(origin, definition.copy.count) : [undefined];
    if (indexes instanceof Unknown) return indexes;
    const instances = indexes.map((index) => new Instance(this, origin, definition, index));
    this.#instances.set(symbol, instances);
    return instances;
  }

  /** The instance that `name` or `name[2]` or, in a template without symbolic names, a module's ID stands for. */
  find(target: string): Instance | Unknown | undefined {
    const [, symbol = target, index = '0'] = /^(.*)\[(\d+)\]$/.exec(target) ?? [];
    if (this.definitions.has(symbol)) {
      const instances = this.instances(symbol);
      return instances instanceof Unknown ? instances : instances[Number(index)];
    }
    if (!/\/Microsoft\.Resources\/deployments\//i.test(target)) return undefined;
    const matches = [...this.definitions.keys()]
      .map((each) => this.instances(each))
      .flatMap((instances) => (instances instanceof Unknown ? [] : instances))
      .filter((instance) => {
        const id = instance.id();
        return typeof id === 'string' && foldId(id) === foldId(target);
      });
    // Two modules may share a name if their conditions exclude each other.
    return matches.find((match) => match.isIncluded() !== false) ?? matches[0];
  }

  evaluate(json: Json, label: string, loopIndex?: number): Value {
    const site: Site = { scope: this, label: this.invocation.keyPrefix + label, loopIndex, guids: 0 };
    return evaluate(json, { call: (name, args) => this.#call(site, name, args) }, this.#budget());
  }

  /** Computes a value once for each `key` of an origin's kind; once per pass, while part of it is unknown. */
  remember(origin: Origin, key: string, compute: () => Value): Value {
    const slot = `${origin.kind} ${key}`;
    const { pass } = this.context.facts;
    const kept = this.#memo.get(slot);
    if (kept === EVALUATING) throw new TemplateError(origin, 'invalid', `"${origin.name}" depends on itself`);
    if (kept && (kept.pass ?? pass) === pass) return kept.value;

    this.#memo.set(slot, EVALUATING);
    try {
      const value = blaming(origin, compute);
      this.#memo.set(slot, { value, pass: hasUnknown(value) ? pass : undefined });
      return value;
    } catch (error) {
      this.#memo.delete(slot);
      throw error;
    }
  }

  /** One for each pass over a whole deployment, or functions and modules could multiply the work without bound. */
  #budget(): WorkBudget {
    const { pass } = this.context.facts;
    const root = this.#root;
    if (root.#work?.pass !== pass) root.#work = { pass, budget: new WorkBudget() };
    return root.#work.budget;
  }

  #output(name: string, definition: OutputDefinition): Value {
    const { copy, value = null } = definition;
    const label = `output ${name}`;
    if (copy === undefined) return concealSecure(this.template, definition, this.evaluate(value, label));
    const indexes = this.#loopIndexes(this.origin('output', name), copy.count);
    if (indexes instanceof Unknown) return indexes;
    return concealSecure(
      this.template,
      definition,
      indexes.map((index) => this.evaluate(copy.input, label, index)),
    );
  }

  #loopIndexes(origin: Origin, json: Json): number[] | Unknown {
    const value = this.remember(origin, `${origin.name} count`, () => this.evaluate(json, origin.name));
    if (value instanceof Unknown) return new Unknown();
    const length = reveal(value);
    if (typeof length !== 'number' || !Number.isInteger(length) || length < 0) {
      throw new TemplateError(origin, 'invalid', 'the count of a loop must be an integer of 0 or more');
    }
    if (length > LIMITS.loopItems) {
      throw new TemplateError(
        origin,
        'limit',
        `this loop exceeds the limit of ${LIMITS.loopItems} items: split it`,
      );
    }
    return Array.from({ length }, (_, index) => index);
  }

  #call(site: Site, name: string, args: Value[]): Value | undefined {
    const dot = name.lastIndexOf('.');
    if (dot < 0)
      return (this.context.isHandedOff ? callForHandOff : callDeploymentFunction)(site, name, args);
    const members = this.template.functions?.find(
      ({ namespace }) => namespace.toLowerCase() === name.slice(0, dot),
    )?.members;
    const found = findMember(members, name.slice(dot + 1));
    return (
      found && blaming(this.origin('func', found[0]), () => this.#callUserFunction(site, found[1], args))
    );
  }

  #callUserFunction(site: Site, { parameters = [], output }: FunctionDefinition, args: Value[]): Value {
    if (this.#callDepth >= MAX_CALL_DEPTH)
      throw new EvaluationError(`functions are nested over ${MAX_CALL_DEPTH} deep`);
    // Checking the arguments walks them.
    this.#budget().read(args);
    const values = Object.fromEntries(
      parameters.map((parameter, index) => {
        const value = concealSecure(this.template, parameter, args[index] ?? null);
        const problem = typeProblem(this.template, parameter, value);
        if (problem !== undefined) throw new EvaluationError(`the argument "${parameter.name}" ${problem}`);
        return [parameter.name, value];
      }),
    );
    const call = (name: string, inner: Value[]): Value | undefined =>
      name === 'parameters' && typeof inner[0] === 'string'
        ? (findMember(values, inner[0]) ?? missing('parameter', inner[0]))[1]
        : this.#call(site, name, inner);
    this.#callDepth++;
    try {
      return concealSecure(this.template, output, evaluate(output.value, { call }, this.#budget()));
    } finally {
      this.#callDepth--;
    }
  }
}

function missing(kind: string, name: string): never {
  throw new EvaluationError(`the template declares no ${kind} "${name}"`);
}
