import { expect, test } from '@jest/globals';
import { cache, container, Shop, tree } from './shop.ts';

const MINUTE = 60_000;
const ROLLBACK = { remediation: { rollback: true } };

const readyMessage = (shop) =>
  shop.release('a').status.conditions.find(({ type }) => type === 'Ready').message;

/** This stands for the queue, which runs a release again after a delay. */
async function keepRunning(shop, ms, everyMs = MINUTE / 4) {
  for (let elapsed = 0; elapsed < ms; elapsed += everyMs) {
    await shop.clock.pass(everyMs);
    shop.controller.wake('a');
  }
  await shop.clock.pass(1000);
}

test.each([
  ['longer', '15m'],
  ['shorter', '2m'],
])(
  'pods that are never ready are named at once, and their body is sent once, with a timeout %s than that of Radius',
  async (_, timeout) => {
    await using shop = new Shop();
    await shop.start({ a: [container('web')] }, { a: { timeout } });
    shop.commit(tree({ a: [container('web', 'unready')] }));
    await shop.clock.pass(10_000);
    expect(readyMessage(shop)).toMatch(/Waiting for \S+\/web: .*pod web-2-pod: ContainersNotReady/);

    await keepRunning(shop, 40 * MINUTE, MINUTE);
    expect(shop.verdict('a')).toBe('DeploymentFailed');
    expect(readyMessage(shop)).toContain('pod web-2-pod');
    shop.commit(tree({ a: [container('web', '2')] }));
    await shop.finish();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT web:unready', 'PUT web:2']]);
  },
);

test('a version that turns unhealthy soon after its rollout is rolled back to the last one that held', async () => {
  await using shop = new Shop();
  await shop.start({ a: [container('web')] }, { a: ROLLBACK });
  for (const version of ['2', '3']) {
    shop.commit(tree({ a: [container('web', version)] }));
    await shop.untilIdle();
    expect(shop.verdict('a')).toBe('Ready');
    await shop.clock.pass(MINUTE);
    shop.world.deployments.crash(shop.workload('web'));
    await shop.untilIdle();

    expect(readyMessage(shop)).toContain('rolled back to version 1 (r1)');
    expect(shop.world.deployments.get(shop.workload('web'))).toMatchObject({ image: 'web:1', pods: 'ready' });
  }
  await shop.finish();
});

test('a version that has held for longer than the timeout is not rolled back', async () => {
  await using shop = new Shop();
  await shop.start({ a: [container('web')] }, { a: ROLLBACK });
  shop.commit(tree({ a: [container('web', '2')] }));
  await shop.untilIdle();
  await shop.clock.pass(16 * MINUTE);
  shop.world.deployments.crash(shop.workload('web'));
  await keepRunning(shop, MINUTE);

  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['HealthCheckFailed', ['PUT web:2']]);
  await shop.finish();
});

test('healthyFor holds Ready, the prune and the history, and starts again with each write', async () => {
  await using shop = new Shop();
  await shop.start({ a: [container('web'), cache('old')] }, { a: {} });
  shop.edit('a', { healthyFor: '2m' });
  shop.commit(tree({ a: [container('web', '2')] }));
  await keepRunning(shop, 1.5 * MINUTE);
  shop.commit(tree({ a: [container('web', '3')] }));
  await keepRunning(shop, 1.5 * MINUTE);
  expect(readyMessage(shop)).toBe('Waiting for the workloads to stay healthy for 2m');
  expect(shop.newWrites()).toEqual(['PUT web:2', 'PUT web:3']);
  expect(shop.release('a').status.history).toHaveLength(1);

  await keepRunning(shop, MINUTE);
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['DELETE old']]);
  expect(shop.release('a').status.history.map(({ revision }) => revision)).toEqual(['r3', 'r1']);
  await shop.finish();
});

test('the fix of a first deployment that has failed goes out, although someone has edited its Deployment', async () => {
  await using shop = new Shop();
  await shop.start({ a: [cache('db')] }, { a: {} });
  shop.commit(tree({ a: [cache('db'), container('web', 'crashing')] }));
  await shop.untilIdle();
  shop.world.deployments.edit(shop.workload('web'), { image: 'other:9' });
  shop.commit(tree({ a: [cache('db'), container('web', '2')] }));
  await shop.finish();
  expect([shop.verdict('a'), shop.world.deployments.get(shop.workload('web')).image]).toEqual([
    'Ready',
    'web:2',
  ]);
});
