import { availableParallelism, cpus } from 'node:os';
import { Cluster } from '../harness/cluster.ts';
import { startTemporaryStack } from '../harness/temporary-stack.ts';
import { benchOneChange } from './one-change.ts';
import { formatComparison } from './samples.ts';
import { benchScaling } from './scaling.ts';
import { benchStartUp } from './start-up.ts';

const [part, only] = process.argv.slice(2);
if (part !== undefined && part !== 'scaling') {
  console.error(`ARGS can be scaling, or scaling and a part of a case's name, but not '${part}'`);
  process.exit(2);
}

console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model ?? 'an unknown processor'}, Node ${process.version}\n`,
);
for await (const line of benchScaling(only)) console.log(line);
if (part === 'scaling') process.exit();
console.log(`\n${formatComparison(await benchStartUp())}\n`);

await using temporary = await startTemporaryStack();
const cluster = new Cluster(temporary.stack);
try {
  console.log(formatComparison(await benchOneChange(cluster)));
} finally {
  cluster.close();
}
