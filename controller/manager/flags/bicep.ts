import type { Command } from 'commander';
import { BICEP_PROCESSES } from '../../../pkg/bicep/open-compiler.ts';
import { allowedRegistriesOption } from '../../../pkg/bicep/registry/option.ts';
import { integerIn } from './parsers.ts';

/** They go to `openCompiler` as they are. */
export interface BicepFlags {
  bicepPath: string;
  bicepProcesses: number;
  allowedRegistries: string[];
}

export function addBicepFlags(command: Command): void {
  command
    .option('--bicep-path <file>', 'the Bicep executable', 'bicep')
    .option(
      '--bicep-processes <count>',
      'how many Biceps may run while files are slow to compile',
      integerIn(1, 64),
      BICEP_PROCESSES,
    )
    .addOption(allowedRegistriesOption());
}
