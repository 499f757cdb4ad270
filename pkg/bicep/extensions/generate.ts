// Turns the types of a manifest into a Bicep extension, as `rad bicep publish-extension` does.
import {
  buildIndex,
  ObjectTypePropertyFlags as Flags,
  type ObjectTypeProperty,
  ScopeType,
  TypeFactory,
  type TypeReference,
  writeIndexJson,
  writeTypesJson,
} from '@azure/bicep-types';
import {
  dig,
  digArray,
  digObject,
  digString,
  isJsonObject,
  type Json,
  stringifyJson,
} from '../../base/json/json.ts';
import { pack } from '../../flux/pack.ts';
import { registeredType } from '../../radius/ids.ts';
import type { TypeDeclaration } from '../../radius/resource-types/manifest.ts';

/** One API version of a type. */
export interface VersionedType {
  /** Such as `Acme.Data/queues@2026-01-01`. */
  name: string;
  schema: Json;
}

type Properties = Record<string, ObjectTypeProperty>;

const TYPES_FILE = 'types.json';

export function versionedTypes(types: TypeDeclaration[]): VersionedType[] {
  return types.flatMap(({ id, definition }) =>
    Object.entries(definition.apiVersions).map(([version, schema]) => ({
      name: `${registeredType(id) ?? ''}@${version}`,
      schema,
    })),
  );
}

/** What `rad` calls the extension of a type's namespace. A compiled template gives it as the provider of its resources. */
export function providerOf(type: string): string {
  return `radius${type.replace(/\/.*|\./g, '').toLowerCase()}`;
}

/** The archive that a config's `extensions` can name. Equal types give equal bytes. */
export async function generateExtension(provider: string, types: VersionedType[]): Promise<Buffer> {
  const factory = new TypeFactory();
  for (const type of types) addResource(factory, type);
  const settings = { name: provider, version: '0.0.1', isSingleton: false };
  const index = buildIndex([{ relativePath: TYPES_FILE, types: factory.types }], () => undefined, settings);
  const files = new Map([
    ['index.json', Buffer.from(writeIndexJson(index))],
    [TYPES_FILE, Buffer.from(writeTypesJson(factory.types))],
  ]);
  return pack(new Map([['types.tgz', await pack(files)]]));
}

function addResource(factory: TypeFactory, { name, schema }: VersionedType): void {
  const [type = '', version = ''] = name.split('@');
  const own = addProperties(factory, schema);
  const text = factory.addStringType();
  const envelope: Properties = {
    name: { type: text, flags: Flags.Required | Flags.Identifier, description: 'Its name in its group.' },
    location: { type: text, flags: Flags.None, description: 'Where it is.' },
    properties: {
      type: factory.addObjectType(`${type.slice(type.indexOf('/') + 1)}Properties`, own),
      flags: Flags.Required,
      description: "What the type's schema describes.",
    },
    apiVersion: {
      type: factory.addStringLiteralType(version),
      flags: Flags.ReadOnly | Flags.DeployTimeConstant,
    },
    type: { type: factory.addStringLiteralType(type), flags: Flags.ReadOnly | Flags.DeployTimeConstant },
    id: { type: text, flags: Flags.ReadOnly, description: 'Its ID in Radius.' },
  };
  // Each property can also be read without `.properties`, unless the envelope has one of that name.
  const flat = Object.entries(own).map(([key, each]): [string, ObjectTypeProperty] => [
    key,
    { ...each, flags: Flags.ReadOnly },
  ]);
  const body = factory.addObjectType(name, { ...Object.fromEntries(flat), ...envelope });
  factory.addResourceType(name, body, ScopeType.None, ScopeType.None);
}

function addProperties(factory: TypeFactory, schema: Json): Properties {
  const required = new Set(digArray(schema, 'required'));
  return Object.fromEntries(
    Object.entries(digObject(schema, 'properties')).map(([key, property]) => [
      key,
      {
        type: addSchema(factory, key, property),
        flags:
          (required.has(key) ? Flags.Required : Flags.None) |
          (dig(property, 'readOnly') === true ? Flags.ReadOnly : Flags.None),
        description: digString(property, 'description'),
      },
    ]),
  );
}

/** Bicep's messages call an object type by `name`. */
function addSchema(factory: TypeFactory, name: string, schema: Json): TypeReference {
  const isSensitive = dig(schema, 'x-radius-sensitive') === true || undefined;
  switch (digString(schema, 'type') ?? 'object') {
    case 'string':
    case 'enum': {
      const choices = digArray(schema, 'enum').map((choice) =>
        factory.addStringLiteralType(typeof choice === 'string' ? choice : stringifyJson(choice)),
      );
      return choices.length > 0 ? factory.addUnionType(choices) : factory.addStringType(isSensitive);
    }
    case 'integer':
      return factory.addIntegerType();
    case 'boolean':
      return factory.addBooleanType();
    case 'array':
      return factory.addArrayType(addSchema(factory, `${name}Item`, dig(schema, 'items') ?? { type: 'any' }));
    case 'object': {
      const others = dig(schema, 'additionalProperties');
      const values = isJsonObject(others)
        ? addSchema(factory, `${name}AdditionalProperties`, others)
        : undefined;
      return factory.addObjectType(name, addProperties(factory, schema), values, isSensitive);
    }
    default:
      // That includes `number`, since Bicep has no type for a fraction.
      return factory.addAnyType();
  }
}
