/** Parameters for fast-check: as given in `make test`. `make fuzz` sets another seed and multiplies the runs. */
export function propertyRuns(seed: number, runs: number): { seed: number; numRuns: number } {
  return { seed: integerFrom('FUZZ_SEED') ?? seed, numRuns: runs * (integerFrom('FUZZ_SCALE') ?? 1) };
}

function integerFrom(variable: string): number | undefined {
  const text = process.env[variable];
  if (text === undefined || text === '') return undefined;
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`${variable} must be a positive integer, not '${text}'`);
  return Number(text);
}
