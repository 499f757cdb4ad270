import { expect, test } from '@jest/globals';
import { refusedPermission } from '../pkg/kube/access-review.ts';
import { grantCommands, groupPermission } from './grant.ts';

const account = { namespace: 'team', name: 'default' };
const flagsFor = (...permissions) =>
  grantCommands(account, permissions).map((command) =>
    command.replace('flux radius grant team/default ', ''),
  );

test('an application in a shared environment needs one command', () => {
  const use = groupPermission('use', 'Prod');
  expect(flagsFor(groupPermission('deploy', 'shop'), use, use)).toEqual(['--group shop --use prod']);
  expect(flagsFor(use)).toEqual(['--use prod']);
});

test('the verbs on one thing share a command', () => {
  expect(
    flagsFor(
      groupPermission('deploy', 'shop'),
      groupPermission('administer', undefined),
      groupPermission('administer', 'shop'),
    ),
  ).toEqual(['--group shop --verb administer,deploy', '--all-groups --verb administer']);
});

test.each([
  [
    'configmaps "a" is forbidden: User "u" cannot get resource "configmaps" in API group "" in the namespace "n"',
    '--resource configmaps/a --target-namespace n --verb get',
  ],
  [
    'namespaces "a" is forbidden: User "u" cannot get resource "namespaces" in API group "" in the namespace "a"',
    '--resource namespaces/a --verb get',
  ],
  [
    'storageclasses.storage.k8s.io "a" is forbidden: User "u" cannot patch resource "storageclasses" in API group "storage.k8s.io" at the cluster scope',
    '--resource storageclasses.storage.k8s.io/a --verb patch',
  ],
])("the API server's refusal gives a command: %s", (message, flags) => {
  expect(flagsFor(refusedPermission(message))).toEqual([flags]);
});
