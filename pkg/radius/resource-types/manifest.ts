// Radius's manifest format for user-defined types, as `rad resource-type create` reads it.
import { isNode, LineCounter, parseAllDocuments } from 'yaml';
import {
  dig,
  digArray,
  digObject,
  digString,
  isJsonObject,
  type Json,
  type JsonObject,
} from '../../base/json/json.ts';
import { typeId } from '../ids.ts';
import { stalled } from '../../base/failure.ts';
import { errorMessage } from '../../base/thrown.ts';
import { type Problem, schemaProblems } from './schema-rules.ts';

/** All that Radius stores of a type. */
export interface TypeDefinition extends JsonObject {
  capabilities: string[];
  description: string | null;
  defaultApiVersion: string | null;
  /** The schema of each version. */
  apiVersions: JsonObject;
  location: string;
  /** Of a provider that serves the type itself. */
  address: string | null;
}

export interface TypeDeclaration {
  id: string;
  /** The manifest's path in its source. */
  path: string;
  /** `file:line:column` */
  at: string;
  definition: TypeDefinition;
}

const API_VERSION = /^\d{4}-\d{2}-\d{2}(-preview)?$/;
const TEXT = { type: 'string' };
/** Radius expects these of every type, and its CLI adds them where a schema is silent. */
const COMMON_PROPERTIES = {
  application: TEXT,
  environment: TEXT,
  codeReference: TEXT,
  connections: {
    type: 'object',
    additionalProperties: {
      type: 'object',
      properties: { source: TEXT, disableDefaultEnvVars: { type: 'boolean' } },
      required: ['source'],
    },
  },
};

/** `name` is how messages name the file. */
export function parseManifest(written: string, path: string, name: string): TypeDeclaration[] {
  const text = written.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const place = (offset = 0): string => `${name}:${Object.values(lineCounter.linePos(offset)).join(':')}`;
  const documents = parseAllDocuments(text, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: 'silent',
  });

  const declarations = documents.flatMap((document) => {
    const [error] = document.errors;
    if (error && text.includes('\u00a0'))
      throw stalled(
        'BuildFailed',
        `${place(text.indexOf('\u00a0'))}: this is a no-break space: type a plain one`,
      );
    if (error)
      throw stalled('BuildFailed', `${place(error.pos[0])}: this is not YAML (${error.message}): correct it`);
    const at = (keys: string[]): string => {
      const node: unknown = document.getIn(keys, true);
      return isNode(node) || keys.length === 0
        ? place(isNode(node) ? node.range?.[0] : 0)
        : at(keys.slice(0, -1));
    };
    let manifest: Json;
    try {
      // Through JSON, which refuses an alias that holds itself.
      manifest = JSON.parse(JSON.stringify(document.toJS())) as Json;
    } catch (cause) {
      throw stalled(
        'BuildFailed',
        `${at([])}: ${errorMessage(cause).split('\n')[0] ?? ''}: write it without aliases`,
      );
    }
    if (manifest === null) return [];
    const [problem] = manifestProblems(manifest);
    if (problem) throw stalled('BuildFailed', `${at(problem.keys)}: ${problem.message}`);
    return Object.entries(digObject(manifest, 'types')).map(([type, declared]) => ({
      id: typeId(`${digString(manifest, 'namespace') ?? ''}/${type}`),
      path,
      at: at(['types', type]),
      definition: definitionOf(declared, digObject(manifest, 'location')),
    }));
  });
  if (declarations.length > 0) return declarations;
  throw stalled(
    'BuildFailed',
    `${name}:1:1: this declares no type: add one, or take it out of resourceTypes`,
  );
}

function definitionOf(declared: Json, locations: JsonObject): TypeDefinition {
  const [location = 'global'] = Object.keys(locations);
  const schemas = Object.entries(digObject(declared, 'apiVersions')).map(
    ([version, each]): [string, Json] => {
      const schema = digObject(each, 'schema');
      const required = [...new Set([...digArray(schema, 'required'), 'environment'])];
      return [
        version,
        { ...schema, properties: { ...COMMON_PROPERTIES, ...digObject(schema, 'properties') }, required },
      ];
    },
  );
  return {
    capabilities: digArray(declared, 'capabilities') as string[],
    description: digString(declared, 'description') ?? null,
    defaultApiVersion: digString(declared, 'defaultApiVersion') ?? null,
    apiVersions: Object.fromEntries(schemas),
    location,
    address: digString(locations, location) || null,
  };
}

function* manifestProblems(manifest: Json): Generator<Problem> {
  yield* unknownKeys(manifest, [], ['namespace', 'location', 'types']);
  if (!/^[A-Z][A-Za-z0-9]+\.[A-Z][A-Za-z0-9]+$/.test(digString(manifest, 'namespace') ?? ''))
    yield { keys: ['namespace'], message: 'give a namespace of two capitalised words, like Acme.Data' };
  if (!Object.keys(digObject(manifest, 'location')).every((location) => /^[\w-]+$/.test(location)))
    yield { keys: ['location'], message: 'name the location with letters and digits, like global' };
  for (const [name, type] of Object.entries(digObject(manifest, 'types'))) {
    const keys = ['types', name];
    if (!/^[a-z][A-Za-z0-9]+$/.test(name))
      yield { keys, message: 'name the type in camel case, like messageQueues' };
    yield* unknownKeys(type, keys, ['capabilities', 'defaultApiVersion', 'apiVersions', 'description']);
    const capabilities = dig(type, 'capabilities') ?? [];
    if (
      !Array.isArray(capabilities) ||
      !capabilities.every((each) => typeof each === 'string' && /^[A-Z][A-Za-z0-9]+$/.test(each))
    )
      yield { keys: [...keys, 'capabilities'], message: 'list capabilities like ManualResourceProvisioning' };
    const versions = digObject(type, 'apiVersions');
    const preferred = digString(type, 'defaultApiVersion');
    if (Object.keys(versions).length === 0)
      yield { keys, message: 'give the type at least one entry in apiVersions' };
    if (preferred !== undefined && !Object.hasOwn(versions, preferred))
      yield { keys: [...keys, 'defaultApiVersion'], message: 'name one of its apiVersions' };
    for (const [version, each] of Object.entries(versions)) {
      const within = [...keys, 'apiVersions', version];
      if (!API_VERSION.test(version))
        yield { keys: within, message: 'name the version like 2026-01-01 or 2026-01-01-preview' };
      yield* unknownKeys(each, within, ['schema']);
      yield* schemaProblems(dig(each, 'schema'), [...within, 'schema']);
    }
  }
}

function* unknownKeys(value: Json, keys: string[], known: string[]): Generator<Problem> {
  const advice = `use ${known.join(', ')}`;
  if (!isJsonObject(value)) yield { keys, message: `this must be a mapping: ${advice}` };
  for (const key of Object.keys(digObject(value)).filter((each) => !known.includes(each)))
    yield {
      keys: [...keys, key],
      message: `${JSON.stringify(key)} is not a key of a resource type manifest here: ${advice}`,
    };
}
