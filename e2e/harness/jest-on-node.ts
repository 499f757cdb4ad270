import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { lackForRealNode } from '../stack/node/machine.ts';
import type { Stack } from '../stack/stack.ts';
import { repository } from '../stack/toolchain.ts';
import { reportSkipped } from './skipped.ts';
import { inTemporaryFolder } from './temporary-stack.ts';

/**
 * Runs jest, with this program's arguments, against the stack with a real node that `start` starts, and returns
 * its exit code. `subject` is what goes untested on a machine that cannot run such a node.
 */
export async function runJestOnNode(
  subject: string,
  start: (dir: string) => Promise<Stack>,
): Promise<number> {
  const lack = lackForRealNode();
  if (lack) {
    reportSkipped(`${lack}, so NOTHING was tested on ${subject}.`);
    return 0;
  }

  const borrowed = process.env.E2E_STACK;
  await using temporary = borrowed ? undefined : await inTemporaryFolder(start);
  const { dir } = temporary?.stack ?? (await start(resolve(borrowed ?? '')));

  const jest = spawn(join(dir, 'enter'), ['jest', '--maxWorkers=1', ...process.argv.slice(2)], {
    cwd: repository,
    env: { ...process.env, E2E_STACK: dir, NODE_OPTIONS: '--experimental-vm-modules' },
    stdio: 'inherit',
  });
  const [code] = (await once(jest, 'exit')) as [number | null];
  return code ?? 1;
}
