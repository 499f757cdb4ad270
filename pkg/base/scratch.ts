import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { errorCode } from './thrown.ts';

export interface Scratch extends AsyncDisposable {
  path: string;
}

/** A private temporary folder. Disposing of it removes it. */
export async function createScratch(prefix: string): Promise<Scratch> {
  const path = await mkdtemp(join(tmpdir(), `${prefix}-${process.pid}-`));
  return { path, [Symbol.asyncDispose]: () => rm(path, { recursive: true, force: true, maxRetries: 3 }) };
}

/** Removes what killed processes left. Call it before this process makes its own. */
export async function removeAbandonedScratch(prefix: string): Promise<void> {
  for (const name of await readdir(tmpdir())) {
    const pid = name.startsWith(`${prefix}-`) ? Number.parseInt(name.slice(prefix.length + 1)) : 0;
    // In a container, every start has the same process ID.
    if (pid > 0 && (pid === process.pid || !isRunning(pid))) {
      await rm(join(tmpdir(), name), { recursive: true, force: true }).catch(() => undefined);
    }
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== 'ESRCH';
  }
}
