import { expect, test } from '@jest/globals';
import { playChaos } from '../../chaos/play.ts';
import { useStack } from '../../harness/suite.ts';

const { inScenario } = useStack();

test(
  'after a short run of commits under faults, Radius equals Git, and nothing declared was deleted',
  inScenario(async (s) => {
    expect(await playChaos(s, { seed: 'short', commits: 8, faultEvery: 1 })).toEqual([]);
  }),
);
