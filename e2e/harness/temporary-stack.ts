import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasStack, openStack, type Stack, type StackOptions, startStack } from '../stack/stack.ts';

export interface TemporaryStack extends AsyncDisposable {
  stack: Stack;
}

/** Tests make releases in namespaces of their own, with no account. Those of the defaults pass `controllerFlags: []`. */
export const TEST_CONTROLLER_FLAGS = ['--trusted-namespaces=*'];

const removers = new Set<() => Promise<void>>();

function interrupt(): void {
  void Promise.allSettled([...removers].map((remove) => remove())).then(() => process.exit(130));
}

/** A stack on free ports that leaves nothing behind, even after Ctrl-C. */
export async function startTemporaryStack(options: Omit<StackOptions, 'dir'> = {}): Promise<TemporaryStack> {
  const dir = await mkdtemp(join(tmpdir(), 'flux-radius-stack-'));
  async function remove(): Promise<void> {
    if (hasStack(dir)) await openStack(dir).down();
    await rm(dir, { recursive: true, force: true, maxRetries: 3 });
    removers.delete(remove);
    if (removers.size === 0) process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
  if (removers.size === 0) process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  removers.add(remove);

  try {
    const stack = await startStack({ controllerFlags: TEST_CONTROLLER_FLAGS, ...options, dir });
    return { stack, [Symbol.asyncDispose]: remove };
  } catch (error) {
    await remove();
    throw error;
  }
}
