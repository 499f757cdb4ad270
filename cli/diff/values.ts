import { readValues, type Values } from '../../release/values.ts';
import type { RadiusRelease } from '../../api/release.ts';
import type { ReleaseSpec } from '../../api/release-spec.ts';
import { ANY_NAME, type ReleaseValue } from '../../pkg/render/values/bind.ts';
import type { Cluster } from '../cluster.ts';
import { unlessForbidden } from './forbidden.ts';

export interface VisibleValues extends Values {
  /** The names of the Secrets that the user may not read. */
  hidden: Set<string>;
  /** One of them is in `envFrom`. */
  lacksVariables: boolean;
}

/** The release's values, where those of a Secret that the user may not read are unknown. */
export async function readVisibleValues(
  { kube, signal }: Cluster,
  release: RadiusRelease,
): Promise<VisibleValues> {
  const { parametersFrom = [], parameters, envFrom = [], env, registrySecretRef, ...rest } = release.spec;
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

  async function add(part: Partial<ReleaseSpec>): Promise<void> {
    const { values, variables, secretVariables, secrets, registryCredentials } = await readValues(
      { ...release, spec: { ...rest, ...part } },
      kube,
      signal,
    );
    all.values.push(...values);
    all.registryCredentials.push(...registryCredentials);
    all.secrets.push(...secrets);
    for (const name of secretVariables) all.secretVariables.add(name);
    for (const [name, text] of variables) all.variables.set(name, text);
  }

  // One at a time and weakest first, so that a hidden value keeps its place among the others.
  for (const reference of parametersFrom) {
    const { kind, name, key, parameter } = reference;
    const standIn: ReleaseValue = {
      name: parameter ?? key ?? ANY_NAME,
      origin: `${kind} ${name}`,
      isHidden: true,
    };
    const reading = add({ parametersFrom: [reference] });
    await (kind !== 'Secret'
      ? reading
      : unlessForbidden(reading, () => {
          all.hidden.add(name);
          all.values.push(standIn);
        }));
  }
  for (const reference of envFrom) {
    const reading = add({ envFrom: [reference] });
    await (reference.kind !== 'Secret'
      ? reading
      : unlessForbidden(reading, () => {
          all.hidden.add(reference.name);
          all.lacksVariables = true;
        }));
  }
  // Without it the values are still all known, and a private module says that it was denied.
  if (registrySecretRef) await unlessForbidden(add({ registrySecretRef }), () => undefined);
  await add({ parameters, env });
  return all;
}
