import type { Budget } from './budget.ts';
import { closingGuards, openingGuards, outputGuard } from './checks/guards.ts';
import type { Instance } from './resources/instance.ts';
import type { Scope } from './scope.ts';
import { blaming, type Origin, TemplateError } from './template-error.ts';
import { isModule, isOnlyIfAbsent, type ResourceDefinition } from './template.ts';
import { hasUnknown, Unknown, type Value, type ValueObject } from './value.ts';

interface BaseStep {
  key: string;
  /** The keys of the steps that must finish first. */
  after: string[];
  origin: Origin;
}

export interface ResourceStep extends BaseStep {
  kind: 'resource';
  id: string;
  type: string;
  apiVersion: string;
  /** `@onlyIfNotExists()`: a resource that exists is left as it is. */
  onlyIfAbsent?: boolean;
  /** Evaluated with the facts known at the time of the call. */
  body(): ValueObject;
}

/** Only orders other steps: the start or end of a module, loop or batch, an `existing` resource, or an output. */
export interface OrderStep extends BaseStep {
  kind: 'order';
  existingId?: string;
  /** Evaluates the guards that stand here, as far as the facts allow. It throws for one that fails. */
  guards?(): Value;
  /** A resource or module that only Radius's engine can deploy. `group` is null unless a module names a Radius group. */
  foreign?: {
    type: string;
    apiVersion: string;
    body(): Value;
    group?(): Value;
    /** Undefined unless it is a Kubernetes object. */
    objectId(): string | Unknown | undefined;
  };
}

/** A declaration whose name, condition or count is not known until other steps have run. */
export interface UndecidedStep extends BaseStep {
  kind: 'undecided';
  type: string;
  /** Evaluates what is missing, so that its questions can be answered. */
  probe(): Value;
  /** As much of the resource as can be shown. */
  preview(): Value;
}

export type Step = ResourceStep | OrderStep | UndecidedStep;

/** As much of what a step declares as can be evaluated. */
export function foreseeable(step: Step): Value {
  if (step.kind === 'undecided') return [step.probe(), step.preview()];
  return step.kind === 'resource' ? step.body() : (step.foreign?.body() ?? null);
}

/** Flattens a template, with its loops, conditions and modules, as far as the facts allow. */
export function expand(scope: Scope): Step[] {
  const expansion = new Expansion(scope.budget);
  const add = (): unknown => scope.budget.run(() => expansion.addRoot(scope));
  scope.context.facts.collect(() => blaming(scope.origin('resource', ''), add));
  return expansion.steps;
}

/** With what the plan makes of it. */
const [STEP_BYTES, WAIT_BYTES] = [800, 50];

class Expansion {
  readonly steps: Step[] = [];
  readonly #budget: Budget;
  #resources = 0;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  addRoot(scope: Scope): void {
    this.#addTemplate(scope, []);
    // Radius's engine evaluates the outputs of a file that it is handed.
    if (scope.context.isDelegated) return;
    for (const name of Object.keys(scope.template.outputs ?? {})) {
      const [origin, guards] = [scope.origin('output', name), (): Value => outputGuard(scope, name)];
      this.#add({ kind: 'order', key: `#output ${name}`, after: [], origin, guards });
    }
  }

  /** Returns the keys that together stand for the whole template. */
  #addTemplate(scope: Scope, after: string[]): string[] {
    // A bad value must be found before any write, even if nothing has read it yet.
    for (const name of Object.keys(scope.template.parameters ?? {})) scope.parameter(name);
    for (const [symbol, definition] of scope.definitions)
      this.#addDeclaration(scope, symbol, definition, after);
    return [...scope.definitions.keys()].map((symbol) => scope.invocation.keyPrefix + symbol);
  }

  #addDeclaration(scope: Scope, symbol: string, definition: ResourceDefinition, after: string[]): void {
    const key = scope.invocation.keyPrefix + symbol;
    const origin = scope.origin(isModule(definition) ? 'module' : 'resource', symbol);
    const instances = scope.instances(symbol);
    if (instances instanceof Unknown) {
      const probe = (): Value => (scope.instances(symbol) instanceof Unknown ? new Unknown() : null);
      const [type = ''] = definition.type.split('@');
      this.#add({ kind: 'undecided', key, after, origin, type, probe, preview: () => new Unknown() });
      return;
    }
    const { copy } = definition;
    if (copy === undefined) {
      for (const instance of instances) this.#addInstance(scope, instance, after);
      return;
    }

    const size =
      copy.mode?.toLowerCase() === 'serial' ? Math.max(Number(copy.batchSize ?? 1), 1) : instances.length;
    let previous = after;
    for (let start = 0; start < instances.length; start += size) {
      const keys = instances
        .slice(start, start + size)
        .map((instance) => this.#addInstance(scope, instance, previous));
      this.#add({ kind: 'order', key: `${key}#${start}`, after: [...previous, ...keys], origin });
      previous = [`${key}#${start}`];
    }
    this.#add({ kind: 'order', key, after: previous, origin });
  }

  #addInstance(scope: Scope, instance: Instance<Scope>, before: string[]): string {
    const { origin, definition, type, apiVersion } = instance;
    const key = scope.invocation.keyPrefix + instance.symbol;
    if (instance.isIncluded() === false) return this.#add({ kind: 'order', key, after: [], origin });

    const probe = (): Value => {
      const included = instance.isIncluded();
      return included === true
        ? [isModule(definition) || instance.isForeign ? null : instance.id(), instance.dependencies()]
        : included;
    };
    if (hasUnknown(probe())) {
      const isCertain = instance.isIncluded() === true && !isModule(definition) && !instance.isForeign;
      const preview = (): Value => (isCertain ? instance.body() : new Unknown());
      return this.#add({ kind: 'undecided', key, after: before, origin, type, probe, preview });
    }

    const after = [
      ...before,
      ...instance.dependencies().map((entry) => dependencyKey(scope, instance, entry)),
    ];
    if (instance.isForeign) {
      const foreign = definition.existing
        ? undefined
        : {
            type,
            apiVersion,
            body: () => instance.foreignBody(),
            group: () => instance.foreignGroup(),
            objectId: () => instance.foreignObjectId(),
          };
      return this.#add({ kind: 'order', key, after, origin, foreign });
    }
    if (isModule(definition)) {
      const inner = blaming(origin, () => instance.module());
      const start = `${key}#start`;
      this.#add({ kind: 'order', key: start, after, origin, guards: () => openingGuards(inner) });
      const parts = [start, ...this.#addTemplate(inner, [start])];
      return this.#add({ kind: 'order', key, after: parts, origin, guards: () => closingGuards(inner) });
    }
    const id = instance.id() as string;
    if (definition.existing) return this.#add({ kind: 'order', key, after, origin, existingId: id });
    this.#resources++;
    return this.#add({
      kind: 'resource',
      key,
      after,
      origin,
      id,
      type,
      apiVersion,
      onlyIfAbsent: isOnlyIfAbsent(definition),
      body: () => instance.body(),
    });
  }

  #add(step: Step): string {
    blaming(step.origin, () => {
      this.#budget.checkResources(this.#resources);
      this.#budget.allocate(STEP_BYTES + WAIT_BYTES * step.after.length);
      this.#budget.step();
    });
    this.steps.push(step);
    return step.key;
  }
}

function dependencyKey(scope: Scope, dependent: Instance<Scope>, entry: Value): string {
  const { keyPrefix } = scope.invocation;
  if (typeof entry === 'string') {
    if (scope.definitions.has(entry)) return keyPrefix + entry;
    const found = scope.find(entry);
    if (found !== undefined)
      return keyPrefix + (found instanceof Unknown ? entry.replace(/\[\d+\]$/, '') : found.symbol);
    // Bicep lists `loop[i]` even where a condition keeps the expression from reading it.
    const loop = entry.replace(/\[-?\d+\]$/, '');
    if (scope.definitions.has(loop)) return keyPrefix + loop;
  }
  throw new TemplateError(
    dependent.origin,
    'invalid',
    'it depends on a resource that the template does not declare',
  );
}
