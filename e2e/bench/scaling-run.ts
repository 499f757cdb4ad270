// Measures one case at both its sizes, in a process of its own, and prints the costs as JSON.
import { GCProfiler } from 'node:v8';
import { createScratch } from '../../pkg/base/scratch.ts';
import { cpuMs } from '../../pkg/base/time-slice.ts';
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
  // The heap grows only between collections, so those steps add up to all that was allocated.
  let [bytes, peakBytes, last] = [0, 0, before];
  for (const { beforeGC, afterGC } of profiler.stop().statistics) {
    bytes += beforeGC.heapStatistics.usedHeapSize - last;
    last = afterGC.heapStatistics.usedHeapSize;
    peakBytes = Math.max(peakBytes, last - before);
  }
  if (result === undefined) throw new Error('the work gave no result to hold');
  return { ms, bytes, peakBytes };
}

await using scratch = await createScratch('bench');
const runs: Cost[] = [];
for (let run = 0; run < WARM_UPS + SMALL_RUNS; run++)
  runs.push(await measure(await scalingCase.prepare(scalingCase.size, scratch.path)));
const [, small] = runs.slice(WARM_UPS).sort((a, b) => a.ms - b.ms);
const large = await measure(await scalingCase.prepare(Number(growth) * scalingCase.size, scratch.path));
console.log(JSON.stringify([small, large]));
