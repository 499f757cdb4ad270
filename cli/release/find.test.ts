import { expect, test } from '@jest/globals';
import { RADIUS_RELEASE } from '../../api/names.ts';
import { chooseObjects } from './find.ts';

/** Its list has one item, which is the selection that was asked for. */
const cluster = {
  kind: RADIUS_RELEASE,
  namespace: 'apps',
  kube: { list: (_kind, selection) => Promise.resolve({ items: [selection] }) },
};

test.each([
  [{ all: true }, { namespace: 'apps' }],
  [{ labelSelector: 'team=a' }, { namespace: 'apps', labelSelector: 'team=a' }],
  [{ allNamespaces: true, labelSelector: 'team=a' }, { labelSelector: 'team=a' }],
  [{ allNamespaces: true }, {}],
])('%j selects %j', async (flags, selection) => {
  expect(await chooseObjects(cluster, [], flags)).toEqual([selection]);
});

test.each([
  [[], {}, 'name a release, or pass --all'],
  [[], { labelSelector: '', allNamespaces: true }, 'the label selector is empty'],
  [['shop'], { allNamespaces: true }, 'but not both'],
  [['shop'], { labelSelector: 'team=a' }, 'but not both'],
])('%j with %j is refused', async (names, flags, message) => {
  await expect(chooseObjects(cluster, names, flags)).rejects.toThrow(message);
});
