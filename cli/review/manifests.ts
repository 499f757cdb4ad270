// Kubernetes objects in YAML files, as a repository holds them.
import { readFile } from 'node:fs/promises';
import { Ajv, type ErrorObject } from 'ajv';
import { dig, digArray, digString, isJsonObject, type Json } from '../../pkg/base/json/json.ts';
import { pointerSegments } from '../../pkg/base/json/pointer.ts';
import type { YamlDocument } from '../../pkg/base/json/yaml.ts';
import { errorCode } from '../../pkg/base/thrown.ts';
import { locate, type TextFile } from '../../pkg/bicep/text-file.ts';
import { parseYamlFile, refuseUnknownFields } from '../release/manifest-file.ts';

export interface Manifest extends YamlDocument {
  file: TextFile;
  kind: string | undefined;
  name: string | undefined;
  namespace: string | undefined;
}

export async function readManifests(path: string, flag: string): Promise<Manifest[]> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new Error(`${flag}: ${path} cannot be read (${errorCode(error) ?? ''}): name a YAML file`);
  });
  return parseManifests(path, bytes);
}

export function parseManifests(label: string, bytes: Buffer): Manifest[] {
  const { file, documents } = parseYamlFile(label, bytes);
  return documents.flatMap(itemsOf).map((document) => ({
    ...document,
    file,
    kind: digString(document.value, 'kind'),
    name: digString(document.value, 'metadata', 'name'),
    namespace: digString(document.value, 'metadata', 'namespace'),
  }));
}

/** `kubectl get -o yaml` prints several objects as one List. */
function itemsOf(document: YamlDocument): YamlDocument[] {
  if (dig(document.value, 'kind') !== 'List') return [document];
  return digArray(document.value, 'items').map((value, index) => ({
    value,
    offsetOf: (keys) => document.offsetOf(['items', String(index), ...keys]),
  }));
}

/** `file:line:column` of a field, or else of the nearest one above it. */
export function locateField(manifest: Manifest, ...keys: string[]): string {
  // Without keys, the offset is that of the file's start, which may be in another document.
  const known = keys.length > 0 && dig(manifest.value, keys[0] ?? '') !== undefined ? keys : ['kind'];
  return locate(manifest.file, manifest.offsetOf(known));
}

interface Schema {
  properties?: Record<string, Schema>;
  items?: Schema;
}

const ajv = new Ajv({ allErrors: true, verbose: true, strict: false, validateFormats: false });

/** The object as the API server would store it. It throws for each field that does not fit the schema. */
export function checkedValue(manifest: Manifest, schema: object): unknown {
  const value = withoutNulls(manifest.value, schema);
  if (ajv.validate(schema, value)) return value;
  throw new Error((ajv.errors ?? []).map((error) => explain(manifest, error)).join('\n✗ '));
}

/** Like `checkedValue`, for one of our kinds, whose every field is known. */
export function checkedObject(manifest: Manifest, schema: { properties: { spec: object } }): unknown {
  const properties = { apiVersion: {}, kind: {}, metadata: {}, spec: schema.properties.spec, status: {} };
  refuseUnknownFields(manifest.file, manifest, { properties }, []);
  return checkedValue(manifest, schema);
}

/** The API server drops a field that is left empty. */
function withoutNulls(value: Json, { properties, items }: Schema): Json {
  if (Array.isArray(value) && items) return value.map((item) => withoutNulls(item, items));
  if (!isJsonObject(value) || properties === undefined) return value;
  const members = Object.entries(value).filter(([, member]) => member !== null);
  return Object.fromEntries(
    members.map(([key, member]) => [key, withoutNulls(member, properties[key] ?? {})]),
  );
}

function explain(
  manifest: Manifest,
  { instancePath, data: value, message = '', params }: ErrorObject,
): string {
  const keys = pointerSegments(instancePath);
  const { allowedValues, missingProperty, type } = params as {
    allowedValues?: string[];
    missingProperty?: string;
    type?: string;
  };
  const field = [...keys, ...(missingProperty === undefined ? [] : [missingProperty])].join('.');
  let problem = `${message}: correct it`;
  if (typeof value === 'string' && value.includes('${'))
    problem = 'holds a variable: pass the output of flux envsubst or flux build kustomization';
  else if (missingProperty !== undefined) problem = 'is missing: add it';
  else if (allowedValues) problem = `must be one of ${allowedValues.join(', ')}`;
  else if (type === 'string' && typeof value !== 'object') problem = 'must be text: put it in quotes';
  return `${locateField(manifest, ...keys)}: ${field} ${problem}`;
}
