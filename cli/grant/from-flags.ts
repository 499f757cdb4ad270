import type { GroupVerb } from '../../pkg/deploy/access/access.ts';
import type { Permission } from '../../pkg/kube/access-review.ts';
import { isDnsLabel, type ObjectName } from '../../pkg/kube/objects.ts';
import { groupPermission } from '../../release/grant.ts';

export interface GrantFlags {
  group?: string;
  allGroups?: boolean;
  resource?: string;
  targetNamespace?: string;
  verb?: string[];
  use?: string[];
}

export interface Grant {
  account: Required<ObjectName>;
  permissions: Permission[];
}

const GROUP_VERBS: string[] = ['deploy', 'use', 'administer'] satisfies GroupVerb[];

export function grantFromFlags(subject: string, flags: GrantFlags): Grant {
  const [, namespace = '', name] = /^(.*)\/([a-z0-9](?:[-a-z0-9.]*[a-z0-9])?)$/.exec(subject) ?? [];
  if (name === undefined || !isDnsLabel(namespace))
    throw new Error(`${JSON.stringify(subject)} is no service account: write it like team-a/default`);
  if (flags.targetNamespace !== undefined && flags.resource === undefined)
    throw new Error('--target-namespace needs --resource, since a Radius group is in no namespace');
  const permissions = [
    ...(flags.resource === undefined ? onGroups(flags) : onObjects(flags.resource, flags)),
    ...(flags.use ?? []).map((group) => groupPermission('use', checkedGroup('--use', group))),
  ];
  return { account: { namespace, name }, permissions };
}

function onGroups({ group, allGroups, use, verb }: GrantFlags): Permission[] {
  if (group === undefined && !allGroups) {
    if (use && verb === undefined) return [];
    throw new Error('say what to grant on: pass --group, --all-groups or --resource');
  }
  const name = group === undefined ? undefined : checkedGroup('--group', group);
  return (verb ?? ['deploy']).map((each) => {
    if (GROUP_VERBS.includes(each)) return groupPermission(each, name);
    throw new Error(`--verb: ${JSON.stringify(each)} is none of ${GROUP_VERBS.join(', ')}`);
  });
}

/** Kubernetes would take an empty name for every group, and `*` for a group of that name. */
function checkedGroup(flag: string, name: string): string {
  if (/^[A-Za-z0-9][\w.-]*$/.test(name)) return name;
  throw new Error(
    `${flag}: ${JSON.stringify(name)} cannot be a Radius group: name one, or pass --all-groups`,
  );
}

function onObjects(text: string, { verb: verbs, targetNamespace: namespace }: GrantFlags): Permission[] {
  const [, resource, group = '', name] = /^([a-z0-9-]+)(?:\.([a-z0-9.-]+))?(?:\/([^/%]+))?$/.exec(text) ?? [];
  if (resource === undefined)
    throw new Error(`--resource: write ${JSON.stringify(text)} like deployments.apps or secrets/name`);
  if (namespace !== undefined && !isDnsLabel(namespace))
    throw new Error(`--target-namespace: ${JSON.stringify(namespace)} cannot be a namespace`);
  if (verbs === undefined || !verbs.every((verb) => /^[a-z]+$/.test(verb)))
    throw new Error('--resource needs --verb with verbs of Kubernetes, such as get or create,patch');
  return verbs.map((verb) => ({ verb, group, resource, namespace, name }));
}
