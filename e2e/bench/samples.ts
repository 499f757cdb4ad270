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

/** Two things that were timed in turns, and how much longer the first may take. */
export interface Comparison {
  title: string;
  ours: { name: string; samples: number[] };
  baseline: { name: string; samples: number[] };
  allowanceMs: number;
}

export function formatComparison({ title, ours, baseline, allowanceMs }: Comparison): string {
  const ms = (value: number): string => `${Math.round(value)} ms`;
  const row = (name: string, value: number, note: string): string =>
    `  ${name.padEnd(24)}${ms(value).padStart(8)}  (${note})`;
  const difference = median(ours.samples) - median(baseline.samples);
  return [
    `${title}: median of ${ours.samples.length}, with the range`,
    ...[ours, baseline].map(({ name, samples }) =>
      row(name, median(samples), `${ms(Math.min(...samples))} to ${ms(Math.max(...samples))}`),
    ),
    row(
      'difference',
      difference,
      `${difference <= allowanceMs ? 'within' : 'OVER'} the aim of ${ms(allowanceMs)}`,
    ),
  ].join('\n');
}
