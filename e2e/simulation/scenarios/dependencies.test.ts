import { expect, test } from '@jest/globals';
import { cache, container, Shop, tree } from './shop.ts';

const chained = { a: {}, b: { dependsOn: [{ name: 'a' }] } };

test('a release prunes although a sibling waits for it', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db'), cache('old')], b: [container('web')] }, chained);
  shop.commit(tree({ a: [cache('db')], b: [container('web', '2')] }));

  await shop.settle();
  expect(['a', 'b'].map((name) => shop.verdict(name))).toEqual(['Ready', 'Ready']);
  expect(shop.newWrites().sort()).toEqual(['DELETE old', 'PUT web:2']);
  shop.check();
});

test.each([
  ['to its dependency', 'b', 'a'],
  ['to its dependent', 'a', 'b'],
])('a resource moves from a release %s in one commit', async (_name, from, to) => {
  await using shop = new Shop();
  await shop.start({ [from]: [cache('db')] }, chained);
  shop.commit(tree({ [to]: [cache('db')] }));

  await shop.settle();
  expect(['a', 'b'].map((name) => shop.verdict(name))).toEqual(['Ready', 'Ready']);
  expect(shop.newWrites()).toEqual(['PUT db:1']);
  shop.check();
});

test('one commit removes a resource of a release, and the connection to it from its dependent', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')], b: [container('web', '1', { uses: 'db' })] }, chained);
  shop.commit(tree({ b: [container('web')] }));

  await shop.settle();
  expect(['a', 'b'].map((name) => shop.verdict(name))).toEqual(['Ready', 'Ready']);
  expect(shop.newWrites()).toEqual(['PUT web:1', 'DELETE db']);
  shop.check();
});

test('a sibling that rollbackTo holds does not hold the deletes of another', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')], b: [container('web')] }, { a: {}, b: {} });
  shop.edit('b', { rollbackTo: 1 });
  shop.commit(tree({ b: [container('web', '2')] }));

  await shop.settle();
  expect(shop.newWrites()).toEqual(['DELETE db']);
  shop.check();
});

test('a sibling does not delete what a rollback declares and has yet to take back', async () => {
  for (let calls = 0; calls < 8; calls++) {
    await using shop = new Shop();
    await shop.start({ a: [cache('db')] }, { a: {}, b: {} });
    shop.commit(tree({ b: [cache('db')] }));
    await shop.untilIdle();
    shop.commit(tree({}));
    const count = shop.world.network.arrivals + calls;
    await shop.until(() => shop.world.network.arrivals >= count);
    shop.edit('a', { rollbackTo: 1, approvePlan: 'manual' });

    await shop.finish();
    expect([shop.verdict('a'), shop.has(cache('db'))]).toEqual(['ApprovalRequired', true]);
  }
});

test('a dependent does not run ahead of a dependency that rollbackTo holds', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')], b: [container('web')] }, chained);
  shop.edit('a', { rollbackTo: 1 });
  shop.commit(tree({ a: [cache('db', '2')], b: [container('web', '2')] }));

  await shop.settle();
  expect(shop.newWrites()).toEqual([]);
  expect(['a', 'b'].map((name) => shop.verdict(name))).toEqual(['Ready', 'DependencyNotReady']);
  shop.check();
});

test('a shutdown at any moment of a run never lets a dependent go first', async () => {
  for (let calls = 0; calls < 20; calls++) {
    await using shop = new Shop();
    await shop.start({ a: [cache('db')], b: [container('web')] }, chained);
    shop.commit(tree({ a: [cache('db', 'slow')], b: [container('web', '2')] }));
    const count = shop.world.network.arrivals + calls;
    await shop.until(() => shop.world.network.arrivals >= count);
    shop.restart('shutdown');

    await shop.finish();
    expect([...new Set(shop.newWrites())]).toEqual(['PUT db:slow', 'PUT web:2']);
  }
});

test('a dependent that only waits its turn for a commit never shows a failure', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')], b: [container('web')] }, chained);
  const verdicts = new Set();
  shop.world.listen(() => verdicts.add(shop.verdict('b')));
  shop.commit(tree({ a: [cache('db', '2')], b: [container('web', '2')] }));

  await shop.untilIdle();
  expect(shop.newWrites()).toEqual(['PUT db:2', 'PUT web:2']);
  expect(verdicts).toEqual(new Set(['Ready', 'Progressing']));
  shop.check();
});
