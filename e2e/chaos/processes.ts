// What Linux's /proc says of a stack's controller.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Stack } from '../stack/stack.ts';

export async function controllerPid({ dir }: Stack): Promise<number> {
  return Number(await readFile(join(dir, 'controller.pid'), 'utf8'));
}

/** Its Bicep processes. */
export async function controllerChildren(stack: Stack): Promise<number[]> {
  const parent = await controllerPid(stack);
  const pids = (await readdir('/proc')).map(Number).filter(Number.isInteger);
  const parents = await Promise.all(pids.map((pid) => statusOf(pid, 'PPid')));
  return pids.filter((_pid, index) => parents[index] === parent);
}

/** NaN if the process has gone. Sizes are in KiB. */
export async function statusOf(pid: number, field: string): Promise<number> {
  const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
  return Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(status)?.[1]);
}
