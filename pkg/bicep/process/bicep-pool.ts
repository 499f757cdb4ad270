import { Pool } from './pool.ts';
import { BicepProcess } from './process.ts';
import { type ProcessOptions, Starter } from './starter.ts';

export interface PoolOptions extends ProcessOptions {
  /** How many Biceps may run at once. */
  bicepProcesses: number;
}

/** Each of its processes starts when it is first needed. */
export class BicepPool extends Pool<BicepProcess> {
  readonly starter: Starter;

  constructor(options: PoolOptions) {
    const starter = new Starter(options);
    super(Array.from({ length: options.bicepProcesses }, () => new BicepProcess(options, starter)));
    this.starter = starter;
  }
}
