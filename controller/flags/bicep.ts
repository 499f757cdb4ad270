import type { Command } from 'commander';

/** They go to `openCompiler` as they are. */
export interface BicepFlags {
  bicepPath: string;
}

export function addBicepFlags(command: Command): void {
  command.option('--bicep-path <file>', 'the Bicep executable', 'bicep');
}
