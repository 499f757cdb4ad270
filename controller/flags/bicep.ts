import type { Command } from 'commander';
import { BICEP_PROCESSES } from '../../pkg/bicep/open-compiler.ts';
import { integerIn } from './parsers.ts';

/** They go to `openCompiler` as they are. */
export interface BicepFlags {
  bicepPath: string;
  bicepProcesses: number;
}

export function addBicepFlags(command: Command): void {
  command
    .option('--bicep-path <file>', 'the Bicep executable', 'bicep')
    .option(
      '--bicep-processes <count>',
      'how many Biceps may run while files are slow to compile',
      integerIn(1, 64),
      BICEP_PROCESSES,
    );
}
