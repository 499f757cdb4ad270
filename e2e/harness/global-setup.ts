import { delimiter, resolve } from 'node:path';
import { Daemon } from '../stack/daemon.ts';
import { openStack } from '../stack/stack.ts';
import { StackState } from '../stack/state.ts';
import { startTemporaryStack, TEST_CONTROLLER_FLAGS } from './temporary-stack.ts';

declare global {
  var sharedStacks: AsyncDisposableStack | undefined;
}

/** Starts a stack for each worker, since tests stop its processes, unless E2E_STACK names one that runs already. */
export default async function globalSetup({ maxWorkers }: { maxWorkers: number }): Promise<void> {
  await using stacks = new AsyncDisposableStack();
  if (process.env.E2E_STACK) {
    for (const dir of process.env.E2E_STACK.split(delimiter)) stacks.use(await borrow(resolve(dir)));
  } else {
    const starts = Array.from(
      { length: maxWorkers },
      async () => stacks.use(await startTemporaryStack()).stack.dir,
    );
    // If one fails, the others have to be up before they can be taken down.
    await Promise.allSettled(starts);
    process.env.E2E_STACK = (await Promise.all(starts)).join(delimiter);
  }
  globalThis.sharedStacks = stacks.move();
}

/** Runs the controller of a stack such as that of `make up` with the tests' flags, until the result is disposed of. */
async function borrow(dir: string): Promise<AsyncDisposable> {
  const [state, stack] = [StackState.read(dir), openStack(dir)];
  async function runWith(flags: string[]): Promise<void> {
    state.controllerFlags = flags;
    // On a real cluster the controller is a Deployment, which has the flags already.
    if (!new Daemon(state, 'controller').isRunning()) return;
    await stack.stop('controller');
    await stack.start('controller');
  }
  const before = state.controllerFlags;
  await runWith(TEST_CONTROLLER_FLAGS);
  return { [Symbol.asyncDispose]: () => runWith(before) };
}
