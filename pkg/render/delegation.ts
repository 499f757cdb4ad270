import { calledFunctions } from '../arm/expression/parse.ts';
import type { Scope } from '../arm/scope.ts';
import type { Template } from '../arm/template.ts';
import { hasUnknown, reveal, type Value } from '../arm/value.ts';
import type { JsonObject } from '../base/json/json.ts';
import type { Arguments } from './values/bind.ts';

export type EngineChoice = 'Auto' | 'Direct' | 'Radius';

/** What Radius's engine needs to deploy a file, and why it is asked to. */
export interface Delegation {
  /** Ends the sentence "It is handed to Radius's engine because". */
  reason: string;
  template: Template;
  /** As the engine takes them, secrets included. */
  parameters(): JsonObject;
  /** Of every parameter, with the secure ones marked. */
  values(): Value[];
  /** The ID of the environment whose cloud scopes apply, if there is one. */
  environment?: string;
}

export function createDelegation(scope: Scope, bound: Arguments, reason: string): Delegation {
  const { template } = scope;
  const definitions = Object.entries(template.parameters ?? {});
  return {
    reason,
    template,
    values: () => definitions.map(([name]) => scope.parameter(name)),
    parameters() {
      const parameters: JsonObject = {};
      for (const [name, { defaultValue = null }] of definitions) {
        const argument = bound.get(name);
        // Left to the engine, a password from newGuid() would change with each submission.
        const isVolatile = calledFunctions(defaultValue).some((called) => /^(newGuid|utcNow)$/i.test(called));
        const value = argument ? argument.value : isVolatile ? scope.parameter(name) : undefined;
        if (argument?.keyVault) parameters[name] = argument.keyVault;
        else if (value !== undefined && !hasUnknown(value)) parameters[name] = { value: reveal(value) };
      }
      return parameters;
    },
  };
}

export function describeDelegation(path: string, reason: string): string {
  return `${path} is handed to Radius's engine because ${reason}`;
}
