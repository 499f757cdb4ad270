// `make e2e-node`: runs jest, with this program's arguments, against a stack with a real node. See docs/testing.md.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { reportSkipped } from './harness/skipped.ts';
import { inTemporaryFolder, TEST_CHART_VALUES } from './harness/temporary-stack.ts';
import { lackForRealNode } from './stack/node/machine.ts';
import { startNodeStack } from './stack/node/start.ts';
import type { Stack } from './stack/stack.ts';
import { repository } from './stack/toolchain.ts';

const lack = lackForRealNode();
if (lack) {
  reportSkipped(`${lack}, so NOTHING was tested on real pods.`);
  process.exit(0);
}

const start = (dir: string): Promise<Stack> =>
  startNodeStack({ dir, values: TEST_CHART_VALUES, log: console.log });
const borrowed = process.env.E2E_STACK;
await using temporary = borrowed ? undefined : await inTemporaryFolder(start);
const { dir } = temporary?.stack ?? (await start(resolve(borrowed ?? '')));

const jest = spawn(join(dir, 'enter'), ['jest', '--maxWorkers=1', ...process.argv.slice(2)], {
  cwd: repository,
  env: { ...process.env, E2E_STACK: dir, NODE_OPTIONS: '--experimental-vm-modules' },
  stdio: 'inherit',
});
const [code] = (await once(jest, 'exit')) as [number | null];
process.exitCode = code ?? 1;
