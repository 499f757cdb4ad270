import type { DataReference, ReleaseSpec } from '../../api/release-spec.ts';
import type { KubeClient } from '../../pkg/kube/client.ts';
import { SECRET } from '../../pkg/kube/objects.ts';
import { ANY_NAME } from '../../pkg/render/values/bind.ts';
import { readValues, type Values } from '../../release/values.ts';
import { unlessForbidden } from '../diff/forbidden.ts';
import { locateField } from './manifests.ts';
import { declared, declaredConfigMap, type Proposal } from './proposal.ts';

export interface VisibleValues extends Values {
  /** The names of the Secrets and ConfigMaps that could not be read. */
  hidden: Set<string>;
  /** One of them is in `envFrom`. */
  lacksVariables: boolean;
}

const NO_CLUSTER: Pick<KubeClient, 'get'> = { get: () => Promise.resolve(undefined) };

/**
 * The release's values. A ConfigMap in the files counts in place of the cluster's. The values of a Secret that the
 * user may not read are unknown, and so is all else if there is no cluster.
 */
export async function readVisibleValues(
  proposal: Proposal,
  kube: KubeClient | undefined,
  signal: AbortSignal,
): Promise<VisibleValues> {
  const { release, manifest } = proposal;
  const { namespace } = release.metadata;
  const {
    parametersFrom = [],
    parameters = {},
    envFrom = [],
    env,
    registrySecretRef,
    ...rest
  } = release.spec;
  const all: VisibleValues = {
    values: [],
    variables: new Map(),
    secretVariables: new Set(),
    secrets: [],
    configMaps: {},
    hidden: new Set(),
    lacksVariables: false,
    registryCredentials: [],
  };

  async function add(part: Partial<ReleaseSpec>, kept?: Values['configMaps']): Promise<true> {
    const { values, variables, secretVariables, secrets, registryCredentials } = await readValues(
      { ...release, spec: { ...rest, ...part } },
      kube ?? NO_CLUSTER,
      signal,
      kept,
    );
    all.values.push(...values);
    all.registryCredentials.push(...registryCredentials);
    all.secrets.push(...secrets);
    for (const name of secretVariables) all.secretVariables.add(name);
    for (const [name, text] of variables) all.variables.set(name, text);
    return true;
  }

  /** Returns whether the object could be read. */
  async function addIfVisible({ kind, name }: DataReference, part: Partial<ReleaseSpec>): Promise<boolean> {
    const written = kind === 'ConfigMap' ? declaredConfigMap(proposal, name) : undefined;
    if (written) return add(part, { [name]: written });
    if (kube === undefined) return false;
    if (kind === 'ConfigMap') return add(part);
    // A Secret in the files is encrypted, so all that they tell is that it will exist.
    const isNew = async (): Promise<boolean> =>
      declared(proposal, { kind, namespace, name }) !== undefined &&
      (await kube.get(SECRET, { namespace, name }, signal)) === undefined;
    return unlessForbidden(
      isNew().then(async (yes) => !yes && add(part)),
      () => false,
    );
  }

  // One at a time and weakest first, so that a hidden value keeps its place among the others.
  for (const reference of parametersFrom) {
    if (await addIfVisible(reference, { parametersFrom: [reference] })) continue;
    const { kind, name, key, parameter } = reference;
    all.hidden.add(name);
    all.values.push({ name: parameter ?? key ?? ANY_NAME, origin: `${kind} ${name}`, isHidden: true });
  }
  for (const reference of envFrom) {
    if (await addIfVisible(reference, { envFrom: [reference] })) continue;
    all.hidden.add(reference.name);
    all.lacksVariables = true;
  }
  // Without it the values are still all known, and a private module says that it was denied.
  if (registrySecretRef) await addIfVisible({ kind: 'Secret', ...registrySecretRef }, { registrySecretRef });
  await add({ parameters, env });

  for (const value of all.values) {
    if (manifest && value.mustBeDeclared)
      value.origin = locateField(manifest, 'spec', 'parameters', value.name);
  }
  return all;
}
