import { expect, test } from '@jest/globals';
import { application, cache, container, environment, isCall, Shop, tree, vault } from './shop.ts';

const MINUTE = 60_000;

test.each([
  ['a 500 from Radius', (shop) => shop.world.network.failNext('500', isCall('PUT', 'db'))],
  ['a 500 on a read', (shop) => shop.world.network.failNext('500', isCall('GET', 'db'))],
  [
    'a 503 on an access review',
    (shop) => shop.world.network.failNext('503', ({ body }) => body?.includes('administer')),
  ],
  [
    'a shutdown during a write',
    async (shop) => {
      await shop.reach('PUT', 'db');
      await shop.clock.pass(1000);
      shop.restart('shutdown');
    },
  ],
])('%s does not roll a good commit back', async (_name, strike) => {
  await using shop = new Shop();
  shop.world.api.store('serviceaccounts', { metadata: { namespace: 'test', name: 'deployer' } });
  await shop.start(
    { a: [environment('env'), cache('db')] },
    { a: { serviceAccountName: 'deployer', remediation: { rollback: true } } },
  );
  shop.commit(tree({ a: [environment('env'), cache('db', 'slow')] }));
  await strike(shop);

  await shop.settle();
  expect(shop.verdict('a')).toBe('Ready');
  expect(shop.newWrites()).not.toContain('PUT db:1');
  expect(shop.transcript.toString()).toMatch(/: 50[03]$|shutdown of/m);
  shop.check();
});

test('one failed read, whichever it is, lets nothing through without approval', async () => {
  for (let calls = 0, hasStruck = true; hasStruck; calls++) {
    await using shop = new Shop();
    shop.world.api.store('serviceaccounts', { metadata: { namespace: 'test', name: 'deployer' } });
    shop.putByHand(environment('env'));
    shop.commit(tree({ a: [application('app'), container('web')] }));
    let left = calls;
    shop.world.network.failNext('503', () => left-- === 0);
    shop.create('a', { serviceAccountName: 'deployer', approvePlan: 'manual' });
    await shop.untilIdle();
    hasStruck = left < 0;

    await shop.settle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['ApprovalRequired', []]);
    shop.approve('a');
    await shop.finish();
    expect(shop.verdict('a')).toBe('Ready');
  }
});

test('a recipe that fails runs once in each attempt', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: { remediation: { retries: 1 } } });
  shop.commit(tree({ a: [cache('db', 'failing', { hasSecret: true })] }));

  await shop.finish();
  expect(shop.verdict('a')).toBe('RetriesExceeded');
  expect(shop.newWrites()).toEqual(['PUT db:failing', 'PUT db:failing']);
});

test('the commit that mends a crashing container uses up no retry, although Radius fails its first write', async () => {
  await using shop = new Shop();
  await shop.start({ a: [container('web')] }, { a: { remediation: {} } });
  shop.commit(tree({ a: [container('web', 'crashing')] }));
  await shop.untilIdle();
  shop.newWrites();
  shop.commit(tree({ a: [container('web', '2')] }));

  await shop.finish();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT web:2', 'PUT web:2']]);
});

test('a commit goes ahead for the resources that no operation in flight blocks', async () => {
  await using shop = new Shop();
  await shop.start({ a: [container('web'), container('api')] }, { a: {} });
  shop.commit(tree({ a: [container('web', 'unready'), container('api')] }));
  await shop.clock.pass(25_000);
  shop.commit(tree({ a: [container('web', 'unready'), container('api', '2')] }));
  await shop.clock.pass(5000);

  expect(shop.newWrites()).toEqual(['PUT web:unready', 'PUT api:2']);
  shop.check();
});

test('the fix for pods that never become ready follows as soon as Radius gives up, and the broken body is not sent again', async () => {
  await using shop = new Shop();
  await shop.start({ a: [container('web')] }, { a: {} });
  shop.commit(tree({ a: [container('web', 'unready')] }));
  await shop.clock.pass(25_000);
  shop.commit(tree({ a: [container('web', '2')] }));
  // This stands for the back-off of a release that waits.
  for (let elapsed = 0; elapsed < 10 * MINUTE; elapsed += MINUTE / 4) {
    await shop.clock.pass(MINUTE / 4);
    shop.controller.wake('a');
  }

  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT web:unready', 'PUT web:2']]);
  await shop.finish();
});

test('a secure value that names a namespace shows nowhere, not even when a workload in it drifts', async () => {
  await using shop = new Shop();
  const resources = [environment('env', '1', { hasSecret: true }), application('app'), container('web')];
  await shop.start({ a: resources }, { a: { driftDetection: { mode: 'warn' } } });
  shop.world.deployments.edit(`${shop.world.passwords[0]}-app/web`, { replicas: 5 });
  await shop.untilIdle();
  shop.requestReconcile('a');
  await shop.untilIdle();

  const drifted = shop.release('a').status.conditions.find(({ type }) => type === 'Drifted');
  expect(drifted.message).toContain('web was changed');
  expect(drifted.message).not.toContain(shop.world.passwords[0]);
  await shop.finish();
});

test('a status write that arrives late does not undo a later one', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: {} });
  shop.world.network.failNext('arrives late', ({ body }) => body?.includes('Applied revision: r2'));
  shop.commit(tree({ a: [cache('db', '2')] }));
  await shop.clock.pass(300);
  shop.commit(tree({ a: [cache('db', '2'), cache('queue')] }));

  await shop.untilIdle();
  expect(shop.release('a').status.lastAppliedRevision).toBe('r3');
  expect(shop.transcript.toString()).toContain('arrives late');
  await shop.finish();
});

test('a workload that a broken file cannot repair uses up no retry, so the build failure stays in view', async () => {
  await using shop = new Shop();
  await shop.start({ a: [container('web')] }, { a: { remediation: { rollback: true } } });
  shop.commit({ 'a/main': { resources: [container('web')], isBroken: true } });
  await shop.untilIdle();
  shop.deleteByHand(container('web'));

  await shop.finish();
  expect(shop.verdict('a')).toBe('BuildFailed');
});

test('a create that arrives after its answer was given up on is deleted, if the resource has left meanwhile', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('queue')] }, { a: {} });
  shop.world.network.failNext('arrives late', isCall('PUT', 'db'));
  shop.commit(tree({ a: [cache('queue'), cache('db')] }));
  await shop.reach('PUT', 'db');
  shop.commit(tree({ a: [cache('queue')] }));
  await shop.finish();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT db:1', 'DELETE db']]);
});

test('so is a resource that such a write takes over from another release', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: {}, b: {} });
  shop.world.network.failNext('arrives late', isCall('PUT', 'db'));
  shop.commit(tree({ b: [cache('db')] }));
  await shop.reach('PUT', 'db');
  shop.edit('a', { approvePlan: 'manual' });
  shop.commit(tree({}));

  await shop.finish();
  expect([shop.verdict('b'), shop.newWrites()]).toEqual(['Ready', ['PUT db:1', 'DELETE db']]);
});

test('and one that its owner has wanted back for a moment, while the write was on its way', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: {}, b: {} });
  shop.world.network.failNext('arrives late', isCall('PUT', 'db'));
  shop.commit(tree({ b: [cache('db')] }));
  await shop.reach('PUT', 'db');
  shop.commit(tree({ a: [cache('db')], b: [cache('db')] }));
  await shop.clock.pass(1000);
  shop.edit('a', { approvePlan: 'manual' });
  shop.commit(tree({}));

  await shop.finish();
  expect([shop.verdict('b'), shop.newWrites()]).toEqual(['Ready', ['PUT db:1', 'DELETE db']]);
});

test('a create that arrives late is not overtaken by its own retry and a delete', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('queue')] }, { a: {} });
  shop.world.network.failNext('arrives late', isCall('PUT', 'keys'));
  shop.commit(tree({ a: [cache('queue'), vault('keys')] }));
  await shop.until(() => shop.verdict('a') === 'RadiusUnavailable');
  shop.requestReconcile('a');
  await shop.until(() => shop.verdict('a') === 'Ready');
  shop.commit(tree({ a: [cache('queue')] }));

  await shop.finish();
  expect(shop.has(vault('keys'))).toBe(false);
});

test('a deleted workload that has moved to a broken file uses up no retry', async () => {
  await using shop = new Shop();
  await shop.start({ a: [container('web'), cache('db')] }, { a: { remediation: { rollback: true } } });
  shop.commit({
    ...tree({ a: [cache('db')] }),
    'a/other': { resources: [container('web')], isBroken: true },
  });
  await shop.untilIdle();
  shop.deleteByHand(container('web'));

  await shop.finish();
  expect(shop.verdict('a')).toBe('BuildFailed');
});

test('a failed read of a new container does not make a release Ready without it', async () => {
  await using shop = new Shop();
  await shop.start({ a: [vault('keys')] }, { a: {} });
  shop.edit('a', { approvePlan: 'manual' });
  await shop.untilIdle();
  shop.world.network.failNext('500', ({ path }) => path.endsWith('/deployments/web'));
  shop.commit(tree({ a: [vault('keys'), container('web')] }));
  await shop.finish();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['ApprovalRequired', []]);
  expect(shop.release('a').status.pendingPlan.summary).toContain('create Applications.Core/containers/web');
});
