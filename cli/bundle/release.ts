// The release of a bundle: the defaults, then the file, then the flags, then `--spec`.
import { parse } from 'yaml';
import { RADIUS_RELEASE } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { ReleaseSpec } from '../../api/release-spec.ts';
import { digObject, isJsonObject, type Json, type JsonObject } from '../../pkg/json/json.ts';
import type { ObjectMeta, ObjectName } from '../../pkg/kube/objects.ts';
import { errorMessage } from '../../pkg/runtime/thrown.ts';
import { fieldsFromFlags, labelsFromFlags, type ReleaseFlags } from '../release/from-flags.ts';
import { releaseManifest } from '../release/manifest.ts';

export interface ReleaseFile {
  metadata: Partial<ObjectMeta>;
  spec: JsonObject;
}

export interface ReleaseParts {
  name: Required<ObjectName>;
  /** In the bundle. */
  path: string;
  file: ReleaseFile | undefined;
  flags: ReleaseFlags & { spec?: string };
  variables: Record<string, string>;
}

export function parseReleaseFile(label: string, text: string): ReleaseFile {
  const manifest = parseMapping(label, text);
  if (manifest.kind !== RADIUS_RELEASE.kind) throw new Error(`${label} must hold one ${RADIUS_RELEASE.kind}`);
  return { metadata: digObject(manifest, 'metadata'), spec: knownFields(label, digObject(manifest, 'spec')) };
}

/** It has no digest yet, since its fields decide which files are packed. */
export function unpinnedRelease({ name, path, file, flags, variables }: ReleaseParts): RadiusRelease {
  const given = Object.entries(fieldsFromFlags(flags, 'ConfigMap')).filter(
    ([, value]) => value !== undefined,
  );
  const fields: Record<string, unknown> = {
    interval: '10m',
    prune: true,
    ...file?.spec,
    ...Object.fromEntries(given),
    ...(flags.spec !== undefined && knownFields('--spec', parseMapping('--spec', flags.spec))),
  };
  const own = { sourceRef: { kind: 'ConfigMap', name: name.name }, path: `./${path}` };
  const labels = labelsFromFlags(flags) ?? file?.metadata.labels;
  const release = releaseManifest({ ...name, labels }, { ...own, ...fields, ...own });
  release.metadata.annotations = file?.metadata.annotations;
  if (Object.keys(variables).length > 0) release.spec.env = { ...release.spec.env, ...variables };
  refuseSharedName(release);
  return release;
}

function refuseSharedName({ metadata: { name }, spec }: RadiusRelease): void {
  const references = [...(spec.parametersFrom ?? []), ...(spec.envFrom ?? [])];
  const isRead = references.some((each) => each.kind === 'ConfigMap' && each.name === name);
  if (isRead || spec.writeOutputsTo?.configMapName === name)
    throw new Error(
      `the bundle would replace the ConfigMap ${name}, which the release uses: rename one of them`,
    );
}

function parseMapping(label: string, text: string): JsonObject {
  try {
    // Bicep has 64-bit integers, which a number would round.
    const exact = (_key: unknown, value: unknown): unknown =>
      typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;
    const value = parse(text, exact, { intAsBigInt: true, merge: true }) as Json;
    if (!isJsonObject(value)) throw new Error('write it as a YAML mapping');
    return value;
  } catch (error) {
    throw new Error(`${label}: ${errorMessage(error)}`, { cause: error });
  }
}

/** The API server may drop a misspelt field without a word, and that could be `retain`. */
function knownFields(label: string, spec: JsonObject): JsonObject {
  const unknown = Object.keys(spec).find((field) => !Object.hasOwn(ReleaseSpec.properties, field));
  if (unknown === undefined) return spec;
  throw new Error(`${label}: a release's spec has no field ${JSON.stringify(unknown)}: correct or remove it`);
}
