// What Linux's /proc says of a stack's controller.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Stack } from '../stack/stack.ts';

export function controllerPid({ dir }: Stack): number {
  return Number(readFileSync(join(dir, 'controller.pid'), 'utf8'));
}

/** Its Bicep processes. */
export function controllerChildren(stack: Stack): number[] {
  const parent = controllerPid(stack);
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && statusOf(pid, 'PPid') === parent);
}

/** NaN if the process has gone. Sizes are in KiB. */
export function statusOf(pid: number, field: string): number {
  return Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(read(pid, 'status'))?.[1]);
}

export function residentMib(pids: number[]): number {
  return pids.reduce((sum, pid) => sum + statusOf(pid, 'VmRSS'), 0) / 1024;
}

export function cpuMs(pid: number): { own: number; endedChildren: number } {
  const [user = 0, system = 0, childUser = 0, childSystem = 0] = read(pid, 'stat')
    .replace(/^.*\) /s, '')
    .split(' ')
    .slice(11, 15)
    .map((ticks) => Number(ticks) * 10);
  return { own: user + system, endedChildren: childUser + childSystem };
}

/** A process may end at any time. */
function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}
