import { expect, test } from '@jest/globals';
import { cache, container, Shop, tree } from './shop.ts';

const db = (version) => cache('db', version, { onlyIfAbsent: true });

async function writesOf(shop, folders) {
  shop.commit(tree(folders));
  await shop.untilIdle();
  expect(Object.keys(folders).map((name) => shop.verdict(name))).toEqual(
    Object.keys(folders).map(() => 'Ready'),
  );
  return shop.newWrites();
}

test('what the release creates is never changed, and is pruned with its declaration', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('other')] }, { a: {} });
  expect(await writesOf(shop, { a: [cache('other'), db('1')] })).toEqual(['PUT db:1']);
  expect(await writesOf(shop, { a: [cache('other'), db('2')] })).toEqual([]);
  expect(await writesOf(shop, { a: [cache('other')] })).toEqual(['DELETE db']);
});

test.each([false, true])(
  'what exists is read, and neither written nor deleted (takeOwnership: %s)',
  async (takeOwnership) => {
    await using shop = new Shop();
    await shop.start({ a: [cache('other')] }, { a: { takeOwnership } });
    shop.putByHand(cache('db'));
    await shop.untilIdle();
    shop.newWrites();
    const web = container('web', '1', { uses: 'db' });
    expect(await writesOf(shop, { a: [cache('other'), db('2'), web] })).toEqual(['PUT web:1']);
    expect(await writesOf(shop, { a: [cache('other')] })).toEqual(['DELETE web']);
    expect(shop.has(cache('db'))).toBe(true);
  },
);

test("another release's resource is no conflict, and that release does not delete it while it is declared", async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('one'), cache('db')], b: [cache('two')] }, { a: {}, b: {} });
  expect(await writesOf(shop, { a: [cache('one'), cache('db')], b: [cache('two'), db('2')] })).toEqual([]);
  expect(await writesOf(shop, { a: [cache('one')], b: [cache('two'), db('2')] })).toEqual([]);
});

test('a creation that has failed is tried again', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('other')] }, { a: {} });
  shop.commit(tree({ a: [cache('other'), db('failing')] }));
  await shop.clock.pass(5000);
  expect([shop.has(db()), shop.verdict('a')]).toEqual([true, expect.stringContaining('DeploymentFailed')]);
  shop.newWrites();
  expect(await writesOf(shop, { a: [cache('other'), db('2')] })).toEqual(['PUT db:2']);
});
