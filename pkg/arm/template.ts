import { isJsonObject, type Json, type JsonObject } from '../base/json/json.ts';

/** The parts of a compiled ARM template that the evaluator reads. */
export interface Template {
  languageVersion?: string;
  definitions?: Record<string, TypeDefinition>;
  parameters?: Record<string, ParameterDefinition>;
  variables?: JsonObject;
  functions?: { namespace: string; members: Record<string, FunctionDefinition> }[];
  imports?: Record<string, { provider?: string; config?: JsonObject }>;
  /** What `imports` becomes with the feature `moduleExtensionConfigs`. Each setting is `{defaultValue: …}`. */
  extensions?: Record<string, { name?: string; config?: JsonObject }>;
  /** By symbolic name, or an array in a template that has no `languageVersion`. */
  resources?: Record<string, ResourceDefinition> | ResourceDefinition[];
  outputs?: Record<string, OutputDefinition>;
  asserts?: JsonObject;
}

export interface TypeDefinition {
  type?: string;
  $ref?: string;
  nullable?: boolean;
  allowedValues?: Json[];
  minValue?: number | bigint;
  maxValue?: number | bigint;
  minLength?: number;
  maxLength?: number;
  properties?: Record<string, TypeDefinition>;
  additionalProperties?: TypeDefinition | boolean;
  prefixItems?: TypeDefinition[];
  items?: TypeDefinition | boolean;
  discriminator?: { propertyName: string; mapping: Record<string, TypeDefinition> };
  validate?: [predicate: string, message?: string];
}

export interface ParameterDefinition extends TypeDefinition {
  defaultValue?: Json;
}

export interface OutputDefinition extends TypeDefinition {
  value?: Json;
  copy?: { count: Json; input: Json };
}

export interface FunctionDefinition {
  parameters?: (TypeDefinition & { name: string })[];
  output: TypeDefinition & { value: Json };
  metadata?: { '__bicep_imported_from!'?: { sourceTemplate: string; originalIdentifier?: string } };
}

export interface ResourceDefinition {
  /** See `versionedType`. */
  type: string;
  apiVersion?: string;
  import?: string;
  extension?: string;
  existing?: boolean;
  /** The arguments of decorators such as `@onlyIfNotExists()`, by name. */
  '@options'?: JsonObject;
  condition?: Json;
  copy?: { name: string; count: Json; mode?: string; batchSize?: number | bigint };
  dependsOn?: Json[];
  /** A module's name. An extension's resource has its name, and its whole body, under `properties`. */
  name?: Json;
  /** Where a module with a scope of its own deploys. */
  resourceGroup?: Json;
  subscriptionId?: Json;
  scope?: Json;
  properties?: JsonObject;
}

export const MODULE_TYPE = 'Microsoft.Resources/deployments';

export function isModule(definition: ResourceDefinition): boolean {
  return definition.type.toLowerCase() === MODULE_TYPE.toLowerCase() && !definition.existing;
}

/** `Namespace/type@version`, for an extension's resource. With `moduleExtensionConfigs`, Bicep writes the two apart. */
export function versionedType({ type, apiVersion, extension }: ResourceDefinition): string {
  return extension === undefined || apiVersion === undefined ? type : `${type}@${apiVersion}`;
}

export function isOnlyIfAbsent(definition: ResourceDefinition): boolean {
  return definition['@options']?.onlyIfNotExists !== undefined;
}

export function nestedTemplate(module: ResourceDefinition): Template | undefined {
  const template = module.properties?.template;
  return isJsonObject(template) ? template : undefined;
}

/** Resources by symbolic name. Where there are none, a loop goes by its name and the rest by position. */
export function resourceDefinitions({ resources = {} }: Template): Map<string, ResourceDefinition> {
  if (!Array.isArray(resources)) return new Map(Object.entries(resources));
  return new Map(resources.map((definition, index) => [definition.copy?.name ?? `#${index}`, definition]));
}

/** ARM's names ignore letter case. An exact match wins. */
export function findMember<T>(members: Record<string, T> | undefined, name: string): [string, T] | undefined {
  if (members === undefined) return undefined;
  if (Object.hasOwn(members, name)) return [name, members[name] as T];
  return Object.entries(members).find(([key]) => key.toLowerCase() === name.toLowerCase());
}
