import { memo } from '../base/memo.ts';
import type { KubeClient } from './client.ts';
import type { ObjectName, ResourceKind } from './objects.ts';

const SUBJECT_ACCESS_REVIEW: ResourceKind = {
  apiVersion: 'authorization.k8s.io/v1',
  kind: 'SubjectAccessReview',
  plural: 'subjectaccessreviews',
};

/** Without a namespace it is cluster-wide, and without a name it covers every object. */
export interface Permission {
  verb: string;
  group: string;
  resource: string;
  namespace?: string;
  name?: string;
}

export function userOf({ namespace, name }: Required<ObjectName>): string {
  return `system:serviceaccount:${namespace}:${name}`;
}

/** Asks what a service account may do. It remembers its answers, so it serves one reconcile. */
export function reviewer(
  kube: KubeClient,
  account: Required<ObjectName>,
  signal: AbortSignal,
): (permission: Permission) => Promise<boolean> {
  const answers = new Map<string, Promise<boolean>>();
  const groups = [
    'system:authenticated',
    'system:serviceaccounts',
    `system:serviceaccounts:${account.namespace}`,
  ];

  async function ask(resourceAttributes: Permission): Promise<boolean> {
    const review: { metadata: { name: string }; spec: object; status?: { allowed?: boolean } } = {
      metadata: { name: '' },
      spec: { user: userOf(account), groups, resourceAttributes },
    };
    return (await kube.create(SUBJECT_ACCESS_REVIEW, review, signal)).status?.allowed === true;
  }
  return (permission) => memo(answers, JSON.stringify(permission), () => ask(permission));
}

/** What the API server's message of a 403 says was missing. */
export function refusedPermission(message: string): Permission | undefined {
  const [, name, verb, resource, group = '', namespace] =
    /^\S+ (?:"(.*?)" )?is forbidden: .* cannot (\w+) resource "(.+?)" in API group "(.*?)"(?: in the namespace "(.+?)")?/.exec(
      message,
    ) ?? [];
  return verb && resource ? { verb, group, resource, namespace, name } : undefined;
}

/** As kubectl writes it: `secrets`, or `deployments.apps`. */
export function qualifiedResource({ group, resource }: Permission): string {
  return group === '' ? resource : `${resource}.${group}`;
}

/** Words a permission for a message. */
export function describePermission(permission: Permission): string {
  const { verb, namespace, name } = permission;
  const type = qualifiedResource(permission);
  return `"${verb}" on ${name === undefined ? `all ${type}` : `${type}/${name}`}${namespace === undefined ? '' : ` in the namespace ${namespace}`}`;
}
