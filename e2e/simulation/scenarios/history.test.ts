import { createHash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { readyOf } from '../model/declared.ts';
import { cache, Shop, tree } from './shop.ts';

const spec = { a: { remediation: { rollback: true } } };
const incompressible = createHash('shake256', { outputLength: 1_200_000 }).digest('base64');
const large = { 'a/main': { resources: [cache('db', '2')], padding: incompressible } };

async function failAfter(shop) {
  await shop.untilIdle();
  shop.newWrites();
  shop.commit(tree({ a: [cache('db', 'failing')] }));
  await shop.untilIdle();
}

test('an automatic rollback goes to the running version, however large that is', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, spec);
  shop.commit(large);

  await failAfter(shop);
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['RetriesExceeded', ['PUT db:failing', 'PUT db:2']]);
  await shop.finish();
});

test('a rollback stalls if a part of the running version is lost, and does not go past it', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, spec);
  shop.commit(large);
  await shop.untilIdle();
  const part = shop.world.api.list('secrets').find(({ metadata }) => metadata.name.endsWith('.part2'));
  shop.world.api.delete('secrets', part.metadata);

  await failAfter(shop);
  expect(shop.newWrites()).toEqual(['PUT db:failing']);
  expect(readyOf(shop.release('a')).message).toContain('could not roll back to version 2');
});

test('a rollback does not go past a version that ran and could not be stored', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, spec);
  for (let attempt = 0; attempt < 20; attempt++)
    shop.world.network.failNext('500', ({ method, path }) => method === 'PATCH' && path.includes('history'));
  shop.commit(tree({ a: [cache('db', '2')] }));

  await failAfter(shop);
  expect(shop.newWrites()).toEqual(['PUT db:failing']);
  expect(readyOf(shop.release('a')).message).toContain('the history has no version 2');
});

test('after rollbackTo, a failing commit goes back to the version that was held, and not to the one that was fled', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, spec);
  shop.commit(tree({ a: [cache('db', '2')] }));
  await shop.untilIdle();
  shop.edit('a', { rollbackTo: 1 });
  await failAfter(shop);
  shop.edit('a', { rollbackTo: undefined });

  await shop.finish();
  expect(shop.newWrites()).toEqual(['PUT db:failing', 'PUT db:1']);
});
