import { mapMembers } from '../base/json/exact.ts';
import { dig, type Json } from '../base/json/json.ts';
import { pointerSegments } from '../base/json/pointer.ts';
import type { Budget } from './budget.ts';
import { EvaluationError } from './expression/errors.ts';
import { percentDecode } from './functions/dotnet/percent-encoding.ts';
import { findMember, type ParameterDefinition, type Template, type TypeDefinition } from './template.ts';
import { conceal, isValueObject, type Value } from './value.ts';

const MAX_ALIASES = 100;
const TYPED_PARTS = ['items', 'prefixItems', 'properties', 'additionalProperties', 'discriminator'] as const;

/** The definition that a `$ref` such as `#/definitions/shape/properties/size` points to. */
export function referencedType(template: Template, reference: string): TypeDefinition {
  let found: Json | undefined = template as Json;
  // The pointer is the fragment of a URI, so a space in a name is `%20`.
  for (const key of pointerSegments(percentDecode(reference))) {
    found = Array.isArray(found) ? found[Number(key)] : dig(found, key);
  }
  if (found === undefined) throw new EvaluationError(`the type ${reference} is not defined`);
  return found as TypeDefinition;
}

/** Like `referencedType`, but empty for a type that is not defined, which is reported when values are checked. */
export function lookUpType(template: Template, reference: string): TypeDefinition {
  try {
    return Object(referencedType(template, reference)) as TypeDefinition;
  } catch {
    return {};
  }
}

/** Every JSON object within a type, and within the types that it refers to. */
export function typeParts(template: Template, type: TypeDefinition): object[] {
  // A set visits what is added while it is being iterated, and each part once.
  const parts = new Set<object>([type]);
  for (const part of parts) {
    for (const [key, value] of Object.entries(part) as [string, unknown][]) {
      if (typeof value === 'object' && value !== null) parts.add(value);
      else if (key === '$ref' && typeof value === 'string') parts.add(lookUpType(template, value));
    }
  }
  return [...parts];
}

/** A type with its aliases followed. What an alias adds wins. */
export function resolveType(template: Template, type: TypeDefinition): TypeDefinition {
  let resolved = type;
  for (let aliases = 0; resolved.$ref !== undefined; aliases++) {
    if (aliases > MAX_ALIASES) throw new EvaluationError(`the type ${resolved.$ref} is defined by itself`);
    const { $ref, ...own } = resolved;
    resolved = { ...referencedType(template, $ref), ...own };
  }
  return resolved;
}

/** `string`, `int`, `bool`, `object` or `array`, or undefined where any value will do. */
export function baseType(template: Template, type: TypeDefinition): string | undefined {
  return resolveType(template, type)
    .type?.toLowerCase()
    .replace(/^secure/, '');
}

export function isRequired(template: Template, parameter: ParameterDefinition): boolean {
  return parameter.defaultValue === undefined && resolveType(template, parameter).nullable !== true;
}

/** Conceals each part of the value that its type declares secure. `isPassed` says that it is a module's argument. */
export function concealSecure(
  template: Template,
  declared: TypeDefinition | boolean | undefined,
  value: Value,
  budget: Budget,
  isPassed = false,
): Value {
  budget.step();
  if (typeof declared !== 'object' || value === null) return value;
  const type = resolveType(template, declared);
  if (type.type?.toLowerCase().startsWith('secure')) return conceal(value, isPassed);
  // A copy would multiply the parts that a value shares.
  if (!TYPED_PARTS.some((key) => type[key])) return value;
  if (Array.isArray(value)) {
    return value.map((item, index) =>
      concealSecure(template, type.prefixItems?.[index] ?? type.items, item, budget, isPassed),
    );
  }
  if (!isValueObject(value)) return value;

  if (type.discriminator) {
    const { propertyName, mapping } = type.discriminator;
    const tag = value[propertyName];
    // Until the tag is known, whatever any variant keeps secret is secret.
    const variants =
      typeof tag === 'string' && Object.hasOwn(mapping, tag) ? [mapping[tag]] : Object.values(mapping);
    return variants.reduce<Value>(
      (partly, variant) => concealSecure(template, variant, partly, budget, isPassed),
      value,
    );
  }
  const { properties = {}, additionalProperties } = type;
  return mapMembers(value, (item, key) =>
    concealSecure(template, findMember(properties, key)?.[1] ?? additionalProperties, item, budget, isPassed),
  );
}
