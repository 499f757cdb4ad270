// Where a stack's CPU time goes.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { controllerChildren, controllerPid, cpuMs } from '../harness/controller-process.ts';
import type { Stack } from '../stack/stack.ts';

const PARTS = ['controller', 'Bicep', 'Kubernetes', 'Radius', 'the rest'] as const;
export type CpuTimes = Record<(typeof PARTS)[number], number>;

/** How often Radius looks into its queue. */
const DEQUEUE_MS = 200;
const CALM = { windowMs: 500, cpuMs: 150, patienceMs: 120_000 };

/** Starts a meter, which gives the milliseconds that each part has used since. */
export function cpuMeter(stack: Stack): () => CpuTimes {
  const before = cpuSoFar(stack);
  return () => {
    const now = cpuSoFar(stack);
    for (const part of PARTS) now[part] -= before[part];
    return now;
  };
}

export function printCpu(name: string, turns: CpuTimes[], divisor: number): void {
  const total = (part: keyof CpuTimes): number => turns.reduce((sum, times) => sum + times[part], 0);
  const parts = PARTS.map((part) => `${part} ${Math.round(total(part) / divisor)}`);
  console.log(`  CPU ms for each, ${name}: ${parts.join(', ')}`);
}

/** Waits until the stack has finished whatever the last measurement left it to do. */
export async function calm(stack: Stack): Promise<void> {
  for (const deadline = Date.now() + CALM.patienceMs; Date.now() < deadline;) {
    const used = cpuMeter(stack);
    await setTimeout(CALM.windowMs);
    if (Object.values(used()).reduce((sum, ms) => sum + ms) <= CALM.cpuMs) return outOfStep();
  }
  console.log('  (the stack did not calm down)');
}

/** After fixed pauses, a contender would always meet Radius's queue at the same point of its cycle, to its gain or loss. */
export function outOfStep(): Promise<void> {
  return setTimeout(Math.random() * DEQUEUE_MS);
}

function cpuSoFar(stack: Stack): CpuTimes {
  const times: CpuTimes = { controller: 0, Bicep: 0, Kubernetes: 0, Radius: 0, 'the rest': 0 };
  for (const file of readdirSync(stack.dir).filter((name) => name.endsWith('.pid')))
    times[partOf(file)] += cpuMs(Number(readFileSync(join(stack.dir, file), 'utf8'))).own;
  times.Bicep = controllerChildren(stack).reduce(
    (sum, pid) => sum + cpuMs(pid).own,
    cpuMs(controllerPid(stack)).endedChildren,
  );
  times['the rest'] += (process.cpuUsage().user + process.cpuUsage().system) / 1000;
  return times;
}

function partOf(pidFile: string): keyof CpuTimes {
  if (pidFile === 'controller.pid') return 'controller';
  if (/^(etcd|kube-)/.test(pidFile)) return 'Kubernetes';
  return /^ucpd|-rp\./.test(pidFile) ? 'Radius' : 'the rest';
}
