import { expect, test } from '@jest/globals';
import { prunePolicy } from './prune.ts';
import { accountOf, parseTrustedNamespaces, trustOf } from './trust.ts';

test.each([
  ['flux-system', undefined, {}, undefined],
  ['gitops', undefined, {}, undefined],
  ['team', undefined, {}, 'default'],
  ['team', 'shop', {}, 'shop'],
  ['flux-system', 'shop', {}, 'shop'],
  ['flux-system', undefined, { defaultServiceAccount: 'tenant' }, 'tenant'],
  ['team', undefined, { defaultServiceAccount: 'tenant' }, 'tenant'],
  ['team', undefined, { defaultServiceAccount: '' }, 'default'],
  ['team', undefined, { trustedNamespaces: ['*'] }, undefined],
  ['team', undefined, { trustedNamespaces: ['team'] }, undefined],
  ['flux-system', undefined, { trustedNamespaces: ['team'] }, 'default'],
  ['gitops', undefined, { trustedNamespaces: [] }, 'default'],
])('in %s, naming %s, under %j, an object acts as %s', (namespace, serviceAccountName, flags, name) => {
  const object = { metadata: { namespace, name: 'a' }, spec: { serviceAccountName } };
  expect(accountOf(object, trustOf(flags, 'gitops'))).toEqual(name && { namespace, name });
});

test('the flag takes names or a star, and no pattern', () => {
  expect(['a, b', '*', ''].map(parseTrustedNamespaces)).toEqual([['a', 'b'], ['*'], []]);
  expect(() => parseTrustedNamespaces('a,team-*')).toThrow('"team-*" cannot be a namespace');
});

test.each([
  ["another's tag", 'cluster/flux-system/prod', false, expect.stringContaining('may not change it')],
  ['no tag', '', false, expect.stringContaining('may not change it')],
  ["another's tag", 'cluster/flux-system/prod', true, undefined],
  ['its own tag', undefined, false, undefined],
])('a deleted release, a resource with %s (%j), allowed: %s', async (_title, formerOwner, allowed, cause) => {
  const kube = { get: async () => ({}), create: async () => ({ status: { allowed } }) };
  const release = { metadata: { namespace: 'team', name: 'shop' }, spec: { prune: true } };
  const world = { kube, trust: trustOf({}, 'flux-system') };
  const policy = prunePolicy(release, { artifacts: [] }, world, new AbortController().signal);
  const id = '/planes/radius/local/resourceGroups/prod/providers/Applications.Core/extenders/db';
  expect(await policy.spare({ id, formerOwner })).toEqual(cause);
});
