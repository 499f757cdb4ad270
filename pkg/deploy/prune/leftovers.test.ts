import { expect, test } from '@jest/globals';
import { Observer } from '../../radius/observer.ts';
import { Journal } from '../inventory/journal.ts';
import { deleteLeftovers, reportLeftovers } from './leftovers.ts';

const GROUP = '/planes/radius/local/resourceGroups/shop/providers';
const KEY = 'Deployment/shop/web';
const entry = { id: `${GROUP}/Radius.Compute/containers/web`, apiVersion: 'v', workloads: [{ key: KEY }] };
const LABELS = { 'radapp.io/resource': 'web', 'radapp.io/application': 'shop' };
const OUTPUTS = [{ id: '/planes/kubernetes/local/namespaces/shop/providers/apps/Deployment/web' }];

async function remove({ labels = LABELS, outputResources = [], others = [], namespace = 'shop' }) {
  const deleted = [];
  const workloads = {
    read: async () => (deleted.length > 0 ? undefined : { metadata: { labels } }),
    forget: () => undefined,
    delete: async (key) => deleted.push(key),
  };
  const get = async () => ({ record: { properties: { status: { compute: { namespace } } } } });
  const observer = new Observer({ get, list: async () => others }, new AbortController().signal);
  const pruning = { context: { observer, workloads }, writer: { workloads, journal: new Journal() } };
  const record = {
    properties: { application: `${GROUP}/Radius.Core/applications/Shop`, status: { outputResources } },
  };
  await reportLeftovers(entry.id, await deleteLeftovers(entry, record, pruning), pruning);
  return { deleted, named: pruning.writer.journal.changes.map(({ id }) => id) };
}

test('a workload that a failed update has dropped from the record is deleted', async () => {
  expect(await remove({})).toEqual({ deleted: [KEY], named: [] });
});

test('a workload that the record lists is left to Radius', async () => {
  expect(await remove({ outputResources: OUTPUTS })).toEqual({ deleted: [], named: [] });
});

test('a workload that another resource runs is left alone', async () => {
  const others = [{ properties: { status: { outputResources: OUTPUTS } } }];
  expect(await remove({ others })).toEqual({ deleted: [], named: [] });
});

test.each([[{}], [{ ...LABELS, 'radapp.io/application': 'blog' }]])(
  'a workload with the labels %j is named, and not deleted',
  async (labels) => {
    expect(await remove({ labels })).toEqual({ deleted: [], named: [OUTPUTS[0].id] });
  },
);

test("a workload outside the application's namespace is named, and not deleted", async () => {
  expect(await remove({ namespace: 'elsewhere' })).toEqual({ deleted: [], named: [OUTPUTS[0].id] });
});
