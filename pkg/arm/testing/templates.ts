// Compiled templates, written by hand in the form that Bicep gives with `moduleExtensionConfigs`.
import type { Json, JsonObject } from '../../base/json/json.ts';
import { Facts } from '../facts.ts';
import type { DeploymentContext } from '../enclosing-scope.ts';
import { Scope } from '../scope.ts';
import { MODULE_TYPE, type Template } from '../template.ts';
import { Unknown, type ValueObject } from '../value.ts';

export const TYPE = 'Applications.Core/extenders';

export function id(name: string): string {
  return `/planes/radius/local/resourceGroups/g/providers/${TYPE}/${name}`;
}

export function resource(name: string, value: Json = null, more: JsonObject = {}): JsonObject {
  return {
    extension: 'r',
    type: TYPE,
    apiVersion: '2023-10-01-preview',
    properties: { name, value },
    ...more,
  };
}

export function symbolic(resources: JsonObject, more: JsonObject = {}): JsonObject {
  return { languageVersion: '2.2-experimental', extensions: { r: { name: 'Radius' } }, resources, ...more };
}

export function moduleOf(
  name: string,
  template: JsonObject,
  args: JsonObject = {},
  more: JsonObject = {},
): JsonObject {
  const parameters = Object.fromEntries(Object.entries(args).map(([key, value]) => [key, { value }]));
  const properties = { expressionEvaluationOptions: { scope: 'inner' }, parameters, template };
  return { type: MODULE_TYPE, apiVersion: '2025-04-01', name, properties, ...more };
}

export function rootScope(
  template: Template,
  context: Partial<DeploymentContext> = {},
  args: ValueObject = {},
  name = 'root',
): Scope {
  return new Scope(
    template,
    { group: 'g', facts: new Facts(), newGuid: () => new Unknown(), now: new Date(0), ...context },
    { name: () => name, argument: (parameter) => args[parameter], modules: [], keyPrefix: '' },
  );
}
