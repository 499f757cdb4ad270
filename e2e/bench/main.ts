import { availableParallelism, cpus } from 'node:os';
import { Cluster } from '../harness/cluster.ts';
import { startTemporaryStack } from '../harness/temporary-stack.ts';
import { benchOneChange } from './one-change.ts';
import { formatComparison } from './samples.ts';
import { benchStartUp } from './start-up.ts';

console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model ?? 'an unknown processor'}, Node ${process.version}\n`,
);
console.log(`${formatComparison(await benchStartUp())}\n`);

await using temporary = await startTemporaryStack();
const cluster = new Cluster(temporary.stack);
try {
  console.log(formatComparison(await benchOneChange(cluster)));
} finally {
  cluster.close();
}
