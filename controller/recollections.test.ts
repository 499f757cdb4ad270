import { expect, test } from '@jest/globals';
import { Inventory } from '../pkg/deploy/inventory/inventory.ts';
import { Recollections } from './recollections.ts';

const release = { metadata: { uid: 'one' } };
const SECRET = '/planes/kubernetes/local/namespaces/shop/providers/core/secret/db';
const workload = (resourceVersion) => ({ metadata: { uid: 'u', resourceVersion } });

function seen(count) {
  const entries = Array.from({ length: count }, (_each, index) => ({
    id: `/planes/radius/local/resourcegroups/g/providers/a.b/things/t${index}`,
    workloads: [{ key: `Deployment/shop/t${index}` }],
  }));
  const all = [...entries, { id: SECRET }];
  return {
    inventory: new Inventory(all),
    observer: { recordsRead: new Map(all.map(({ id }) => [id, { id }])) },
    workloads: { lastRead: new Map(entries.map(({ workloads: [{ key }] }) => [key, workload('1')])) },
  };
}

test('it is given out once, without Kubernetes objects, and without workloads that have changed or gone', () => {
  const watched = { 'Deployment/shop/t0': workload('1'), 'Deployment/shop/t1': workload('2') };
  const recollections = new Recollections((key) => watched[key]);
  recollections.keep(release, seen(10));

  expect(recollections.take({ metadata: { uid: 'made again' } })).toBeUndefined();
  const { records, workloads } = recollections.take(release);
  expect([records.size, records.has(SECRET), [...workloads.keys()]]).toEqual([
    10,
    false,
    ['Deployment/shop/t0'],
  ]);
  expect(recollections.take(release)).toBeUndefined();
});

test.each([9, 5000])('nothing is kept of a release of %d resources', (count) => {
  const recollections = new Recollections(() => undefined);
  recollections.keep(release, seen(count));
  expect(recollections.take(release)).toBeUndefined();
});
