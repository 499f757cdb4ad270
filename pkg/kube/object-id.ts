import { NAMESPACE, type ObjectName } from './objects.ts';

/** Names a Kubernetes object of any kind. */
export interface ObjectIdentity extends ObjectName {
  /** The API group, where `core` stands for the one without a name. */
  group: string;
  kind: string;
}

const PLANE = '/planes/kubernetes/local';
const OBJECT_ID =
  /^\/planes\/kubernetes\/local(?:\/namespaces\/([^/]+))?\/providers\/([^/]+)\/([^/]+)\/([^/]+)$/i;

/** As Radius spells it among a resource's outputs. */
export function objectId({ group, kind, namespace, name }: ObjectIdentity): string {
  return `${PLANE}${namespace ? `/namespaces/${namespace}` : ''}/providers/${group}/${kind}/${name}`;
}

export function parseObjectId(id: string): ObjectIdentity | undefined {
  const [, namespace, group, kind, name] = OBJECT_ID.exec(id) ?? [];
  return group && kind && name ? { group, kind, namespace, name } : undefined;
}

export function isObjectId(id: string): boolean {
  return OBJECT_ID.test(id);
}

/** `group/Kind`, or the empty string. */
export function objectType(id: string): string {
  const object = parseObjectId(id);
  return object ? `${object.group}/${object.kind}` : '';
}

export function isNamespaceId(id: string): boolean {
  return objectType(id) === 'core/Namespace';
}

export function namespaceId(name: string): string {
  return objectId({ group: 'core', kind: NAMESPACE.kind, name });
}

export function apiVersionOf(group: string, version: string): string {
  return group === 'core' ? version : `${group}/${version}`;
}
