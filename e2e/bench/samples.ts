export function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Prints the median of some times, with their range. */
export function printTimes(name: string, samples: number[]): void {
  if (samples.length === 0) return;
  const [middle, least, most] = [median(samples), Math.min(...samples), Math.max(...samples)].map(Math.round);
  const spread = samples.length > 1 ? `${least} to ${most}, ${samples.length} runs` : '1 run';
  console.log(`  ${name.padEnd(44)}${`${middle} ms`.padStart(10)}  (${spread})`);
}

export function printFigure(name: string, value: number, remark = 'no target'): void {
  console.log(`  ${name.padEnd(44)}${String(Number(value.toFixed(2))).padStart(10)}  (${remark})`);
}

/** Prints a figure beside its target. A miss fails the benchmark. */
export function printVerdict(name: string, value: number, { most }: { most: number }): void {
  const holds = value <= most;
  if (!holds) process.exitCode = 1;
  printFigure(name, value, `at most ${most}: ${holds ? 'holds' : 'MISSED'}`);
}
