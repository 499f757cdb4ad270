import { RADIUS_POLICY } from '../../api/names.ts';
import type { PolicySpec } from '../../api/policy.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { cpuMs } from '../../pkg/base/time-slice.ts';
import { resourceId } from '../../pkg/radius/ids.ts';
import { Policies } from '../../release/policy/policies.ts';
import type { Cluster } from '../harness/cluster.ts';
import { deployRepository } from './changes.ts';
import { Clock, readiness } from './clock.ts';
import { median, printTimes, printVerdict } from './samples.ts';

const RULES = 20;
const WARM_UP_RUNS = 3;
/** Single changes vary by far more than the target allows, so this takes many. */
const RUNS = 101;
const TYPE = 'Applications.Core/containers';

function policyOf(rules: number): PolicySpec {
  const ruleOf = (index: number): string =>
    `[resource.properties.container].all(each, each.image.matches(':[^/]+$') && !each.image.endsWith(':bad${index}'))`;
  return {
    validations: Array.from({ length: rules }, (_each, index) => ({
      match: [`${TYPE}/*`],
      expression: ruleOf(index),
    })),
  };
}

/** One changed image in each of two equal repositories, of which a policy selects one. They take turns to go first. */
export async function benchPolicy(cluster: Cluster): Promise<void> {
  const clock = new Clock(cluster);
  const [free, ruled] = [
    await deployRepository(cluster, clock, 1),
    await deployRepository(cluster, clock, 1),
  ];
  const policy = {
    metadata: { name: 'bench' },
    spec: { ...policyOf(RULES), groups: [ruled.applications.s.name] },
  };
  await cluster.kube.create(RADIUS_POLICY, policy, cluster.signal);
  for (let run = -WARM_UP_RUNS; run < RUNS; run++) {
    for (const { applications, source, changes } of run % 2 === 0 ? [free, ruled] : [ruled, free]) {
      const taken = await clock.commit(
        source,
        applications.parameters(applications.middle, `run${run}`),
        readiness('all'),
      );
      if (run >= 0) changes.push(taken);
    }
  }
  console.log('One parameter changed');
  printTimes('without a policy', free.changes);
  printTimes(`with ${RULES} rules`, ruled.changes);
  printVerdict('times that without', median(ruled.changes) / median(free.changes), { most: 1.05 });
}

/** The validations alone, in CPU time. */
export async function benchRules(): Promise<void> {
  console.log('Judging resources by rules, in CPU time');
  const costs: number[] = [];
  for (const [rules, resources] of [
    [10, 1000],
    [100, 1000],
    [10, 10_000],
  ] as const) {
    const samples: number[] = [];
    for (let run = -1; run < 5; run++) samples.push(await judge(rules, resources));
    printTimes(`${rules} rules, ${resources} resources`, samples.slice(1));
    costs.push(median(samples.slice(1)));
  }
  const [base = NaN, moreRules = NaN, moreResources = NaN] = costs;
  // As in the other cases of scaling, a larger heap may add a little to linear work.
  printVerdict('times, for ten times the rules', moreRules / base, { most: 13 });
  printVerdict('times, for ten times the resources', moreResources / base, { most: 13 });
}

async function judge(rules: number, resources: number): Promise<number> {
  const release = { metadata: { namespace: 'bench', name: 'bench' }, spec: {} } as RadiusRelease;
  const { validator } = new Policies(release, [{ metadata: { name: 'bench' }, spec: policyOf(rules) }]);
  const started = cpuMs();
  for (let index = 0; index < resources; index++) {
    await validator.judge({
      id: resourceId({ group: 'bench', type: TYPE, name: `web${index}` }),
      at: 'app.bicep:1:1',
      resource: { properties: { container: { image: `example.test/web:${index}` } } },
      oldResource: () => Promise.resolve(null),
      isDelegated: false,
      isDue: true,
    });
  }
  return cpuMs() - started;
}
