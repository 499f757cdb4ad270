import { availableParallelism, cpus } from 'node:os';
import { Cluster } from '../harness/cluster.ts';
import { startTemporaryStack } from '../harness/temporary-stack.ts';
import { benchChanges } from './changes.ts';
import { benchFleet } from './fleet.ts';
import { benchLargeRelease } from './large-release.ts';
import { benchScaling } from './scaling.ts';
import { benchStartUp } from './start-up.ts';

/** Radius slows as its store grows, so each part has a new one. */
async function onNewStack(bench: (cluster: Cluster) => Promise<void>): Promise<void> {
  await using temporary = await startTemporaryStack();
  const cluster = new Cluster(temporary.stack);
  await bench(cluster).finally(() => cluster.close());
}

/** Each may be given one word more. */
const PARTS: Record<string, (word?: string) => Promise<void>> = {
  'start-up': benchStartUp,
  async scaling(only) {
    for await (const line of benchScaling(only)) console.log(line);
  },
  changes: (most = '200') =>
    onNewStack((cluster) =>
      benchChanges(
        cluster,
        [1, 20, 200].filter((size) => size <= Number(most)),
      ),
    ),
  fleet: (size = '1000') => onNewStack((cluster) => benchFleet(cluster, Number(size))),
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
