import { qualifiedResource } from '../../pkg/kube/access-review.ts';
import type { KubeObject } from '../../pkg/kube/objects.ts';
import { isOnGroups } from '../../release/grant.ts';
import type { Grant } from './from-flags.ts';

const RBAC = 'rbac.authorization.k8s.io';

export interface RbacObject extends KubeObject {
  apiVersion: string;
  kind: string;
}

/** Each permission has a role and a binding that are named after it, so no grant replaces another, and each can be revoked alone. */
export function rbacObjects({ account, permissions }: Grant): RbacObject[] {
  return permissions.flatMap((permission) => {
    const { verb, group, resource, namespace, name: target } = permission;
    const type = isOnGroups(permission) ? resource : qualifiedResource(permission);
    const name = ['flux-radius', account.namespace, account.name, verb, type, target ?? []].flat().join(':');
    const kind = namespace === undefined ? 'ClusterRole' : 'Role';
    const [apiVersion, metadata] = [`${RBAC}/v1`, { name, namespace }];
    const resourceNames = target === undefined ? undefined : [target];
    const role = {
      apiVersion,
      kind,
      metadata,
      rules: [{ apiGroups: [group], resources: [resource], resourceNames, verbs: [verb] }],
    };
    const binding = {
      apiVersion,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: RBAC, kind, name },
      subjects: [{ kind: 'ServiceAccount', ...account }],
    };
    return [role, binding];
  });
}
