// The part of OpenAPI that Radius supports. Only its CLI checks that: the server stores any schema, and fails later.
import { dig, digObject, digString, isJsonObject, type Json } from '../../base/json/json.ts';

export interface Problem {
  /** The way to it from the root of the manifest. */
  keys: string[];
  message: string;
}

const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'enum'];
const RESERVED = {
  application: 'string',
  environment: 'string',
  codeReference: 'string',
  connections: 'object',
};

export function* schemaProblems(schema: Json | undefined, keys: string[]): Generator<Problem> {
  yield* partProblems(schema, keys);
  if (dig(schema, 'additionalProperties') !== undefined && dig(schema, 'additionalProperties') !== false)
    yield {
      keys,
      message: "a type's own schema cannot have additionalProperties: put the map in a property",
    };
  for (const [name, property] of Object.entries(digObject(schema, 'properties'))) {
    const at = [...keys, 'properties', name];
    const [, type] = Object.entries(RESERVED).find(([reserved]) => reserved === name) ?? [];
    if (name === 'status' || name === 'recipe')
      yield { keys: at, message: `Radius reserves the property ${name}: rename it` };
    if (type && digString(property, 'type') !== type)
      yield { keys: at, message: `Radius defines ${name}: give it the type ${type}, or leave it out` };
    if (name === 'connections' && dig(property, 'additionalProperties') === undefined)
      yield { keys: at, message: 'connections is a map: give it additionalProperties, or leave it out' };
  }
}

function* partProblems(schema: Json | undefined, keys: string[]): Generator<Problem> {
  if (!isJsonObject(schema)) {
    yield { keys, message: 'this must be a schema, such as { type: object }' };
    return;
  }
  const problem = (key: string, message: string): Problem => ({ keys: [...keys, key], message });
  const { type, properties, additionalProperties: others, items, required, $ref } = schema;
  const isFree = keys.includes('platformOptions');

  for (const key of ['allOf', 'anyOf', 'oneOf', 'not', 'discriminator'].filter((each) => each in schema))
    yield problem(key, `Radius does not support ${key}: describe one shape`);
  if (type !== undefined && !TYPES.includes(type as string) && !(isFree && type === 'any'))
    yield problem('type', `Radius does not support this type: use one of ${TYPES.join(', ')}`);
  if ($ref !== undefined && !(typeof $ref === 'string' && $ref.startsWith('#/')))
    yield problem('$ref', 'Radius follows no reference to another file: write the schema here');
  if (
    required !== undefined &&
    !(Array.isArray(required) && required.every((each) => typeof each === 'string'))
  )
    yield problem('required', 'list the names of the required properties');
  if (schema['x-radius-sensitive'] === true && type !== 'string' && type !== 'object')
    yield problem(
      'x-radius-sensitive',
      'only a string or an object can be sensitive: give it one of those types',
    );
  if (others === true || (isJsonObject(others) && !isFree && Object.keys(others).length === 0))
    yield problem('additionalProperties', 'give the values of the map a type, as in { type: string }');
  if (isJsonObject(others) && Object.keys(digObject(properties)).length > 0)
    yield problem('additionalProperties', 'Radius takes either properties or additionalProperties: keep one');

  if (properties !== undefined && !isJsonObject(properties))
    yield problem('properties', 'map each name to a schema');
  for (const [name, part] of Object.entries(digObject(properties)))
    yield* partProblems(part, [...keys, 'properties', name]);
  if (isJsonObject(others)) yield* partProblems(others, [...keys, 'additionalProperties']);
  if (items !== undefined) yield* partProblems(items, [...keys, 'items']);
}
