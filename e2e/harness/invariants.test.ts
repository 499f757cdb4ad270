import { expect, test } from '@jest/globals';
import { brokenInvariants } from './invariants.ts';

function release(observedGeneration, ...states) {
  const conditions = states.map((state) => {
    const [type, status, reason, generation = '2'] = state.split(' ');
    return { type, status, reason, message: 'why', observedGeneration: Number(generation) };
  });
  return { metadata: { generation: 2 }, status: { observedGeneration, conditions } };
}

const READY = 'Ready True ReconciliationSucceeded';
const STALLED = ['Stalled True BuildFailed', 'Ready False BuildFailed'];

test.each([
  release(-1),
  release(2, READY),
  release(2, ...STALLED),
  release(1, 'Reconciling True Progressing', 'Ready Unknown Progressing'),
  release(-1, 'Reconciling True ProgressingWithRetry', 'Ready False DeploymentFailed'),
])('a sound status passes: %j', (sound) => {
  expect(brokenInvariants(sound)).toEqual([]);
});

test.each([
  [release(0), 'observedGeneration -1'],
  [release(2, 'Reconciling True Progressing'), 'Ready is present'],
  [release(2, READY, READY), 'present once'],
  [release(2, READY, 'Stalled False BuildFailed'), 'only while True'],
  [release(2, READY, 'Reconciling True Progressing'), 'Ready=True excludes'],
  [release(2, ...STALLED, 'Reconciling True ProgressingWithRetry'), 'exclude each other'],
  [release(2, 'Ready False DeploymentFailed'), 'what is not Ready'],
  [release(2, 'Stalled True BuildFailed', 'Ready False PathNotFound'), 'with its reason and message'],
  [release(2, 'Stalled True RadiusUnavailable', 'Ready False RadiusUnavailable'), 'only a change of input'],
  [release(2, 'Reconciling True Progressing', 'Ready False DeploymentFailed'), 'is a retry'],
  [release(1, ...STALLED), 'generation observed'],
  [release(1, READY), 'generation observed'],
  [release(3, `${READY} 3`), 'before it exists'],
  [release(1, 'Reconciling True Progressing 1', 'Ready Unknown Progressing'), 'of one generation'],
])('%j breaks "%s"', (unsound, invariant) => {
  expect(brokenInvariants(unsound)).toContainEqual(expect.stringContaining(invariant));
});
