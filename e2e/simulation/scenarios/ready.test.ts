import { expect, test } from '@jest/globals';
import { idOf } from '../stand-ins/repository.ts';
import { cache, container, isCall, manyVaults, Shop, tree, vault } from './shop.ts';

test('pods that begin to crash during another write hold the prune and the history, and bring a rollback', async () => {
  await using shop = new Shop();
  await shop.start(
    { a: [cache('db'), container('web'), cache('old')] },
    { a: { remediation: { rollback: true } } },
  );
  shop.commit(tree({ a: [cache('db', 'slow'), container('web')] }));
  await shop.reach('PUT', 'db');
  await shop.clock.pass(1000);
  shop.world.deployments.crash(shop.workload('web'));
  await shop.untilIdle();

  shop.check();
  expect(shop.newWrites()).toEqual(['PUT db:slow', 'PUT db:1']);
  expect(shop.verdict('a')).toBe('RetriesExceeded');
  expect(shop.release('a').status.history).toHaveLength(1);
});

test('a secret is sent again after Radius has refused the write that carried it', async () => {
  await using shop = new Shop();
  const db = cache('db', '1', { hasSecret: true });
  await shop.start({ a: [db] }, { a: {} });
  shop.rotateSecret();
  await shop.reach('PUT', 'db');
  shop.world.radius.touch(idOf(db));

  await shop.finish();
  expect(shop.world.radius.get(idOf(db)).properties.secrets).toEqual({ password: shop.world.passwords[1] });
});

test.each(['enabled', 'disabled'])(
  'a failed read of a new workload does not hide its crash, with drift detection %s',
  async (mode) => {
    await using shop = new Shop();
    await shop.start({ a: [] }, { a: { driftDetection: { mode } } });
    shop.commit(tree({ a: [container('web', 'fragile')] }));
    await shop.reach('PUT', 'web');
    shop.world.network.failNext('503', isCall('GET', 'deployments/web'));

    await shop.finish();
    expect(shop.verdict('a')).toBe('HealthCheckFailed');
    expect(shop.transcript.toString()).toContain('GET deployments/web: 503');
  },
);

test.each([
  ['rollout undo', { image: 'web:1' }],
  ['set image', { image: 'other:9' }],
  ['scale', { replicas: 5 }],
])('kubectl %s during a rollout is repaired', async (_command, change) => {
  await using shop = new Shop();
  await shop.start({ a: [container('web', '1', { replicas: 2 })] }, { a: {} });
  shop.commit(tree({ a: [container('web', 'slow', { replicas: 2 })] }));
  await shop.reach('PUT', 'web');
  await shop.clock.pass(1000);
  shop.world.deployments.edit(shop.workload('web'), change);

  await shop.finish();
  expect(shop.verdict('a')).toBe('Ready');
  expect(shop.world.deployments.get(shop.workload('web'))).toMatchObject({ image: 'web:slow', replicas: 2 });
});

test.each(['enabled', 'warn', 'disabled'])(
  'what an interrupted prune has deleted comes back with a revert, with drift detection %s',
  async (mode) => {
    await using shop = new Shop();
    const before = { a: [cache('db'), cache('queue'), vault('keys')] };
    await shop.start(before, { a: { driftDetection: { mode } } });
    shop.commit(tree({ a: [vault('keys')] }));
    await shop.reach('DELETE', 'db');
    shop.restart('crash');
    shop.commit(tree(before));

    await shop.finish();
    expect(shop.newWrites()).toContain('DELETE db');
    expect(before.a.filter((each) => !shop.has(each))).toEqual([]);
  },
);

test('a large release is not Ready at a new commit while one of its other resources is missing', async () => {
  await using shop = new Shop();
  await shop.start({ a: [...manyVaults(), cache('db')] }, { a: {} });
  shop.deleteByHand(vault('v7'));
  shop.commit(tree({ a: [...manyVaults(), cache('db', '2')] }));
  await shop.until(() => shop.release('a').status.lastAppliedRevision === 'r2');

  expect(shop.has(vault('v7'))).toBe(true);
  await shop.finish();
});

test('a large release never publishes an output that someone has tampered with', async () => {
  await using shop = new Shop();
  const files = (version) => ({
    'a/main': { resources: [...manyVaults(), cache('db'), vault('keys', version)], output: 'db' },
  });
  await shop.start({}, {});
  const published = new Set();
  shop.world.listen(({ plural, after }) => plural === 'configmaps' && published.add(after.data.size));
  shop.commit(files('1'));
  shop.create('a', { writeOutputsTo: { configMapName: 'outputs' } });
  await shop.untilIdle();
  shop.putByHand(cache('db', 'tampered'));
  await shop.untilIdle();
  shop.commit(files('2'));
  await shop.untilIdle();

  expect([...published]).toEqual(['1']);
  await shop.finish();
});

test('a resource that a sibling has had for a moment is taken back, even if drift is only reported', async () => {
  await using shop = new Shop();
  await shop.start({ b: [cache('db')] }, { a: {}, b: { driftDetection: { mode: 'warn' } } });
  shop.commit(tree({ a: [cache('db', '2')] }));
  await shop.reach('PUT', 'db');
  shop.commit(tree({ b: [cache('db')] }));

  await shop.finish();
  expect(shop.newWrites()).toEqual(['PUT db:2', 'PUT db:1']);
});

test('a release that has deployed nothing yet is not called healthy', async () => {
  await using shop = new Shop();
  await shop.start({ a: [container('web')] }, {});
  shop.create('a', { approvePlan: 'manual' });
  await shop.untilIdle();

  expect(shop.verdict('a')).toBe('ApprovalRequired');
  expect(shop.release('a').status.conditions.map(({ type }) => type)).not.toContain('Healthy');
});

test('the keys of a secret store that someone changes right after its write are put right', async () => {
  await using shop = new Shop();
  await shop.start({ a: [vault('keys')] }, { a: {} });
  shop.commit(tree({ a: [vault('keys', '2')] }));
  await shop.until(() => shop.transcript.writes.at(-1).text === 'PUT keys:2');
  shop.putByHand(vault('keys', 'tampered'));
  await shop.finish();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT keys:2', 'PUT keys:2']]);
});
