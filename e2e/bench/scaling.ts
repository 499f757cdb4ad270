import { join } from 'node:path';
import { MIB } from '../../pkg/base/limits.ts';
import { outputOf } from '../harness/program.ts';
import { SCALING_CASES } from './scaling-cases.ts';

export interface Cost {
  ms: number;
  /** Allocated in all, which unlike the peak does not depend on when the garbage is collected. */
  bytes: number;
  peakBytes: number;
}

const GROWTH = 10;
/** Sorting, and a heap that outgrows the processor's caches, add a little to linear work. */
const AIM = 13;

/** Gives a line for each case whose name holds `only`, with its cost at one size and at ten times that. */
export async function* benchScaling(only = ''): AsyncGenerator<string> {
  yield `Ten times the input: CPU time and memory allocated, each with an aim of at most ${AIM} times, and the peak heap`;
  for (const [name, { size }] of Object.entries(SCALING_CASES)) {
    if (!name.includes(only)) continue;
    const [small, large] = await costsOf(name);
    const growth = (field: keyof Cost, scale: number, unit: string): string =>
      `${(small[field] / scale).toFixed(1)} to ${(large[field] / scale).toFixed(1)} ${unit} (${(large[field] / small[field]).toFixed(1)}x)`.padEnd(
        30,
      );
    const isLinear = large.ms <= AIM * small.ms && large.bytes <= AIM * small.bytes;
    yield `  ${name.padEnd(19)}${`${size} to ${GROWTH * size}`.padEnd(17)}${growth('ms', 1, 'ms')}${growth('bytes', MIB, 'MiB')}${`${Math.round(large.peakBytes / MIB)} MiB`.padEnd(9)}${isLinear ? 'within' : 'OVER'}`;
  }
}

async function costsOf(name: string): Promise<[Cost, Cost]> {
  const script = join(import.meta.dirname, 'scaling-run.ts');
  return JSON.parse(await outputOf(process.execPath, ['--expose-gc', script, name, String(GROWTH)])) as [
    Cost,
    Cost,
  ];
}
