import type { RadiusRelease } from '../api/release.ts';
import type { DataReference } from '../api/release-spec.ts';
import { type Credential, parseDockerConfig, secretsOf } from '../pkg/bicep/registry/credentials.ts';
import type { KubeClient } from '../pkg/kube/client.ts';
import { configMapText, secretText } from '../pkg/kube/data.ts';
import { CONFIG_MAP, type DataObject, objectKey, type ObjectName, SECRET } from '../pkg/kube/objects.ts';
import type { ReleaseValue } from '../pkg/render/values/bind.ts';
import { stalled, waiting } from '../pkg/base/failure.ts';
import { errorMessage } from '../pkg/base/thrown.ts';
import { routeData } from './remotes.ts';

const DOCKER_CONFIG_KEY = '.dockerconfigjson';

/** What a release adds to its files. */
export interface Values {
  /** A later value overrides an earlier one of the same name. */
  values: ReleaseValue[];
  variables: Map<string, string>;
  secretVariables: Set<string>;
  registryCredentials: Credential[];
  /** Every text that came from a Secret. */
  secrets: string[];
  /** The ConfigMaps that were read, by name. */
  configMaps: Record<string, DataObject>;
}

/** The Secrets and ConfigMaps that a release reads, apart from its sources. */
export function dataReadBy(release: RadiusRelease): { kind: string; namespace: string; name: string }[] {
  const { metadata, spec } = release;
  const registry = spec.registrySecretRef ? [{ kind: 'Secret', name: spec.registrySecretRef.name }] : [];
  return [...(spec.parametersFrom ?? []), ...(spec.envFrom ?? []), ...registry, ...routeData(release)].map(
    ({ kind, name }) => ({
      kind,
      namespace: metadata.namespace,
      name,
    }),
  );
}

/** With `kept`, ConfigMaps come from there instead of the cluster. Secrets are always the present ones. */
export async function readValues(
  { metadata, spec }: RadiusRelease,
  kube: Pick<KubeClient, 'get'>,
  signal: AbortSignal,
  kept?: Values['configMaps'],
): Promise<Values> {
  const result: Values = {
    values: [],
    variables: new Map(),
    secretVariables: new Set(),
    registryCredentials: [],
    secrets: [],
    configMaps: {},
  };

  async function read({ kind, name, optional }: DataReference, key?: string): Promise<[string, string][]> {
    const object =
      kind === 'ConfigMap' && kept
        ? Object.values(kept).find((each) => each.metadata.name === name)
        : await kube.get<DataObject>(kind === 'Secret' ? SECRET : CONFIG_MAP, { ...metadata, name }, signal);
    if (object && kind === 'ConfigMap')
      result.configMaps[name] = { metadata: { name }, data: object.data, binaryData: object.binaryData };
    const entries = object ? textsOf(kind, { namespace: metadata.namespace, name }, object, key) : [];
    if (!optional && (object === undefined || (key !== undefined && entries.length === 0))) {
      const problem = object ? `has no key "${key ?? ''}": add it` : 'does not exist: create it';
      throw waiting(
        'DependencyNotReady',
        `the ${kind} ${metadata.namespace}/${name} ${problem}, or mark it optional`,
      );
    }
    if (kind === 'Secret') result.secrets.push(...entries.map(([, text]) => text));
    return entries;
  }

  for (const reference of spec.parametersFrom ?? []) {
    const { kind, name, key, parameter } = reference;
    for (const [each, text] of await read(reference, key)) {
      result.values.push({
        name: parameter ?? each,
        text,
        isSecret: kind === 'Secret',
        origin: `${kind} ${name}, key ${each}`,
      });
    }
  }
  for (const [name, json] of Object.entries(spec.parameters ?? {})) {
    result.values.push({ name, json, origin: `spec.parameters.${name}`, mustBeDeclared: true });
  }
  for (const reference of spec.envFrom ?? []) {
    for (const [name, text] of await read(reference)) {
      result.variables.set(name, text);
      if (reference.kind === 'Secret') result.secretVariables.add(name);
    }
  }
  for (const [name, text] of Object.entries(spec.env ?? {})) result.variables.set(name, text);
  if (spec.registrySecretRef) {
    const secret = { namespace: metadata.namespace, name: spec.registrySecretRef.name };
    result.registryCredentials = await readRegistryCredentials(secret, kube, signal);
    result.secrets.push(...secretsOf(result.registryCredentials));
  }
  return result;
}

async function readRegistryCredentials(
  name: ObjectName,
  kube: Pick<KubeClient, 'get'>,
  signal: AbortSignal,
): Promise<Credential[]> {
  const secret = await kube.get<DataObject>(SECRET, name, signal);
  const text = secret && textsOf('Secret', name, secret, DOCKER_CONFIG_KEY)[0]?.[1];
  const credentials = text === undefined ? undefined : parseDockerConfig(text);
  if (credentials) return credentials;
  const problem = secret ? `has no Docker config under the key ${DOCKER_CONFIG_KEY}` : 'does not exist';
  throw waiting(
    'DependencyNotReady',
    `the Secret ${objectKey(name)} ${problem}: create it with kubectl create secret docker-registry`,
  );
}

/** The text under each key, or only under `wanted`. */
function textsOf(
  kind: DataReference['kind'],
  name: ObjectName,
  object: DataObject,
  wanted?: string,
): [string, string][] {
  const keys = Object.keys({ ...object.binaryData, ...object.data }).filter((key) => (wanted ?? key) === key);
  const textOf = kind === 'Secret' ? secretText : configMapText;
  try {
    return keys.map((key) => [key, textOf(object, key) ?? '']);
  } catch (error) {
    throw stalled('InvalidParameters', `the ${kind} ${objectKey(name)} ${errorMessage(error)}`);
  }
}
