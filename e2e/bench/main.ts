import { availableParallelism, cpus } from 'node:os';
import { Cluster } from '../harness/cluster.ts';
import { startTemporaryStack } from '../harness/temporary-stack.ts';
import { benchManyApplications, benchOneApplication } from './changes.ts';
import { Clock } from './clock.ts';
import { benchCrowdedCluster } from './crowded-cluster.ts';
import { afterRestart, atRest, fleetFromNothing } from './fleet.ts';
import { benchLargeRelease } from './large-release.ts';
import { benchMasking } from './masking.ts';
import { benchPolicy, benchRules } from './policy.ts';
import { benchRemoval } from './removal.ts';
import { benchScaling } from './scaling.ts';
import { benchStartUp } from './start-up.ts';

/** Radius slows as its store grows, so each part has a new one. */
async function onNewStack<T>(bench: (cluster: Cluster) => Promise<T>): Promise<T> {
  await using temporary = await startTemporaryStack();
  const cluster = new Cluster(temporary.stack);
  return await bench(cluster).finally(() => cluster.close());
}

/** Each may be given one word more. */
const PARTS: Record<string, (word?: string) => Promise<void> | void> = {
  'start-up': benchStartUp,
  masking: benchMasking,
  async scaling(only) {
    for await (const line of benchScaling(only)) console.log(line);
  },
  one: () => onNewStack(benchOneApplication),
  policy: () => benchRules().then(() => onNewStack(benchPolicy)),
  many: () => onNewStack(benchManyApplications),
  removal: (others = '1000') => onNewStack((cluster) => benchRemoval(cluster, Number(others))),
  fleet: (size = '1000') =>
    onNewStack(async (cluster) => {
      const clock = new Clock(cluster);
      const fleet = await onNewStack((twin) => fleetFromNothing(cluster, clock, twin, Number(size)));
      await atRest(cluster, fleet);
      await afterRestart(cluster, clock, fleet);
    }),
  crowded: (deployments = '15000') => benchCrowdedCluster(Number(deployments)),
  large: () => onNewStack(benchLargeRelease),
};

const [chosen, word] = process.argv.slice(2);
if (chosen !== undefined && !Object.hasOwn(PARTS, chosen)) {
  console.error(`ARGS must start with one of ${Object.keys(PARTS).join(', ')}, not '${chosen}'`);
  process.exit(2);
}
console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model ?? 'an unknown processor'}, Node ${process.version}`,
);
for (const [name, bench] of Object.entries(PARTS)) {
  if ((chosen ?? name) !== name) continue;
  console.log();
  await bench(word);
}
