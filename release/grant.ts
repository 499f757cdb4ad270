// Permissions on Radius's groups, and the `flux radius grant` commands that give any permission.
import { API_GROUP } from '../api/names.ts';
import { shellWord } from '../pkg/base/shell.ts';
import { type Permission, qualifiedResource } from '../pkg/kube/access-review.ts';
import { objectKey, type ObjectName } from '../pkg/kube/objects.ts';
import { foldId } from '../pkg/radius/ids.ts';

/** It has no namespace, or whoever administers one could grant any group to its accounts. Without a name, it is every group. */
export function groupPermission(verb: string, name: string | undefined): Permission {
  return { verb, group: API_GROUP, resource: 'groups', name: name && foldId(name) };
}

export function isOnGroups({ group, resource }: Permission): boolean {
  return group === API_GROUP && resource === 'groups';
}

/** One command for each thing that is granted on. The groups that are only used join the first, so an application needs one. */
export function grantCommands(account: Required<ObjectName>, permissions: Permission[]): string[] {
  const { used = [], other = [] } = Object.groupBy(permissions, (each) =>
    isOnGroups(each) && each.verb === 'use' && each.name !== undefined ? 'used' : 'other',
  );
  const commands = [...Map.groupBy(other, targetFlags)].map(([target, onTarget]) => {
    const isDefault = onTarget.every((each) => isOnGroups(each) && each.verb === 'deploy');
    const verbs = [...new Set(onTarget.map(({ verb }) => verb))].sort();
    return target + (isDefault ? '' : flag('verb', verbs.join(',')));
  });
  const uses = [...new Set(used.map(({ name = '' }) => flag('use', name)))].join('');
  const [first = '', ...rest] = commands;
  return [first + uses, ...rest].flatMap((flags) =>
    flags === '' ? [] : `flux radius grant ${shellWord(objectKey(account))}${flags}`,
  );
}

function targetFlags(permission: Permission): string {
  const { name, namespace } = permission;
  if (isOnGroups(permission)) return name === undefined ? ' --all-groups' : flag('group', name);
  const resource = qualifiedResource(permission) + (name === undefined ? '' : `/${name}`);
  // Kubernetes counts a Namespace as being in itself, but a role there would have to create it before the release does.
  const isClusterWide = namespace === undefined || qualifiedResource(permission) === 'namespaces';
  return flag('resource', resource) + (isClusterWide ? '' : flag('target-namespace', namespace));
}

/** A tenant's template chooses the value, and an administrator pastes the command into a shell. */
function flag(name: string, value: string): string {
  return ` --${name}${value.startsWith('-') ? '=' : ' '}${shellWord(value)}`;
}
