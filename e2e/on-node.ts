// `make e2e-node`: runs jest, with this program's arguments, against a stack with a real node. See docs/testing.md.
import { runJestOnNode } from './harness/jest-on-node.ts';
import { TEST_CHART_VALUES } from './harness/temporary-stack.ts';
import { startNodeStack } from './stack/node/start.ts';

process.exitCode = await runJestOnNode('real pods', (dir) =>
  startNodeStack({ dir, values: TEST_CHART_VALUES, log: console.log }),
);
