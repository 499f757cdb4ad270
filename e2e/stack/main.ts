import { existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Command, Option } from 'commander';
import { importImage } from './node/images.ts';
import { startNodeStack } from './node/start.ts';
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
  .addOption(
    new Option('--node <kind>', 'with real, pods run, and the controller is one')
      .choices(['real'])
      .conflicts('only'),
  )
  .action(async ({ node, ...selection }: { node?: 'real'; only?: ProcessName[]; except?: ProcessName[] }) => {
    const { dir } = program.opts<{ dir: string }>();
    if (node) {
      await startNodeStack({ dir, ...selection, log: console.log });
      console.log(
        `\nThe stack is up, in a network of its own. For a shell there:\n\n  ${join(dir, 'enter')}\n`,
      );
    } else {
      await startStack({ dir, ...selection, log: console.log });
      console.log(`\nThe stack is up. To use it in this shell:\n\n  source ${join(dir, 'env')}\n`);
    }
  });

program
  .command('import')
  .description('give the real node an image, since it can pull none')
  .argument('<archive>', 'a file as `docker save` writes it')
  .action((archive: string) => importImage(program.opts<{ dir: string }>().dir, archive));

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
