import { Command } from 'commander';
import { allNamespacesFlag, kindFlag, labelSelectorFlag, outputFlag, watchFlag } from '../flags.ts';
import type { GetFlags } from '../status/get.ts';

export function getCommand(): Command {
  return new Command('get')
    .description('List releases and their status')
    .argument('[release]', 'only the one of this name')
    .addOption(allNamespacesFlag())
    .addOption(watchFlag())
    .addOption(labelSelectorFlag())
    .option(
      '--status-selector <selector>',
      'only those with this condition, as in ready=false or ready!=true',
    )
    .option('--show-source', 'add a column for the source')
    .option('--no-header', 'leave out the headings')
    .addOption(outputFlag('wide'))
    .addOption(kindFlag('policy'))
    .action(async (name: string | undefined, flags: GetFlags, command: Command) => {
      const { getObjects } = await import('../status/get.ts');
      await getObjects(command, name, flags);
    });
}
