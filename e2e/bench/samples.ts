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

/** Prints a figure beside its target. */
export function printVerdict(
  name: string,
  value: number,
  target: { most: number } | { least: number },
): void {
  const [holds, aim] =
    'most' in target
      ? [value <= target.most, `at most ${target.most}`]
      : [value >= target.least, `at least ${target.least}`];
  if (!holds) process.exitCode = 1;
  console.log(
    `  ${name.padEnd(44)}${String(Number(value.toFixed(2))).padStart(10)}  (${aim}: ${holds ? 'holds' : 'MISSED'})`,
  );
}
