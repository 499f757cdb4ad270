// Which permissions each part of a deployment needs. Radius itself would let it do anything.
import type { ResourceStep } from '../../arm/expand.ts';
import { isValueObject, leaves, revealKnown, Secret, UNKNOWN_MASK, type Value } from '../../arm/value.ts';
import { dig, digArray, digObject, digString, type JsonObject } from '../../base/json/json.ts';
import type { Permission } from '../../kube/access-review.ts';
import { isObjectId, namespaceId, parseObjectId } from '../../kube/object-id.ts';
import type { Address } from '../../radius/api.ts';
import {
  CORE_NAMESPACES,
  foldId,
  groupNamedBy,
  hasOwnNamespace,
  isAwsId,
  parseResourceId,
  shortId,
  traitsOf,
} from '../../radius/ids.ts';
import type { Observer } from '../../radius/observer.ts';
import { applicationNamespace, usedNamespaces } from '../../radius/namespaces.ts';
import { traitsOfType } from '../../radius/resource-types/traits.ts';

export type GroupVerb = 'deploy' | 'use' | 'administer';

/** What a release's service account may do. Each demand throws `AccessDenied`, with `deed` as its subject. */
export interface Authority {
  /** Without a group, it is every group. A secret name is not shown. */
  demandOnGroup(verb: GroupVerb, group: string | Secret | undefined, deed: string): Promise<void>;
  /** In the cluster of the workloads. */
  demandInCluster(permission: Permission, deed: string): Promise<void>;
  demandOnObject(address: Address, verb: string, deed: string): Promise<void>;
  namespaceMaker(name: string): Promise<'nobody' | 'Radius' | 'someone else'>;
}

interface Checking {
  /** Absent for a release that may do anything. */
  authority?: Authority;
  group: string;
}

interface CheckingResource extends Checking {
  observer: Observer;
  /** The properties that another resource will have when this one is written, as far as they are known. */
  propertiesOf: (id: string) => Promise<JsonObject | undefined>;
}

/** For a write or a delete. */
export async function authorizeChange(id: string, { authority, group }: Checking): Promise<void> {
  if (authority === undefined || isObjectId(id)) return;
  const deed = `changing ${shortId(id, group)}`;
  // Only the engine makes a cloud resource, and no tag says whose it is.
  if (isAwsId(id)) return authority.demandOnGroup('administer', group, deed);
  const home = groupNamedBy(id);
  // Such as a resource type, which every group shares.
  if (home === undefined) return authority.demandOnGroup('administer', undefined, deed);
  await authority.demandOnGroup('deploy', home, deed);
  if (traitsOf(id).isAdministered) await authority.demandOnGroup('administer', home, deed);
}

/** For a declaration whose name is not known yet. */
export async function authorizeType(type: string, { authority, group }: Checking): Promise<void> {
  if (traitsOfType(type).isAdministered)
    await authority?.demandOnGroup('administer', group, `changing ${type}`);
}

/** For every ID in a value, since Radius follows one wherever its type takes one. */
export async function authorizeReferences(value: Value, context: Checking, isSecret = false): Promise<void> {
  if (context.authority === undefined) return;
  for (const leaf of leaves(value)) {
    if (leaf instanceof Secret) await authorizeReferences(leaf.reveal(), context, true);
    const group = typeof leaf === 'string' ? groupNamedBy(leaf) : undefined;
    if (typeof leaf !== 'string' || group === undefined || foldId(group) === foldId(context.group)) continue;
    const deed = `referring to ${isSecret ? 'a resource that a secure value names' : shortId(leaf, '')}`;
    await context.authority.demandOnGroup('use', isSecret ? new Secret(group) : group, deed);
  }
}

/** Checks a resource as far as it is known. It is checked again, in full, before it is written. */
export async function authorizeResource(
  step: ResourceStep,
  value: Value,
  exists: boolean,
  context: CheckingResource,
): Promise<void> {
  const { authority, group } = context;
  if (authority === undefined) return;
  const name = shortId(step.id, group);
  if (parseObjectId(step.id)) {
    // Server-side apply needs both for a new object.
    for (const verb of exists ? ['patch'] : ['patch', 'create'])
      await authority.demandOnObject(step, verb, `changing ${name}`);
    return;
  }
  await authorizeChange(step.id, context);
  await authorizeReferences(value, context);

  const body = digObject(revealKnown(isValueObject(value) ? value : {}));
  for (const namespace of await claimedNamespaces(step.id, body, exists, context)) {
    const permission = { verb: 'create', group: 'apps', resource: 'deployments', namespace };
    await authority.demandInCluster(permission, `running ${name} in that namespace`);
  }
  for (const permission of borrowedSecret(step.id, body))
    await authority.demandInCluster(permission, `keeping ${name} in that Secret`);
  if (grantsCloudAccess(step.id, body))
    await authority.demandOnGroup('administer', group, `giving ${name} access to a cloud resource`);
}

/** Those that it names and, for a new application, the one that its name leads to if that is someone else's. */
async function claimedNamespaces(
  id: string,
  body: JsonObject,
  exists: boolean,
  context: CheckingResource,
): Promise<string[]> {
  const named = usedNamespaces(id, body).flatMap((each) => parseObjectId(each)?.name ?? []);
  const isNew = !exists && hasOwnNamespace(id);
  const derived = isNew
    ? (await applicationNamespace(id, body, context.propertiesOf))?.toLowerCase()
    : undefined;
  const maker = derived && !named.includes(derived) && (await context.authority?.namespaceMaker(derived));
  const isTaken =
    maker === 'someone else' ||
    (maker === 'Radius' && (await isUsedElsewhere(derived ?? '', id, context.observer)));
  return [...named, ...(derived && isTaken ? [derived] : [])].filter((name) => !name.includes(UNKNOWN_MASK));
}

/** Radius keeps namespaces apart only within a group. */
async function isUsedElsewhere(
  namespace: string,
  id: string,
  { radius, signal }: Observer,
): Promise<boolean> {
  const lists = Object.entries(CORE_NAMESPACES).flatMap(([provider, apiVersion]) =>
    ['applications', 'environments'].map((plural) =>
      radius.list({ type: `${provider}/${plural}`, apiVersion }, undefined, signal),
    ),
  );
  return (await Promise.all(lists)).flat().some((record) => {
    const other = digString(record, 'id') ?? '';
    const isOwn = foldId(parseResourceId(other)?.group ?? '') === foldId(parseResourceId(id)?.group ?? '');
    return !isOwn && usedNamespaces(other, record).includes(foldId(namespaceId(namespace)));
  });
}

/** A secret store can stand for a Secret of any namespace, which Radius then reads and writes for it. */
function borrowedSecret(id: string, body: JsonObject): Permission[] {
  if (traitsOf(id).borrows !== 'Secret') return [];
  const [namespace, name] = digString(body, 'properties', 'resource')?.split('/') ?? [];
  if (!namespace || name === undefined) return [];
  const secret = { group: '', resource: 'secrets', namespace, name: name || parseResourceId(id)?.name };
  return ['get', 'update'].map((verb) => ({ verb, ...secret }));
}

/** Radius makes the role assignments for these with its own cloud credential. */
function grantsCloudAccess(id: string, body: JsonObject): boolean {
  const connections = Object.values(digObject(body, 'properties', 'connections'));
  return (
    connections.some((connection) => digArray(connection, 'iam', 'roles').length > 0) ||
    (traitsOf(id).borrows === 'cloud resource' && dig(body, 'properties', 'resource') !== undefined)
  );
}
