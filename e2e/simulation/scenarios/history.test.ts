import { createHash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { readyOf } from '../model/declared.ts';
import { cache, isCall, Shop, tree } from './shop.ts';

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

const DB = 'Applications.Datastores/redisCaches/db';

test('a version says which version it has followed, why, and what has changed', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db'), cache('old'), cache('same')] }, { a: {} });
  shop.commit(tree({ a: [cache('db', '2'), cache('new'), cache('same')] }));
  await shop.untilIdle();
  shop.edit('a', { env: { UNUSED: '1' } });
  await shop.finish();

  const [third, second, first] = shop.release('a').status.history;
  const source = { kind: 'GitRepository', namespace: 'test', name: 'git' };
  expect(first).toMatchObject({ sources: [{ ...source, revision: shop.world.commits[0].revision }] });
  expect(first.changes).toContain(`${DB} added`);
  expect(second).toMatchObject({
    previous: 1,
    sources: [{ ...source, revision: shop.world.head.revision }],
    causes: ['GitRepository/git'],
    changes: [DB.replace('db', 'old removed'), `${DB} changed`, DB.replace('db', 'new added')],
  });
  expect([third.previous, third.causes, third.changes]).toEqual([2, ['spec.env'], undefined]);
});

test('during a hold the status has the sources that run, and the next version follows the held one', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: {} });
  shop.commit(tree({ a: [cache('db', '2')] }));
  await shop.untilIdle();
  shop.edit('a', { rollbackTo: 1 });
  await shop.untilIdle();
  const { lastAppliedSources, sources } = shop.release('a').status;
  expect([lastAppliedSources[0].revision, sources[0].revision]).toEqual(
    shop.world.commits.map(({ revision }) => revision),
  );

  shop.commit(tree({ a: [cache('db', '3')] }));
  shop.edit('a', { rollbackTo: undefined });
  await shop.finish();
  expect(shop.release('a').status.history[0]).toMatchObject({ version: 3, previous: 1 });
});

test.each([
  ['is retried', {}, tree({ a: [cache('db', 'failing')] }), 'DeploymentFailed'],
  ['is rolled back', spec.a, tree({ a: [cache('db', 'failing')] }), 'DeploymentFailed'],
  ['does not compile', {}, { 'a/main': { resources: [], isBroken: true } }, 'BuildFailed'],
])('a commit that %s is one failed attempt, and no version', async (_case, fields, files, reason) => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: fields });
  shop.commit(files);
  await shop.finish();

  const { history, failedAttempts, lastAttemptedDigest } = shop.release('a').status;
  expect(history).toHaveLength(1);
  expect(lastAttemptedDigest).not.toBe(history[0].digest);
  expect(failedAttempts).toMatchObject([
    {
      reason,
      previous: 1,
      sources: [{ revision: shop.world.head.revision }],
      causes: ['GitRepository/git'],
    },
  ]);
});

test('so is a spec that cannot be rendered', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: {} });
  shop.edit('a', { path: 'none' });
  await shop.untilIdle();
  shop.requestReconcile('a');
  await shop.untilIdle();
  const { failedAttempts, lastAttemptedDigest } = shop.release('a').status;
  expect([failedAttempts, lastAttemptedDigest]).toMatchObject([[{ reason: 'PathNotFound' }], undefined]);
});

test('an outage is no failed attempt', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: {} });
  for (let attempt = 0; attempt < 10; attempt++) shop.world.network.failNext('500', isCall('PUT', 'db'));
  shop.commit(tree({ a: [cache('db', '2')] }));
  await shop.finish();
  const { history, failedAttempts } = shop.release('a').status;
  expect([history.length, failedAttempts]).toEqual([2, undefined]);
});

test('a delete that has failed just before a hold is sent again once the hold ends', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: {} });
  shop.commit(tree({ a: [cache('db'), cache('queue')] }));
  await shop.untilIdle();
  shop.world.network.failNext('500', isCall('DELETE', 'queue'));
  shop.commit(tree({ a: [cache('db')] }));
  await shop.reach('DELETE', 'queue');
  shop.edit('a', { rollbackTo: 1 });
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.has(cache('queue'))]).toEqual(['Ready', true]);
  shop.edit('a', { rollbackTo: undefined });
  await shop.finish();
  expect([shop.verdict('a'), shop.has(cache('queue'))]).toEqual(['Ready', false]);
});
