import { startTemporaryStack, type TemporaryStack } from './temporary-stack.ts';

declare global {
  var sharedStack: TemporaryStack | undefined;
}

/** Starts the stack that the test files share, unless E2E_STACK names one that runs already. */
export default async function globalSetup(): Promise<void> {
  if (process.env.E2E_STACK) return;
  globalThis.sharedStack = await startTemporaryStack();
  process.env.E2E_STACK = globalThis.sharedStack.stack.dir;
}
