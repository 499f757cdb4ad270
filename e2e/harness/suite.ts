import { delimiter } from 'node:path';
import { afterAll, expect } from '@jest/globals';
import { openStack } from '../stack/stack.ts';
import { Cluster } from './cluster.ts';
import { Scenario } from './scenario.ts';

export interface Suite {
  cluster: Cluster;
  /** Makes a test body that gets a scenario of its own. */
  inScenario: (body: (scenario: Scenario) => Promise<void>) => () => Promise<void>;
}

/** Attaches a test file to its worker's stack. The file fails if any status that it saw broke an invariant. */
export function useStack(): Suite {
  const dirs = process.env.E2E_STACK?.split(delimiter) ?? [];
  const cluster = new Cluster(openStack(dirs[Number(process.env.JEST_WORKER_ID) - 1] ?? ''));
  afterAll(() => {
    cluster.close();
    expect(cluster.violations).toEqual([]);
  });
  return {
    cluster,
    inScenario: (body) => async () => {
      const scenario = await Scenario.create(cluster);
      try {
        await body(scenario);
      } finally {
        await scenario.abandon();
        await scenario.forget();
      }
    },
  };
}
