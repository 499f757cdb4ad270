// What a compiled template may hold. A newer Bicep can emit more, which must neither be ignored nor be
// handed to Radius's engine, since that runs as cluster-admin.
import { isJsonObject } from '../../base/json/json.ts';
import type { ResourceDefinition, TypeDefinition } from '../template.ts';

const COMMON = 'type apiVersion condition copy dependsOn metadata comments properties';

const SETTINGS = {
  template: words(`$schema contentVersion languageVersion apiProfile metadata definitions parameters variables
    functions imports extensions resources outputs asserts`),
  resource: words(`${COMMON} import extension existing @options`),
  module: words(`${COMMON} name`),
  'module property': words('expressionEvaluationOptions mode parameters extensionConfigs template'),
  // A parameter or an output is a type with a value.
  type: words(`type $ref nullable allowedValues minValue maxValue minLength maxLength properties
    additionalProperties prefixItems items discriminator validate metadata defaultValue value copy`),
};

function words(text: string): string[] {
  return text.split(/\s+/);
}

const AZURE_FUNCTIONS = new Set(
  `deployer environment extensionResourceId managementGroup managementGroupResourceId pickZones providers
  roleDefinitions subscription subscriptionResourceId tenant tenantResourceId toLogicalZone toLogicalZones
  toPhysicalZone toPhysicalZones`
    .toLowerCase()
    .split(/\s+/),
);

/** Whether a function that the evaluator lacks is one of Azure's, which only Radius's engine can answer. */
export function needsAzure(name: string): boolean {
  return AZURE_FUNCTIONS.has(name.toLowerCase());
}

/** A noun phrase for the first key that is not known in such an object. */
export function unknownSetting(of: keyof typeof SETTINGS, object: object): string | undefined {
  const key = Object.keys(object).find((each) => !SETTINGS[of].includes(each));
  return key === undefined ? undefined : `the ${of} setting ${JSON.stringify(key)}`;
}

/** Like `unknownSetting`, for a resource and its decorators. */
export function unknownResourceSetting(definition: ResourceDefinition): string | undefined {
  const decorator = Object.keys(definition['@options'] ?? {}).find((name) => name !== 'onlyIfNotExists');
  return decorator === undefined ? unknownSetting('resource', definition) : `the decorator @${decorator}()`;
}

/** A type and all the types that are written within it. */
export function innerTypes(outermost: TypeDefinition): TypeDefinition[] {
  // An array visits what is added while it is being iterated.
  const types = [outermost];
  for (const { items, additionalProperties, properties, prefixItems, discriminator } of types) {
    const groups = [{ items, additionalProperties }, properties, prefixItems, discriminator?.mapping];
    for (const inner of groups.flatMap((group): unknown[] => Object.values(group ?? {})))
      if (isJsonObject(inner)) types.push(inner);
  }
  return types;
}
