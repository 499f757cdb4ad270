import { RADIUS_RELEASE } from '../../api/names.ts';
import { ReleaseSpec } from '../../api/release-spec.ts';
import { refuseMishaps } from '../../pkg/bicep/scan/mishaps.ts';
import { buildFailed, type TextFile } from '../../pkg/bicep/text-file.ts';
import { decodeFile, undecodedOffsets } from '../../pkg/base/text.ts';
import {
  dig,
  digObject,
  digString,
  isJsonObject,
  type Json,
  type JsonObject,
} from '../../pkg/base/json/json.ts';
import { fromYaml, type YamlDocument, YamlError } from '../../pkg/base/json/yaml.ts';
import type { ObjectMeta } from '../../pkg/kube/objects.ts';
import { nearest } from '../../pkg/base/nearest.ts';
import { memoryTree } from '../../pkg/base/source/memory-tree.ts';

export interface ReleaseFile {
  metadata: Partial<ObjectMeta>;
  spec: JsonObject;
}

interface Schema {
  type?: string;
  properties?: Record<string, Schema>;
  items?: Schema;
}

/** Reads a YAML file, however an editor saved it. */
export function parseYamlFile(label: string, bytes: Buffer): { file: TextFile; documents: YamlDocument[] } {
  const file = textFile(label, decodeFile(bytes).replace(/\r\n?/g, '\n'));
  refuseMishaps(file);
  const [undecoded] = undecodedOffsets(bytes, file.text);
  if (undecoded !== undefined)
    throw buildFailed(file, undecoded, 'this character is not UTF-8: save the file as UTF-8');
  return { file, documents: documentsOf(file) };
}

/** Reads a file that holds one release. Its spec may be incomplete. */
export function parseReleaseFile(label: string, bytes: Buffer): ReleaseFile {
  const { file, documents } = parseYamlFile(label, bytes);
  const [document, other] = documents;
  const { kind } = RADIUS_RELEASE;
  if (document === undefined) throw buildFailed(file, 0, `the file is empty: write a ${kind} in it`);
  if (other || dig(document.value, 'kind') !== kind)
    throw new Error(`${label} must hold one ${kind}: give it one document, with kind: ${kind}`);
  const known = { apiVersion: {}, kind: {}, metadata: {}, spec: ReleaseSpec as Schema, status: {} };
  refuseUnknownFields(file, document, { properties: known }, []);
  return { metadata: digObject(document.value, 'metadata'), spec: digObject(document.value, 'spec') };
}

/** Reads some fields of a spec, as a flag gives them. */
export function parseSpecFields(label: string, text: string): JsonObject {
  const file = textFile(label, text);
  const [document, other] = documentsOf(file);
  if (other || !isJsonObject(document?.value)) throw new Error(`${label}: write it as a YAML mapping`);
  refuseUnknownFields(file, document, ReleaseSpec as Schema, []);
  return document.value;
}

function textFile(label: string, text: string): TextFile {
  return { source: { tree: memoryTree({}), describe: () => label }, path: label, text };
}

function documentsOf(file: TextFile): YamlDocument[] {
  try {
    return fromYaml(file.text);
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw buildFailed(file, error.offset, `this is not valid YAML (${error.message}): correct it here`);
  }
}

/** The API server may drop a misspelt field without a word, and that could be `retain`. */
export function refuseUnknownFields(
  file: TextFile,
  document: YamlDocument,
  { properties, items }: Schema,
  keys: string[],
  value: Json = document.value,
): void {
  const inner = Array.isArray(value) ? items : properties;
  if (inner === undefined || typeof value !== 'object' || value === null) return;
  for (const [key, member] of Object.entries(value)) {
    const schema = items ?? (properties && Object.hasOwn(properties, key) ? properties[key] : undefined);
    if (schema === undefined) {
      const meant = nearest(key, Object.keys(properties ?? {}));
      const remedy =
        meant === undefined ? 'remove it, or correct its indentation' : `did you mean "${meant}"?`;
      const kind = digString(document.value, 'kind') ?? RADIUS_RELEASE.kind;
      const message = `${kind === RADIUS_RELEASE.kind ? 'a release' : `the ${kind}`} has no field ${JSON.stringify(key)} here: ${remedy}`;
      throw buildFailed(file, document.offsetOf([...keys, key]), message);
    }
    refuseUnknownFields(file, document, schema, [...keys, key], member);
  }
}
