import { expect, test } from '@jest/globals';
import { readyCondition } from '../../../api/release.ts';
import { application, cache, container, environment, Shop, tree } from './shop.ts';

const chain = { a: {}, b: { dependsOn: [{ name: 'a' }] }, c: { dependsOn: [{ name: 'b' }] } };

test('releases that are deleted one right after the other go in reverse order', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('first')], b: [cache('second')], c: [cache('third')] }, chain);
  for (const name of ['a', 'b', 'c']) {
    shop.delete(name);
    await shop.untilIdle();
  }
  await shop.finish();
  expect(shop.newWrites().slice(0, 3)).toEqual(['DELETE third', 'DELETE second', 'DELETE first']);
});

test('a dependent that stays does not keep a release', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')], b: [container('web')] }, { a: {}, b: chain.b });
  shop.delete('a');
  await shop.finish();
  expect([shop.world.release('a'), shop.newWrites()]).toEqual([undefined, ['DELETE db']]);
  expect(readyCondition(shop.release('b')).message).toContain('test/a does not exist');
});

test('releases in a circle are deleted all the same', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')], b: [container('web')] }, { a: {}, b: chain.b });
  shop.edit('a', { dependsOn: [{ name: 'b' }] });
  for (const name of ['a', 'b']) shop.delete(name);
  await shop.finish();
  expect(shop.world.api.releases()).toEqual([]);
});

test('a release goes first if its dependent is held by a reference from it', async () => {
  await using shop = new Shop();
  await shop.start({ b: [cache('db')], a: [container('web', '1', { uses: 'db' })] }, { b: {}, a: {} });
  shop.edit('b', chain.b);
  await shop.untilIdle();
  for (const name of ['a', 'b']) shop.delete(name);
  await shop.finish();
  expect(shop.newWrites().slice(0, 2)).toEqual(['DELETE web', 'DELETE db']);
  expect(shop.world.api.releases()).toEqual([]);
});

test('a release whose deletion is held does not keep what it has handed over', async () => {
  await using shop = new Shop();
  const platform = [environment('env'), application('app')];
  await shop.start({ a: [...platform, cache('db')], b: [container('web')] }, { a: {}, b: {} });
  const broken = { 'a/other': { resources: [], isBroken: true } };
  shop.commit({ ...tree({ a: platform, b: [container('web'), cache('db')] }), ...broken });
  await shop.untilIdle();
  expect(shop.verdict('b')).toBe('OwnershipConflict');
  shop.delete('a');
  await shop.finish();
  expect([shop.verdict('a'), shop.verdict('b'), shop.newWrites()]).toEqual([
    'PruneHeld',
    'Ready',
    ['PUT db:1'],
  ]);
});

test('a release that has waited for its dependent goes on to name the broken file that holds its deletes', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')], b: [cache('queue')] }, { a: {}, b: chain.b });
  shop.commit({ ...tree({ a: [cache('db')] }), 'b/main': { resources: [cache('queue')], isBroken: true } });
  shop.delete('a');
  await shop.finish();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['PruneHeld', []]);
  expect(readyCondition(shop.release('a')).message).toContain('test/b');
});
