import { Ajv2020, type ErrorObject, type SchemaObject, type ValidateFunction } from 'ajv/dist/2020.js';
import { LRUCache } from 'lru-cache';
import { isWholeFloat } from '../../base/json/exact.ts';
import { canonicalJson, isJsonObject, type Json, stringifyJson } from '../../base/json/json.ts';
import { pointerSegments } from '../../base/json/pointer.ts';
import { isInteger } from '../functions/arguments.ts';
import { findKey } from '../functions/dotnet/letter-case.ts';
import type { Template, TypeDefinition } from '../template.ts';
import { referencedType, resolveType } from '../types.ts';
import { hasSecret, hasUnknown, revealExactly, type Value } from '../value.ts';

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
    // As in ARM, a property's name matches in any letter case.
    code: { regExp: Object.assign((pattern: string) => new RegExp(pattern, 'iu'), { code: '' }) },
  });
  // ajv's own keywords for integers and enums cannot take a bigint.
  ajv.addKeyword({
    keyword: 'int64',
    validate: (bounds: Bounds, data: Json) => !integerProblem(bounds, data),
  });
  // Its own for lengths count code points, where ARM counts UTF-16 units.
  ajv.addKeyword({
    keyword: 'shortest',
    validate: (limit: number, data: Json) => (lengthOf(data) ?? limit) >= limit,
  });
  ajv.addKeyword({
    keyword: 'longest',
    validate: (limit: number, data: Json) => (lengthOf(data) ?? limit) <= limit,
  });
  ajv.addKeyword({ keyword: 'allowed', validate: isAllowed });
  ajv.addKeyword({
    keyword: 'has',
    validate: (name: string, data: Json) => !isJsonObject(data) || findKey(data, name) !== undefined,
  });
  // ARM takes a property that is null for one that is absent.
  ajv.addKeyword({
    keyword: 'absent',
    validate: (wanted: boolean, data: Json) => (data === null) === wanted,
  });
  return ajv;
}

function lengthOf(data: Json): number | undefined {
  return typeof data === 'string' || Array.isArray(data) ? data.length : undefined;
}

/** An array's type is asked for each item. */
const permittedTexts = new WeakMap<Json[], Set<string>>();

function isAllowed({ values }: { values: Json[] }, data: Json): boolean {
  const permitted = permittedTexts.get(values) ?? new Set(values.map(canonicalJson));
  permittedTexts.set(values, permitted);
  const isListed = (value: Json): boolean => permitted.has(canonicalJson(value));
  // The values are an array's items, unless they are arrays themselves.
  return Array.isArray(data) && !values.some(Array.isArray) ? data.every(isListed) : isListed(data);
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
  const error = validate(revealExactly(value)) ? undefined : validate.errors?.[0];
  if (error === undefined) return undefined;
  // The keys of a secret object are secret too.
  const isSecret = hasSecret(value);
  const path = isUndeclared(error) ? error.instancePath.replace(/\/[^/]*$/, '') : error.instancePath;
  const part = path === '' ? '' : isSecret ? ' has a part that' : ` at ${path}`;
  return `${part} ${explain(error, isSecret)}`.trimStart();
}

function isUndeclared({ keyword, schema }: ErrorObject): boolean {
  return keyword === 'absent' && schema === true;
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
  if (minLength !== undefined) checks.push({ shortest: minLength });
  if (maxLength !== undefined) checks.push({ longest: maxLength });

  if (properties ?? type.additionalProperties !== undefined) {
    for (const [name, member] of Object.entries(properties ?? {}))
      if (!resolveType(template, member).nullable)
        checks.push({ has: name }, property(name, { absent: false }));
    const members = Object.entries(properties ?? {}).map(([name, member]) => [exactly(name), nested(member)]);
    const others = type.additionalProperties ?? true;
    checks.push({
      patternProperties: Object.fromEntries(members) as SchemaObject,
      additionalProperties: others === false ? { absent: true } : orNull(nested(others)),
    });
  }
  if (type.prefixItems ?? type.items !== undefined) {
    const prefixItems = type.prefixItems?.map(nested);
    checks.push({ shortest: prefixItems?.length ?? 0, prefixItems, items: nested(type.items ?? true) });
  }
  if (discriminator) {
    const { propertyName: tag, mapping } = discriminator;
    checks.push({ has: tag }, property(tag, { allowed: { values: Object.keys(mapping) } }));
    for (const [name, variant] of Object.entries(mapping)) {
      checks.push({ if: property(tag, { const: name }), then: nested(variant) });
    }
  }
  // `Alias!` takes back what its alias allows.
  if (type.nullable === false) checks.push({ absent: false });

  const schema = checks.length === 0 ? {} : { allOf: checks };
  return resolveType(template, type).nullable ? orNull(schema) : schema;
}

function exactly(name: string): string {
  return `^${RegExp.escape(name)}$`;
}

function property(name: string, schema: SchemaObject): SchemaObject {
  return { patternProperties: { [exactly(name)]: schema } };
}

function orNull(schema: SchemaObject | boolean): SchemaObject {
  return { if: { type: 'null' }, else: schema };
}

function integerProblem({ minValue, maxValue }: Bounds, value: Json): string | undefined {
  if (!isInteger(value)) return `must be an int, not ${describeType(value)}`;
  if (minValue !== undefined && value < minValue) return `must be at least ${minValue.toString()}`;
  if (maxValue !== undefined && value > maxValue) return `must be at most ${maxValue.toString()}`;
  return undefined;
}

function explain(error: ErrorObject, isSecret: boolean): string {
  const { keyword, params, schema, data, message, instancePath } = error;
  const detail = (name: string): string => String((params as Record<string, unknown>)[name]);
  switch (keyword) {
    case 'int64':
      return integerProblem(schema as Bounds, data as Json) ?? '';
    case 'allowed':
      return `must be one of ${(schema as { values: Json[] }).values.map((value) => stringifyJson(value)).join(', ')}`;
    case 'type':
      return `must be ${TYPE_NAMES[detail('type')] ?? ''}, not ${describeType(data as Json)}`;
    case 'has':
      return `must have the property "${String(schema)}"`;
    case 'absent':
      if (!isUndeclared(error)) return 'must not be null';
      return `must not have ${isSecret ? 'undeclared properties' : `the property "${pointerSegments(instancePath).at(-1) ?? ''}"`}`;
    case 'shortest':
      return `must have a length of at least ${String(schema)}`;
    case 'longest':
      return `must have a length of at most ${String(schema)}`;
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
  if (isWholeFloat(value)) return 'a number with a decimal point or an exponent';
  return isInteger(value) ? 'an int' : 'a number that is no 64-bit integer';
}
