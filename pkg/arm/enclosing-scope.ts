// What the parts of a template can ask of the scope that they stand in, without knowing the class that evaluates it.
import type { Json } from '../base/json/json.ts';
import type { Limits } from '../base/limits.ts';
import type { Budget } from './budget.ts';
import type { Facts } from './facts.ts';
import type { Origin } from './template-error.ts';
import type { ResourceDefinition, Template } from './template.ts';
import type { Unknown, Value, ValueObject } from './value.ts';

/** What all the templates of one deployment share. */
export interface DeploymentContext {
  group: string;
  /** Deployments that share these are one release, which has a budget as a whole too. */
  facts: Facts;
  limits?: Limits;
  /** Must give the same answer for a label each time, or every reconcile would redeploy. */
  newGuid(label: string): string | Unknown;
  /** What `utcNow()` gives, which must be as steady. */
  now: Date | undefined;
  /** Radius's engine will run the template, so what only it can evaluate is unknown and no error. */
  isDelegated?: boolean;
}

/** How a template was called: by a parameter file, or as a module. */
export interface Invocation {
  name(): Value;
  /** The value given for a parameter, if any. */
  argument(name: string): Value | undefined;
  /** What a caller sets for the template's extensions, by alias. Each setting is `{value: …}`. */
  extensionConfigs?(): Value;
  /** The symbolic names of the modules that lead here. */
  modules: string[];
  /** Starts the key of each instance, as in `web[1]/`. */
  keyPrefix: string;
}

export interface EnclosingScope {
  readonly template: Template;
  readonly context: DeploymentContext;
  readonly invocation: Invocation;
  readonly definitions: ReadonlyMap<string, ResourceDefinition>;
  readonly budget: Budget;
  name(): Value;
  parameter(name: string): Value;
  variable(name: string): Value;
  outputs(): ValueObject;
  instances(symbol: string): Referent[] | Unknown;
  find(target: string): Referent | Unknown | undefined;
  evaluate(json: Json, label: string, loopIndex?: number): Value;
  remember(origin: Origin, key: string, compute: () => Value): Value;
}

/** A resource or module, as an expression that refers to it sees it. */
export interface Referent {
  readonly symbol: string;
  readonly apiVersion: string;
  readonly isForeign: boolean;
  isIncluded(): boolean | Unknown;
  id(): string | Unknown;
  identity(): ValueObject;
  reference(full: boolean): Value;
  module(): EnclosingScope;
}
