import { Ajv2020, type ErrorObject, type SchemaObject, type ValidateFunction } from 'ajv/dist/2020.js';
import { LRUCache } from 'lru-cache';
import { canonicalJson, isJsonObject, type Json, stringifyJson } from '../base/json/json.ts';
import type { Template, TypeDefinition } from './template.ts';
import { referencedType, resolveType } from './types.ts';
import { hasSecret, hasUnknown, reveal, type Value } from './value.ts';

const JSON_TYPES: Record<string, string> = {
  string: 'string',
  bool: 'boolean',
  object: 'object',
  array: 'array',
};
const TYPE_NAMES: Record<string, string> = {
  string: 'a string',
  boolean: 'a bool',
  object: 'an object',
  array: 'an array',
};

type Bounds = Pick<TypeDefinition, 'minValue' | 'maxValue'>;

/** An instance keeps all that it ever compiled, so each validator gets its own. */
function createAjv(): Ajv2020 {
  const ajv = new Ajv2020({
    strict: false,
    meta: false,
    validateSchema: false,
    verbose: true,
    ownProperties: true,
  });
  // ajv's own keywords for integers and enums cannot take a bigint.
  ajv.addKeyword({
    keyword: 'int64',
    validate: (bounds: Bounds, data: Json) => !integerProblem(bounds, data),
  });
  ajv.addKeyword({ keyword: 'allowed', validate: isAllowed });
  return ajv;
}

/** An array's type is asked for each item. */
const permittedTexts = new WeakMap<Json[], Set<string>>();

function isAllowed({ values }: { values: Json[] }, data: Json): boolean {
  const permitted = permittedTexts.get(values) ?? new Set(values.map(canonicalJson));
  permittedTexts.set(values, permitted);
  const isListed = (value: Json): boolean => permitted.has(canonicalJson(value));
  return isListed(data) || (Array.isArray(data) && data.every(isListed));
}

/** Validators by the text of their schema: templates mostly declare the same few types. */
const validators = new LRUCache<string, ValidateFunction>({ max: 500 });
/** A user-defined function checks its arguments on every call. */
const validatorsByType = new WeakMap<TypeDefinition, { template: Template; validate: ValidateFunction }>();

/**
 * What is wrong with a value of a declared type, as in `at /port must be an int, not a string`.
 * It never quotes the value. A value that is not known yet passes.
 */
export function typeProblem(template: Template, type: TypeDefinition, value: Value): string | undefined {
  if (hasUnknown(value)) return undefined;
  const validate = validatorFor(template, type);
  const error = validate(reveal(value)) ? undefined : validate.errors?.[0];
  if (error === undefined) return undefined;
  // The keys of a secret object are secret too.
  const isSecret = hasSecret(value);
  const part = error.instancePath === '' ? '' : isSecret ? ' has a part that' : ` at ${error.instancePath}`;
  return `${part} ${explain(error, isSecret)}`.trimStart();
}

function validatorFor(template: Template, type: TypeDefinition): ValidateFunction {
  const seen = validatorsByType.get(type);
  if (seen?.template === template) return seen.validate;
  const $defs: Record<string, SchemaObject> = {};
  const schema = { ...toSchema(template, type, $defs), $defs };
  const key = stringifyJson(schema);
  let validate = validators.get(key);
  if (validate === undefined) {
    validate = createAjv().compile(schema);
    validators.set(key, validate);
  }
  validatorsByType.set(type, { template, validate });
  return validate;
}

function toSchema(
  template: Template,
  type: TypeDefinition,
  $defs: Record<string, SchemaObject>,
): SchemaObject {
  const nested = (inner: TypeDefinition | boolean): SchemaObject | boolean =>
    typeof inner === 'boolean' ? inner : toSchema(template, inner, $defs);
  const base = type.type?.toLowerCase().replace(/^secure/, '') ?? '';
  const checks: SchemaObject[] = [];

  if (type.$ref !== undefined) {
    const name = Buffer.from(type.$ref).toString('hex');
    if (!Object.hasOwn($defs, name)) {
      // Claimed first, since a type may refer to itself.
      $defs[name] = {};
      $defs[name] = toSchema(template, referencedType(template, type.$ref), $defs);
    }
    checks.push({ $ref: `#/$defs/${name}` });
  }
  if (Object.hasOwn(JSON_TYPES, base)) checks.push({ type: JSON_TYPES[base] });
  const { minValue, maxValue, minLength, maxLength, allowedValues, properties, discriminator } = type;
  if (base === 'int' || minValue !== undefined || maxValue !== undefined)
    checks.push({ int64: { minValue, maxValue } });
  if (allowedValues) checks.push({ allowed: { values: allowedValues } });
  if (minLength !== undefined) checks.push({ minLength, minItems: minLength });
  if (maxLength !== undefined) checks.push({ maxLength, maxItems: maxLength });

  if (properties ?? type.additionalProperties !== undefined) {
    const members = Object.entries(properties ?? {});
    checks.push({
      required: members.filter(([, member]) => !resolveType(template, member).nullable).map(([name]) => name),
      properties: Object.fromEntries(members.map(([name, member]) => [name, nested(member)])),
      additionalProperties: nested(type.additionalProperties ?? true),
    });
  }
  if (type.prefixItems ?? type.items !== undefined) {
    const prefixItems = type.prefixItems?.map(nested);
    checks.push({ minItems: prefixItems?.length ?? 0, prefixItems, items: nested(type.items ?? true) });
  }
  if (discriminator) {
    const { propertyName: tag, mapping } = discriminator;
    checks.push({ required: [tag], properties: { [tag]: { allowed: { values: Object.keys(mapping) } } } });
    for (const [name, variant] of Object.entries(mapping)) {
      checks.push({ if: { properties: { [tag]: { const: name } } }, then: nested(variant) });
    }
  }

  const schema = checks.length === 0 ? {} : { allOf: checks };
  return type.nullable ? { if: { type: 'null' }, else: schema } : schema;
}

function integerProblem({ minValue, maxValue }: Bounds, value: Json): string | undefined {
  if (!isInt64(value)) return `must be an int, not ${describeType(value)}`;
  if (minValue !== undefined && value < minValue) return `must be at least ${minValue.toString()}`;
  if (maxValue !== undefined && value > maxValue) return `must be at most ${maxValue.toString()}`;
  return undefined;
}

function explain({ keyword, params, schema, data, message }: ErrorObject, isSecret: boolean): string {
  const detail = (name: string): string => String((params as Record<string, unknown>)[name]);
  switch (keyword) {
    case 'int64':
      return integerProblem(schema as Bounds, data as Json) ?? '';
    case 'allowed':
      return `must be one of ${(schema as { values: Json[] }).values.map((value) => stringifyJson(value)).join(', ')}`;
    case 'type':
      return `must be ${TYPE_NAMES[detail('type')] ?? ''}, not ${describeType(data as Json)}`;
    case 'required':
      return `must have the property "${detail('missingProperty')}"`;
    case 'additionalProperties':
      return `must not have ${isSecret ? 'undeclared properties' : `the property "${detail('additionalProperty')}"`}`;
    case 'minLength':
    case 'minItems':
      return `must have a length of at least ${detail('limit')}`;
    case 'maxLength':
    case 'maxItems':
    case 'items':
      return `must have a length of at most ${detail('limit')}`;
    default:
      return message ?? 'does not fit its type';
  }
}

function describeType(value: Json): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'an array';
  if (isJsonObject(value)) return 'an object';
  if (typeof value === 'string' || typeof value === 'boolean') return TYPE_NAMES[typeof value] ?? '';
  return isInt64(value) ? 'an int' : 'a number that is no 64-bit integer';
}

function isInt64(value: Json): value is number | bigint {
  return typeof value === 'bigint' ? BigInt.asIntN(64, value) === value : Number.isSafeInteger(value);
}
