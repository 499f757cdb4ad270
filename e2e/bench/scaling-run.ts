// Measures one case at both its sizes, in a process of its own, and prints the costs as JSON.
import { GCProfiler } from 'node:v8';
import { createScratch } from '../../pkg/runtime/scratch.ts';
import { cpuMs } from '../../pkg/runtime/time-slice.ts';
import { median } from './samples.ts';
import type { Cost } from './scaling.ts';
import { SCALING_CASES } from './scaling-cases.ts';

const [WARM_UPS, SMALL_RUNS] = [2, 3];

const [name = '', growth] = process.argv.slice(2);
const scalingCase = SCALING_CASES[name];
const collect = globalThis.gc;
if (scalingCase === undefined || collect === undefined)
  throw new Error('run this with make bench ARGS=scaling');

async function measure(work: () => Promise<unknown>): Promise<Cost> {
  collect?.();
  const before = process.memoryUsage().heapUsed;
  const profiler = new GCProfiler();
  profiler.start();
  const started = cpuMs();
  const result = await work();
  const ms = cpuMs() - started;
  collect?.({ type: 'minor' });
  const survivors = profiler.stop().statistics.map(({ afterGC }) => afterGC.heapStatistics.usedHeapSize);
  if (result === undefined) throw new Error('the work gave no result to hold');
  return { ms, bytes: Math.max(...survivors) - before };
}

await using scratch = await createScratch('bench');
const runs: Cost[] = [];
for (let run = 0; run < WARM_UPS + SMALL_RUNS; run++)
  runs.push(await measure(await scalingCase.prepare(scalingCase.size, scratch.path)));
const warm = runs.slice(WARM_UPS);
const small = { ms: median(warm.map(({ ms }) => ms)), bytes: median(warm.map(({ bytes }) => bytes)) };
const large = await measure(await scalingCase.prepare(Number(growth) * scalingCase.size, scratch.path));
console.log(JSON.stringify([small, large]));
