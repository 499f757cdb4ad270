import { API_GROUP } from '../../api/names.ts';
import type { ResourceKind } from '../../pkg/kube/objects.ts';
import type { GroupVerb } from '../../pkg/deploy/access/access.ts';
import type { Scenario } from './scenario.ts';

const RBAC = 'rbac.authorization.k8s.io';
const rbacKind = (kind: string): ResourceKind => ({
  apiVersion: `${RBAC}/v1`,
  kind,
  plural: `${kind.toLowerCase()}s`,
});

export const SERVICE_ACCOUNT: ResourceKind = {
  apiVersion: 'v1',
  kind: 'ServiceAccount',
  plural: 'serviceaccounts',
};

export async function addAccount({ cluster, name: namespace }: Scenario, name: string): Promise<void> {
  await cluster.kube.apply(SERVICE_ACCOUNT, { metadata: { namespace, name } }, cluster.signal);
}

/** Binds a ClusterRole to an account of the scenario: in one namespace or, without one, everywhere. */
export async function bindRole(
  s: Scenario,
  account: string,
  role: string,
  namespace?: string,
): Promise<void> {
  const binding = {
    metadata: { namespace, name: `${s.name}-${account}-${role}` },
    subjects: [{ kind: 'ServiceAccount', namespace: s.name, name: account }],
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
  };
  await s.cluster.kube.apply(
    rbacKind(namespace ? 'RoleBinding' : 'ClusterRoleBinding'),
    binding,
    s.cluster.signal,
  );
}

/** Replaces what an account of the scenario may do in a Radius group, or in all for `*`. */
export async function grantOnGroup(
  s: Scenario,
  account: string,
  group: string,
  ...verbs: GroupVerb[]
): Promise<void> {
  const name = `${s.name}-${account}-${group === '*' ? 'all' : group}`;
  const rule = {
    apiGroups: [API_GROUP],
    resources: ['groups'],
    resourceNames: group === '*' ? [] : [group],
    verbs,
  };
  const role = { metadata: { name }, rules: verbs.length > 0 ? [rule] : [] };
  await s.cluster.kube.apply(rbacKind('ClusterRole'), role, s.cluster.signal);
  await bindRole(s, account, name);
}
