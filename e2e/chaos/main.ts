// `make chaos` and `make soak`, each on a stack of its own. See docs/testing.md.
import { Cluster } from '../harness/cluster.ts';
import { Scenario } from '../harness/scenario.ts';
import { startTemporaryStack } from '../harness/temporary-stack.ts';
import { playChaos } from './play.ts';
import { soak } from './soak.ts';

const { SEED: seed = '1', COMMITS = '200', MINUTES = '20' } = process.env;
const onFault = (commit: number, fault: string): void => console.log(`commit ${commit}: ${fault}`);

await using temporary = await startTemporaryStack();
using held = new DisposableStack();
const cluster = held.adopt(new Cluster(temporary.stack), (open) => open.close());
const s = await Scenario.create(cluster);
const found = await (process.argv[2] === 'soak'
  ? soak(s, Number(MINUTES))
  : playChaos(s, { seed, commits: Number(COMMITS), faultEvery: 3, onFault }));
const problems = [...found, ...cluster.violations];
console.log(problems.length === 0 ? 'Every check held.' : problems.join('\n'));
if (problems.length > 0) process.exitCode = 1;
