import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { grantCommands, groupPermission } from '../../release/grant.ts';
import { grantCommand } from '../commands/grant.ts';
import { grantFromFlags } from './from-flags.ts';
import { rbacObjects } from './rbac.ts';

const account = { namespace: 'team', name: 'default' };

function parse(words) {
  const command = grantCommand();
  const { operands, unknown } = command.parseOptions(words);
  expect([operands.length, unknown]).toEqual([1, []]);
  return grantFromFlags(operands[0], command.opts());
}

test.each([
  [[groupPermission('deploy', 'shop'), groupPermission('use', 'prod'), groupPermission('use', 'shared')]],
  [[groupPermission('use', 'prod')]],
  [[groupPermission('administer', undefined)]],
  [[{ verb: 'create', group: 'apps', resource: 'deployments', namespace: 'shop' }]],
  [[{ verb: 'get', group: '', resource: 'secrets', namespace: 'shop', name: `it's $(echo a) --all-groups` }]],
])("a denial's command, through a shell, grants just what it asked for: %j", (permissions) => {
  const [command] = grantCommands(account, permissions);
  const script = `flux() { shift 2; printf '%s\\0' "$@"; }; ${command}`;
  const words = execFileSync('sh', ['-c', script], { encoding: 'utf8' }).split('\0').slice(0, -1);
  expect(parse(words)).toEqual({ account, permissions });
});

test('a group is granted cluster-wide and by name, and each permission has objects of its own', () => {
  const objects = rbacObjects(parse('team/default --group Shop --use prod'.split(' ')));
  expect(objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
    'ClusterRole flux-radius:team:default:deploy:groups:shop',
    'ClusterRoleBinding flux-radius:team:default:deploy:groups:shop',
    'ClusterRole flux-radius:team:default:use:groups:prod',
    'ClusterRoleBinding flux-radius:team:default:use:groups:prod',
  ]);
  expect(objects[0].rules).toEqual([
    {
      apiGroups: ['radius.contrib.fluxcd.io'],
      resources: ['groups'],
      resourceNames: ['shop'],
      verbs: ['deploy'],
    },
  ]);
});

test.each([
  ['default --group a', 'write it like team-a/default'],
  ['team/default', 'say what to grant on'],
  ['team/default --group=', 'cannot be a Radius group'],
  ['team/default --group *', 'pass --all-groups'],
  ['team/default --use a,', 'cannot be a Radius group'],
  ['team/default --group a --verb get', 'none of deploy, use, administer'],
  ['team/default --group a --target-namespace b', 'is in no namespace'],
  ['team/default --resource secrets', 'needs --verb'],
  ['team/default --resource secrets/ --verb get', 'like deployments.apps'],
  ['team/default --resource secrets --verb get --target-namespace=', 'cannot be a namespace'],
])('%s is refused', (line, message) => {
  expect(() => parse(line.split(' '))).toThrow(message);
});
