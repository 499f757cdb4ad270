import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasStack, openStack, type Stack, type StackOptions, startStack } from '../stack/stack.ts';

export interface TemporaryStack extends AsyncDisposable {
  stack: Stack;
}

/** A stack on free ports that leaves nothing behind, even after Ctrl-C. */
export async function startTemporaryStack(options: Omit<StackOptions, 'dir'> = {}): Promise<TemporaryStack> {
  const dir = await mkdtemp(join(tmpdir(), 'flux-radius-stack-'));
  const interrupt = (): void => void remove().finally(() => process.exit(130));
  async function remove(): Promise<void> {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    if (hasStack(dir)) await openStack(dir).down();
    await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  }
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);

  try {
    return { stack: await startStack({ ...options, dir }), [Symbol.asyncDispose]: remove };
  } catch (error) {
    await remove();
    throw error;
  }
}
