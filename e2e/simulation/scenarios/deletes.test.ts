import { expect, test } from '@jest/globals';
import { idOf } from '../stand-ins/repository.ts';
import { application, cache, container, environment, Shop, tree } from './shop.ts';

const before = { a: [cache('db'), container('web')] };

test.each([
  ['a revert', (shop) => shop.commit(tree(before))],
  ['prune: false', (shop) => shop.edit('a', { prune: false })],
  ['retain', (shop) => shop.edit('a', { retain: ['*/*/db'] })],
  [
    'deleting the release with Orphan',
    (shop) => {
      shop.edit('a', { deletionPolicy: 'Orphan' });
      shop.delete('a');
    },
  ],
])('%s during a slow rollout saves what the commit had dropped', async (_name, save) => {
  await using shop = new Shop();
  await shop.start(before, { a: {} });
  shop.commit(tree({ a: [container('web', 'slow')] }));
  await shop.reach('PUT', 'web');
  await shop.clock.pass(1000);
  save(shop);

  await shop.finish();
  expect(shop.newWrites()).not.toContain('DELETE db');
  expect(shop.has(cache('db'))).toBe(true);
});

test('a broken provider does not hold the prune of a release that has nothing to do with it', async () => {
  await using shop = new Shop();
  await shop.start(before, { a: {} });
  shop.world.radius.isForeignProviderBroken = true;
  shop.commit(tree({ a: [container('web')] }));

  await shop.settle();
  expect(shop.verdict('a')).toBe('Ready');
  expect(shop.newWrites()).toEqual(['DELETE db']);
  shop.check();
});

test('a release that moves to another namespace with its source hands its resources over', async () => {
  await using shop = new Shop();
  await shop.start(before, { a: {} });
  shop.create('moved', { path: 'a' }, 'elsewhere');
  shop.delete('a');
  await shop.clock.pass(5000);
  shop.publishArtifact('elsewhere');

  await shop.finish();
  expect(shop.newWrites().filter((write) => write.startsWith('DELETE'))).toEqual([]);
  expect([shop.world.release('a'), shop.verdict('moved')]).toEqual([undefined, 'Ready']);
});

test('an heir can replace what a deleted release has left to it, by removing it and adding it again', async () => {
  await using shop = new Shop();
  const platform = [environment('env'), environment('other')];
  const heirs = application('app', '1', { environment: 'other' });
  await shop.start({ a: [application('app'), container('web')], c: platform }, { c: {}, a: {} });
  shop.commit(tree({ a: [application('app'), container('web')], b: [heirs, container('web')], c: platform }));
  shop.create('b');
  await shop.untilIdle();
  expect(shop.verdict('b')).toBe('OwnershipConflict');

  shop.delete('a');
  await shop.untilIdle();
  shop.requestReconcile('b');
  await shop.untilIdle();
  expect(shop.verdict('b')).toBe('ReplacementRequired');

  shop.commit(tree({ c: platform }));
  await shop.untilIdle();
  shop.commit(tree({ b: [heirs, container('web')], c: platform }));
  await shop.settle();
  expect(shop.verdict('b')).toBe('Ready');
  expect(shop.world.radius.get(idOf(heirs)).properties.environment).toBe(idOf(environment('other')));
  shop.check();
});

test.each(['Applications.Datastores/redisCaches', 'Applications.Datastores/*', 'applications.datastores'])(
  'the retain pattern %s keeps every resource of the type',
  async (pattern) => {
    await using shop = new Shop();
    await shop.start(before, { a: { retain: [pattern] } });
    shop.commit(tree({ a: [container('web')] }));

    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', []]);
  },
);

test('a retained resource gets another recipe only once it is no longer retained', async () => {
  await using shop = new Shop();
  await shop.start(before, { a: { retain: ['Applications.Datastores/*'] } });
  shop.commit(tree({ a: [cache('db', '1', { recipe: 'large' }), container('web')] }));
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['ReplacementRequired', []]);

  shop.edit('a', { retain: [] });
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', [expect.stringMatching(/^PUT .*db/)]]);
});

test('a retain pattern that misspells a type gets a warning before anything is removed', async () => {
  await using shop = new Shop();
  await shop.start(before, { a: { retain: ['Applications.Datastore/redisCaches/*'] } });

  expect(shop.release('a').status.warnings).toEqual([
    expect.stringContaining('did you mean Applications.Datastores/redisCaches?'),
  ]);
});

test.each([
  ['a/data.biceparam', 'PathNotFound', []],
  ['a/data.bicepparam.txt', 'PathNotFound', []],
  ['a/data.bicepparam.disabled', 'Ready', ['DELETE db']],
])('a parameter file that is renamed to %s leaves the release at %s', async (name, verdict, writes) => {
  await using shop = new Shop();
  const web = tree({ a: [container('web')] });
  await shop.start({ a: [container('web')] }, { a: {} });
  shop.commit({ ...web, 'a/data': { resources: [cache('db')] } });
  await shop.untilIdle();
  shop.newWrites();
  shop.commit({ ...web, 'a/data': { resources: [cache('db')], parameterFile: name } });

  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual([verdict, writes]);
});

test('a release that has moved keeps what a file of it declares that does not render yet', async () => {
  await using shop = new Shop();
  await shop.start(before, { a: {} });
  const moved = tree({ ...before, b: [container('web')] });
  shop.commit({ ...moved, 'b/db': { resources: [cache('db')], isBroken: true } });
  shop.create('moved', { path: 'b' }, 'elsewhere');
  shop.publishArtifact('elsewhere');
  await shop.untilIdle();
  shop.delete('a');

  await shop.finish();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['PruneHeld', ['PUT web:1']]);
});

test('a resource that gains a reference while an earlier one is being deleted is held', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db'), container('web', '1', { uses: 'db' })] }, { a: {} });
  shop.commit(tree({ a: [] }));
  await shop.reach('DELETE', 'web');
  shop.putByHand(container('user', '1', { uses: 'db' }));

  await shop.finish();
  expect([shop.verdict('a'), shop.has(cache('db'))]).toEqual(['PruneHeld', true]);
});

test('a container whose first deployment failed stops running when it is removed', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: {} });
  shop.commit(tree({ a: [cache('db'), container('web', 'crashing')] }));
  await shop.untilIdle();
  expect(shop.world.deployments.get(shop.workload('web')).pods).toBe('crashing');
  shop.commit(tree({ a: [cache('db')] }));

  await shop.finish();
  expect([shop.verdict('a'), shop.world.deployments.values()]).toEqual(['Ready', []]);
});

test('a resource that gets another name at an upgrade waits for an approval, and a later rename does not', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: {} });
  shop.world.bicepVersion = '2';
  shop.restart('shutdown');
  shop.commit(tree({ a: [cache('other')] }));
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['ApprovalRequired', []]);
  expect(JSON.stringify(shop.release('a').status.conditions)).toMatch(
    /Caches\/db would be replaced by .*Caches\/other/,
  );

  shop.approve('a');
  await shop.untilIdle();
  shop.commit(tree({ a: [cache('third')] }));
  await shop.finish();
  expect(shop.newWrites()).toEqual(['PUT other:1', 'DELETE db', 'PUT third:1', 'DELETE other']);
});

test('a prune that waits for a sound sibling to render is in progress, and not held', async () => {
  await using shop = new Shop();
  await shop.start({ ...before, b: [container('blog')] }, { a: {}, b: {} });
  shop.commit(tree({ a: [container('web')], b: [container('blog')] }));
  await shop.finish();
  shop.commit(tree({ a: [], b: [container('blog'), container('news')] }));
  await shop.until(() => shop.verdict('a') !== 'Ready');
  shop.edit('b', { retain: ['*/*/news'] });

  await shop.finish();
  expect(shop.newWrites()).toEqual(expect.arrayContaining(['DELETE db', 'DELETE web']));
  expect(shop.transcript.toString()).toContain('nothing is deleted until the release');
  expect(shop.transcript.toString()).not.toContain('PruneHeld');
});
