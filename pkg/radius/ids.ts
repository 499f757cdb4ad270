import { digString, type JsonObject } from '../base/json/json.ts';
import { parseObjectId } from '../kube/object-id.ts';
import { type Traits, traitsOfType } from './resource-types/traits.ts';

export const PLANE = '/planes/radius/local';

/** The version of resource groups, of the provider list, and of every `Applications.*` type. */
export const CORE_API_VERSION = '2023-10-01-preview';

/** Radius has two generations of environments and applications. */
export const CORE_NAMESPACES = {
  'Applications.Core': CORE_API_VERSION,
  'Radius.Core': '2025-08-01-preview',
};

export type CoreNamespace = keyof typeof CORE_NAMESPACES;

export interface ResourceName {
  group: string;
  /** Such as `Applications.Core/containers`. */
  type: string;
  name: string;
}

const RESOURCE_ID = /^\/planes\/radius\/local\/resourcegroups\/([^/]+)\/providers\/([^/]+\/[^/]+)\/([^/]+)$/i;
const GROUP_ID = /^\/planes\/radius\/local\/resourcegroups\/[^/]+$/i;

export function groupId(group: string): string {
  return `${PLANE}/resourceGroups/${group}`;
}

export function resourceId({ group, type, name }: ResourceName): string {
  return `${groupId(group)}/providers/${type}/${name}`;
}

export function parseResourceId(id: string): ResourceName | undefined {
  const [, group, type, name] = RESOURCE_ID.exec(id) ?? [];
  return group && type && name ? { group, type, name } : undefined;
}

export function idOf(record: JsonObject): string {
  return digString(record, 'id') ?? '';
}

export function isGroupId(id: string): boolean {
  return GROUP_ID.test(id);
}

export function isAwsId(id: string): boolean {
  return /^\/planes\/aws\//i.test(id);
}

/** Radius returns IDs in mixed case, and treats them as one. */
export function foldId(id: string): string {
  return id.toLowerCase();
}

/** The type of an ID in lower case, or the empty string. */
export function foldedType(id: string): string {
  return parseResourceId(id)?.type.toLowerCase() ?? '';
}

/** The last part of any ID, in lower case. */
export function foldedName(id: string): string {
  return foldId(id.slice(id.lastIndexOf('/') + 1));
}

export function traitsOf(id: string): Traits {
  return traitsOfType(parseResourceId(id)?.type ?? '');
}

/** The one version that the type of an ID has, if that is known without asking Radius. */
export function fixedApiVersion(id: string): string | undefined {
  const { family } = traitsOf(id);
  if (family === 'core') return CORE_NAMESPACES['Radius.Core'];
  return family === 'applications' || isGroupId(id) ? CORE_API_VERSION : undefined;
}

export function isEnvironmentId(id: string): boolean {
  return traitsOf(id).role === 'environment';
}

export function isApplicationId(id: string): boolean {
  return traitsOf(id).role === 'application';
}

/** Such an environment gets its recipes from packs, and runs all its applications in one namespace. */
export function isCoreEnvironmentId(id: string): boolean {
  const { family, role } = traitsOf(id);
  return family === 'core' && role === 'environment';
}

/** Such an application runs in a namespace of its own. */
export function hasOwnNamespace(id: string): boolean {
  const { family, role } = traitsOf(id);
  return family === 'applications' && role === 'application';
}

export function coreNamespaceOf(id: string): CoreNamespace {
  return foldedType(id).startsWith('radius.') ? 'Radius.Core' : 'Applications.Core';
}

/** `Type/name` or `Kind/name`. Given a `home`, it adds any other group, or the namespace. */
export function shortId(id: string, home?: string): string {
  const object = parseObjectId(id);
  if (object) {
    const place = home !== undefined && object.namespace ? ` in namespace ${object.namespace}` : '';
    return `${object.kind}/${object.name}${place}`;
  }
  const [parsed, type] = [parseResourceId(id), registeredType(id)];
  if (type) return `resourceTypes/${type}`;
  if (parsed === undefined) return isGroupId(id) ? `resourceGroups/${id.slice(id.lastIndexOf('/') + 1)}` : id;
  const isElsewhere = home !== undefined && foldId(home) !== foldId(parsed.group);
  return `${parsed.type}/${parsed.name}${isElsewhere ? ` in group ${parsed.group}` : ''}`;
}

/** Whether a name is one path segment, which no server will read as another path. */
export function isPathSegment(name: string): boolean {
  return /^[^/\\\p{Cc}]+$/u.test(name) && name !== '.' && name !== '..' && name.isWellFormed();
}

/** The group that any text points into. It is as lenient as Radius, which takes a trailing slash or a child's ID. */
export function groupNamedBy(text: string): string | undefined {
  return /^\/planes\/radius\/[^/]+\/resourcegroups\/([^/]+)/iu.exec(text)?.[1];
}

const PROVIDERS = `${PLANE}/providers/System.Resources/resourceproviders`;
const TYPE_ID = new RegExp(`^${PROVIDERS}/([^/]+)/resourcetypes/([^/]+)$`, 'i');

export function providerId(namespace: string): string {
  return `${PROVIDERS}/${namespace}`;
}

/** Of the registration of a type such as `Acme.Data/queues`. */
export function typeId(type: string): string {
  return providerId(type.replace('/', '/resourcetypes/'));
}

/** The type that an ID registers, if it is such an ID. */
export function registeredType(id: string): string | undefined {
  return TYPE_ID.exec(id)?.slice(1).join('/');
}
