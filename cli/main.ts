#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { errorMessage } from '../pkg/runtime/thrown.ts';
import { addGlobalFlags } from './cluster.ts';
import { buildCommand } from './commands/build.ts';

const program = new Command('flux-radius')
  .description('Run Radius applications from Bicep files in Git.')
  .version(manifest.version)
  .addCommand(buildCommand());

addGlobalFlags(program);

// A reader such as `head` may stop early.
process.stdout.on('error', () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  console.error(`✗ ${errorMessage(error)}`);
  process.exitCode = 1;
}
