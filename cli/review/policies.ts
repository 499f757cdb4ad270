// The policies that a release is held to before it is merged: those in files, and the cluster's.
import Type from 'typebox';
import { API_GROUP, RADIUS_CREDENTIAL, RADIUS_POLICY, RADIUS_RELEASE } from '../../api/names.ts';
import { PolicySpec, type RadiusPolicy } from '../../api/policy.ts';
import { objectName } from '../../api/schema.ts';
import { digString } from '../../pkg/base/json/json.ts';
import { hasStatus } from '../../pkg/kube/client.ts';
import type { Labels } from '../../pkg/kube/label-selector.ts';
import { NAMESPACE } from '../../pkg/kube/objects.ts';
import { compilePolicy } from '../../release/policy/compile.ts';
import { selectsNamespace } from '../../release/policy/match.ts';
import type { Cluster } from '../cluster.ts';
import { unlessForbidden } from '../diff/forbidden.ts';
import { checkedObject, locateField, type Manifest, readManifests } from './manifests.ts';

const Policy = Type.Object({
  apiVersion: Type.Unsafe({ enum: [RADIUS_POLICY.apiVersion] }),
  metadata: Type.Object({ name: objectName('Its name.') }),
  spec: PolicySpec,
});

/** Kubernetes gives every namespace this label. */
const NAME_LABEL = 'kubernetes.io/metadata.name';

/** It throws for a file without a policy, and for a policy that the cluster would refuse or could not compile. */
export async function readPolicyFiles(paths: string[] = []): Promise<RadiusPolicy[]> {
  const found = new Map<string, { manifest: Manifest; policy: RadiusPolicy }>();
  for (const path of new Set(paths)) {
    const manifests = (await readManifests(path, '--policy')).filter(isMeantAsPolicy);
    if (manifests.length === 0)
      throw new Error(`${path}:1:1: there is no RadiusPolicy here: name a file that has kind: RadiusPolicy`);
    for (const manifest of manifests) {
      const policy = parsePolicy(manifest);
      const { name } = policy.metadata;
      const earlier = found.get(name)?.manifest;
      if (earlier)
        throw new Error(
          `${locateField(manifest)}: the policy ${name} is declared at ${locateField(earlier)} too: keep one`,
        );
      found.set(name, { manifest, policy });
    }
  }
  return [...found.values()].map(({ policy }) => policy);
}

/** A policy with a misspelt kind must not be skipped like the other objects in its file. */
function isMeantAsPolicy({ kind, value }: Manifest): boolean {
  if (kind === RADIUS_RELEASE.kind || kind === RADIUS_CREDENTIAL.kind) return false;
  return kind === RADIUS_POLICY.kind || digString(value, 'apiVersion')?.startsWith(`${API_GROUP}/`) === true;
}

function parsePolicy(manifest: Manifest): RadiusPolicy {
  if (manifest.kind !== RADIUS_POLICY.kind)
    throw new Error(`${locateField(manifest)}: this kind is not known: write kind: RadiusPolicy`);
  const policy = checkedObject(manifest, Policy) as RadiusPolicy;
  const errors = compilePolicy(policy).problems.map(
    ({ field, message }) => `${locateField(manifest, ...(field.match(/\w+/g) ?? []))}: ${message}`,
  );
  if (errors.length > 0) throw new Error(errors.join('\n✗ '));
  return policy;
}

export interface Applying {
  policies: RadiusPolicy[];
  /** What had to be supposed. */
  notes: string[];
}

/** Those of the cluster that select a namespace. One from a file counts in place of the cluster's of its name. */
export async function clusterPolicies(
  { kube, signal }: Cluster,
  namespace: string,
  written: RadiusPolicy[] = [],
): Promise<Applying> {
  const notes: string[] = [];
  const { items } = await kube.list<RadiusPolicy>(RADIUS_POLICY, {}, signal).catch((error: unknown) => {
    if (hasStatus(error, 403))
      notes.push("RadiusPolicies cannot be listed, so the cluster's may yet deny, retain or hold something");
    // A cluster without the CRD has no policies.
    else if (!hasStatus(error, 404)) throw error;
    return { items: [] };
  });
  const all = [...new Map([...items, ...written].map((policy) => [policy.metadata.name, policy])).values()];
  const live = all.some(({ spec }) => spec.namespaceSelector)
    ? await unlessForbidden(kube.get(NAMESPACE, { name: namespace }, signal), () => undefined)
    : undefined;
  const selected = forNamespace(all, namespace, live?.metadata.labels);
  return { policies: selected.policies, notes: [...notes, ...selected.notes] };
}

/** A policy is taken to select a namespace whose labels are not known, so that no violation goes unseen. */
export function forNamespace(all: RadiusPolicy[], namespace: string | undefined, labels?: Labels): Applying {
  const isUndecided = ({ spec: { namespaceSelector = {} } }: RadiusPolicy): boolean => {
    const { matchLabels = {}, matchExpressions = [] } = namespaceSelector;
    const keys = [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)];
    return labels === undefined && keys.some((key) => namespace === undefined || key !== NAME_LABEL);
  };
  return {
    policies: all.filter(
      (policy) =>
        isUndecided(policy) || selectsNamespace(policy.spec, labels ?? { [NAME_LABEL]: namespace ?? '' }),
    ),
    notes: all
      .filter(isUndecided)
      .map(
        ({ metadata }) =>
          `the namespace's labels are not known, so the policy ${metadata.name} is taken to select it`,
      ),
  };
}
