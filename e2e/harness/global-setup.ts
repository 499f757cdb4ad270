import { delimiter } from 'node:path';
import { startTemporaryStack } from './temporary-stack.ts';

declare global {
  var sharedStacks: AsyncDisposableStack | undefined;
}

/** Starts a stack for each worker, since tests stop its processes, unless E2E_STACK names one that runs already. */
export default async function globalSetup({ maxWorkers }: { maxWorkers: number }): Promise<void> {
  if (process.env.E2E_STACK) return;
  await using stacks = new AsyncDisposableStack();
  const dirs: string[] = [];
  while (dirs.length < maxWorkers) dirs.push(stacks.use(await startTemporaryStack()).stack.dir);
  process.env.E2E_STACK = dirs.join(delimiter);
  globalThis.sharedStacks = stacks.move();
}
