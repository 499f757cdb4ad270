// What a compiled template may hold. A newer Bicep can emit more, which must neither be ignored nor be
// handed to Radius's engine, since that runs as cluster-admin.
import type { TypeDefinition } from './template.ts';

const COMMON = 'type apiVersion condition copy dependsOn metadata comments properties';

const SETTINGS = {
  template: words(`$schema contentVersion languageVersion apiProfile metadata definitions parameters variables
    functions imports extensions resources outputs asserts`),
  resource: words(`${COMMON} import extension existing`),
  module: words(`${COMMON} name`),
  'module property': words('expressionEvaluationOptions mode parameters extensionConfigs template'),
  // A parameter or an output is a type with a value.
  type: words(`type $ref nullable allowedValues minValue maxValue minLength maxLength properties
    additionalProperties prefixItems items discriminator metadata defaultValue value copy`),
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

/** Like `unknownSetting`, for a type and all the types within it. */
export function unknownTypeSetting(outermost: TypeDefinition): string | undefined {
  // An array visits what is added while it is being iterated.
  const types: (TypeDefinition | boolean | null | undefined)[] = [outermost];
  for (const type of types) {
    if (typeof type !== 'object' || type === null) continue;
    const unknown = unknownSetting('type', type);
    if (unknown !== undefined) return unknown;
    types.push(type.items, type.additionalProperties);
    for (const group of [type.properties, type.prefixItems, type.discriminator?.mapping])
      for (const inner of Object.values(group ?? {})) types.push(inner);
  }
  return undefined;
}
