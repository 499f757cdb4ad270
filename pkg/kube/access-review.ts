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

/** Words a permission for a message. */
export function describePermission({ verb, group, resource, namespace, name }: Permission): string {
  const type = group === '' ? resource : `${resource}.${group}`;
  return `"${verb}" on ${name === undefined ? `all ${type}` : `${type}/${name}`}${namespace === undefined ? '' : ` in the namespace ${namespace}`}`;
}
