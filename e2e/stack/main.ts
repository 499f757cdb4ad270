import { existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Command } from 'commander';
import { hasStack, openStack, startStack, type ProcessName } from './stack.ts';
import { repository } from './toolchain.ts';

const program = new Command('stack').option(
  '--dir <folder>',
  'where the stack keeps its state',
  relative('.', join(repository, '.stack')),
);

program
  .command('up')
  .description('start the processes that are not running')
  .option('--only <names...>', 'start these and what they need')
  .option('--except <names...>', 'leave these out')
  .action(async (selection: { only?: ProcessName[]; except?: ProcessName[] }) => {
    const { dir } = program.opts<{ dir: string }>();
    await startStack({ dir, ...selection, log: console.log });
    console.log(`\nThe stack is up. To use it in this shell:\n\n  source ${join(dir, 'env')}\n`);
  });

program
  .command('down')
  .description('stop the processes and remove their state')
  .action(async () => {
    const { dir } = program.opts<{ dir: string }>();
    if (!hasStack(dir)) {
      console.log('No stack is up.');
      return;
    }
    await openStack(dir).down();
    console.log('The stack is down.');
    if (existsSync(dir)) console.log(`Kept in ${dir}: ${readdirSync(dir).join(', ')}`);
  });

try {
  await program.parseAsync();
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
