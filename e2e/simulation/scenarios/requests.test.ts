import { expect, test } from '@jest/globals';
import { ROLLBACK_REQUEST } from '../../../api/names.ts';
import { FORCE_ANNOTATION, RECONCILE_ANNOTATION } from '../../../pkg/flux/sources.ts';
import { RELEASES } from '../stand-ins/api-server.ts';
import { cache, container, isCall, Shop, tree } from './shop.ts';

function annotate(shop, annotations) {
  const release = shop.release('a');
  const metadata = { ...release.metadata, annotations: { ...release.metadata.annotations, ...annotations } };
  shop.world.api.store(RELEASES, { ...release, metadata });
}

const force = (shop) => annotate(shop, { [FORCE_ANNOTATION]: 'now', [RECONCILE_ANNOTATION]: 'now' });

test('a forced reconcile writes each resource once, even through a crash, and none that is only created', async () => {
  await using shop = new Shop();
  const kept = cache('kept', '1', { onlyIfAbsent: true });
  await shop.start({ a: [cache('db'), container('web', '1', { uses: 'db' }), kept] }, { a: {} });
  force(shop);
  await shop.reach('PUT', 'db');
  shop.restart('crash');
  await shop.finish();

  expect(shop.newWrites()).toEqual(['PUT db:1', 'PUT web:1']);
  const { lastHandledForceAt, history } = shop.release('a').status;
  expect([shop.verdict('a'), lastHandledForceAt, history.length]).toEqual(['Ready', 'now', 1]);
});

test('a forced reconcile waits for its approval', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: {} });
  shop.edit('a', { approvePlan: 'manual' });
  force(shop);
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['ApprovalRequired', []]);
  shop.approve('a');
  await shop.finish();
  expect(shop.newWrites()).toEqual(['PUT db:1']);
});

test('forceAt without the same requestedAt forces nothing, now or later', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: {} });
  annotate(shop, { [FORCE_ANNOTATION]: 'now', [RECONCILE_ANNOTATION]: 'other' });
  await shop.untilIdle();
  force(shop);
  await shop.finish();
  expect(shop.newWrites()).toEqual([]);
});

/** It runs version 2 and is suspended, and a third commit waits. */
async function suspend(shop) {
  await shop.start({ a: [container('web')] }, { a: {} });
  shop.commit(tree({ a: [container('web', '2')] }));
  await shop.untilIdle();
  shop.edit('a', { suspend: true });
  shop.commit(tree({ a: [container('web', '3'), cache('waits')] }));
  await shop.untilIdle();
  shop.newWrites();
}

test('a suspended release is rolled back only on request, through a fault, and is then left alone', async () => {
  await using shop = new Shop();
  await suspend(shop);
  shop.edit('a', { rollbackTo: 1 });
  await shop.untilIdle();
  expect(shop.newWrites()).toEqual([]);

  for (let attempt = 0; attempt < 10; attempt++) shop.world.network.failNext('500', isCall('PUT', 'web'));
  annotate(shop, { [ROLLBACK_REQUEST]: 'now' });
  await shop.finish();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT web:1']]);
  expect(shop.release('a').status).toMatchObject({ runningVersion: 1, lastHandledRollbackAt: 'now' });

  shop.edit('a', { rollbackTo: 2 });
  await shop.untilIdle();
  shop.edit('a', { rollbackTo: undefined });
  await shop.untilIdle();
  expect(shop.newWrites()).toEqual([]);
  shop.check();
});

test('a request for a rollback deploys no commit, and does not outlast a resumption', async () => {
  await using shop = new Shop();
  await suspend(shop);
  annotate(shop, { [ROLLBACK_REQUEST]: 'now' });
  await shop.untilIdle();
  expect(shop.newWrites()).toEqual([]);

  shop.edit('a', { suspend: undefined });
  await shop.untilIdle();
  shop.newWrites();
  shop.edit('a', { suspend: true, rollbackTo: 1 });
  await shop.finish();
  expect(shop.newWrites()).toEqual([]);
});

test('a dependent does not take a commit for applied when a suspended release has only seen it in a rollback', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')], b: [cache('user')] }, { a: {}, b: { dependsOn: [{ name: 'a' }] } });
  shop.edit('a', { suspend: true, rollbackTo: 1 });
  shop.commit(tree({ a: [cache('db', '2')], b: [cache('user', '2')] }));
  annotate(shop, { [ROLLBACK_REQUEST]: 'now' });
  await shop.untilIdle();
  shop.edit('a', { rollbackTo: undefined });
  await shop.finish();
  expect([shop.verdict('a'), shop.verdict('b'), shop.newWrites()]).toEqual([
    'Ready',
    'DependencyNotReady',
    [],
  ]);
});

const overwritten = (data) => Object.fromEntries(Object.keys(data).map((key) => [key, btoa('by hand')]));

test.each([
  ['deleted', (api, plural, { metadata }) => api.delete(plural, metadata)],
  ['edited', (api, plural, object) => api.store(plural, { ...object, data: overwritten(object.data) })],
  [
    'given another key',
    (api, plural, object) =>
      api.store(plural, { ...object, data: { ...object.data, more: btoa('by hand') } }),
  ],
])('an output that is %s comes back without waiting for the interval', async (_how, change) => {
  await using shop = new Shop();
  await shop.start({}, {});
  shop.commit({ 'a/main': { resources: [cache('db')], output: 'db' } });
  shop.create('a', { writeOutputsTo: { configMapName: 'outputs', secretName: 'outputs' } });
  await shop.untilIdle();
  const name = { namespace: 'test', name: 'outputs' };
  for (const plural of ['configmaps', 'secrets']) {
    const object = shop.world.api.get(plural, name);
    const data = { ...object.data };
    change(shop.world.api, plural, object);
    expect(shop.world.api.get(plural, name)?.data).not.toEqual(data);
    await shop.untilIdle();
    expect(shop.world.api.get(plural, name).data).toEqual(data);
  }
});
