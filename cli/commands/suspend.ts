import { Command } from 'commander';
import { withCluster } from '../cluster.ts';
import { kindFlag } from '../flags.ts';

export function suspendCommand(): Command {
  return new Command('suspend')
    .description('Stop reconciling releases')
    .argument('[release...]', 'their names')
    .option('--all', 'every release in the namespace')
    .addOption(kindFlag())
    .action(async (names: string[], flags: { all?: boolean }, command: Command) => {
      const { suspend } = await import('../release/suspension.ts');
      await withCluster(command, (cluster) => suspend(cluster, names, flags));
    });
}
