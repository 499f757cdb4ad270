// Which policies and releases belong together, by the controller's caches.
import type { RadiusPolicy } from '../../api/policy.ts';
import { groupOf, type RadiusRelease } from '../../api/release.ts';
import type { KubeClient } from '../../pkg/kube/client.ts';
import type { Labels } from '../../pkg/kube/label-selector.ts';
import { NAMESPACE } from '../../pkg/kube/objects.ts';
import { compilePolicy } from '../../release/policy/compile.ts';
import { selectsNamespace } from '../../release/policy/match.ts';
import type { Watches } from '../watch/watches.ts';

type Caches = Pick<Watches, 'policies' | 'namespaces'>;

/** A release can reach the controller before its new namespace does, and must not slip past a policy then. */
export async function policiesOfNamespace(
  name: string,
  { watches, kube }: { watches: Caches; kube: KubeClient },
  signal: AbortSignal,
): Promise<RadiusPolicy[]> {
  const needsLabels = watches.policies.values().some(({ spec }) => spec.namespaceSelector !== undefined);
  const namespace = needsLabels
    ? (watches.namespaces.get({ name }) ?? (await kube.get(NAMESPACE, { name }, signal)))
    : undefined;
  return policiesByLabels(namespace?.metadata.labels, watches);
}

export function policiesByLabels(labels: Labels, { policies }: Caches): RadiusPolicy[] {
  return [...policies.values().filter(({ spec }) => selectsNamespace(spec, labels))];
}

export function labelsOf(namespace: string, { namespaces }: Caches): Labels {
  return namespaces.get({ name: namespace })?.metadata.labels;
}

export function selects(policy: RadiusPolicy, release: RadiusRelease, watches: Caches): boolean {
  return (
    selectsNamespace(policy.spec, labelsOf(release.metadata.namespace, watches)) &&
    compilePolicy(policy).selectsGroup(groupOf(release))
  );
}

export function violates({ status }: RadiusRelease, { metadata }: RadiusPolicy): boolean {
  return status?.violatedPolicies?.includes(metadata.name) ?? false;
}
