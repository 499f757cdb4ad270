import { setImmediate } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { Rollouts } from './rollouts.ts';

const WEB = 'Deployment/shop/web';
const deployment = (observedGeneration) => ({
  metadata: { generation: 2 },
  status: { observedGeneration, replicas: 1, updatedReplicas: 1, availableReplicas: 1 },
});
const hasEnded = ({ ended }) => Promise.race([ended.then(() => true), setImmediate(false)]);

test('a rollout ends when its own workload has no gap, and only for those that still wait', async () => {
  const rollouts = new Rollouts((key) => key === WEB);
  const [waiting, abandoned] = [rollouts.expect(WEB), rollouts.expect(WEB)];
  abandoned[Symbol.dispose]();
  rollouts.noteChange(WEB, deployment(1));
  rollouts.noteChange('Deployment/shop/other', deployment(2));
  expect(await hasEnded(waiting)).toBe(false);

  rollouts.noteChange(WEB, deployment(2));
  expect([await hasEnded(waiting), await hasEnded(abandoned)]).toEqual([true, false]);
  expect(rollouts.expect('Deployment/shop/unwatched')).toBeUndefined();
});
