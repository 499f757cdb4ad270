import { LIMITS } from '../../base/limits.ts';
import { createScratch } from '../../base/scratch.ts';
import { BicepPool } from '../process/bicep-pool.ts';

export interface WarmBicep extends AsyncDisposable {
  pool: BicepPool;
  folder: string;
}

declare global {
  /** Gives the Bicep that a worker's test files share. It is set by scripts/jest-environment.ts. */
  function warmBicep(): Promise<WarmBicep>;
}

/** A busy machine must not fail a test. */
export const PATIENT_LIMITS = { ...LIMITS, compileMs: 600_000 };

export async function openWarmBicep(): Promise<WarmBicep> {
  const scratch = await createScratch('warm-bicep');
  const folder = scratch.path;
  const pool = new BicepPool({ bicepPath: 'bicep', folder, limits: PATIENT_LIMITS, bicepProcesses: 1 });
  return { pool, folder, [Symbol.asyncDispose]: () => pool.close().finally(scratch[Symbol.asyncDispose]) };
}
