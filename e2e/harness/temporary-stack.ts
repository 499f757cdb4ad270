import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasStack, openStack, type Stack, type StackOptions, startStack } from '../stack/stack.ts';

export interface TemporaryStack extends AsyncDisposable {
  stack: Stack;
}

/** Tests make releases in namespaces of their own, with no account. Those of the defaults pass `controllerFlags: []`. */
export const TEST_CONTROLLER_FLAGS = ['--trusted-namespaces=*'];
/** The same, for the chart. */
export const TEST_CHART_VALUES = { trustedNamespaces: ['*'] };

const removers = new Set<() => Promise<void>>();

function interrupt(): void {
  void Promise.allSettled([...removers].map((remove) => remove())).then(() => process.exit(130));
}

/** A stack on free ports that leaves nothing behind, even after Ctrl-C. */
export function startTemporaryStack(options: Omit<StackOptions, 'dir'> = {}): Promise<TemporaryStack> {
  return inTemporaryFolder((dir) => startStack({ controllerFlags: TEST_CONTROLLER_FLAGS, ...options, dir }));
}

/** Likewise, for a stack that `start` starts. */
export async function inTemporaryFolder(start: (dir: string) => Promise<Stack>): Promise<TemporaryStack> {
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
    return { stack: await start(dir), [Symbol.asyncDispose]: remove };
  } catch (error) {
    await remove();
    throw error;
  }
}
