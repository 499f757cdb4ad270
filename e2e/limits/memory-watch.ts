import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Stack } from '../stack/stack.ts';

const SAMPLE_MS = 200;

export interface MemoryWatch extends Disposable {
  /** In MiB. It throws if the controller has died. */
  peaks(): { controller: number; withBicep: number };
}

/** Reads /proc, so it needs Linux. */
export function watchController({ dir }: Stack): MemoryWatch {
  const pid = readFileSync(join(dir, 'controller.pid'), 'utf8').trim();
  let withBicep = 0;
  const timer = setInterval(() => {
    const total = [pid, ...childrenOf(pid)].reduce((sum, each) => sum + (privateMiB(each) ?? 0), 0);
    withBicep = Math.max(withBicep, total);
  }, SAMPLE_MS);
  return {
    peaks() {
      const controller = statusMiB(pid, 'VmHWM');
      if (controller === undefined) throw new Error('the controller has died');
      return { controller, withBicep };
    },
    [Symbol.dispose]: () => clearInterval(timer),
  };
}

/** Without the pages of program files, which the kernel drops before it kills a container. */
function privateMiB(pid: string): number | undefined {
  return statusMiB(pid, 'RssAnon') ?? statusMiB(pid, 'VmRSS');
}

function statusMiB(pid: string, field: string): number | undefined {
  const kib = new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(read(`/proc/${pid}/status`))?.[1];
  return kib === undefined ? undefined : Math.round(Number(kib) / 1024);
}

function childrenOf(pid: string): string[] {
  return readdirSync('/proc').filter(
    (other) => /^\d+$/.test(other) && /\) \S (\d+)/.exec(read(`/proc/${other}/stat`))?.[1] === pid,
  );
}

/** A process may end at any time. */
function read(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
