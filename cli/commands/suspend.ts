import { Command } from 'commander';
import { withCluster } from '../cluster.ts';
import { kindFlag, labelSelectorFlag } from '../flags.ts';
import type { Choice } from '../release/find.ts';

export function suspendCommand(): Command {
  return new Command('suspend')
    .description('Stop reconciling releases')
    .argument('[release...]', 'their names')
    .option('--all', 'every release in the namespace')
    .addOption(labelSelectorFlag())
    .option('-A, --all-namespaces', 'every release, or every one that -l selects, in every namespace')
    .option('--reason <text>', 'why, for get to show')
    .addOption(kindFlag())
    .action(async (names: string[], flags: Choice & { reason?: string }, command: Command) => {
      const { suspend } = await import('../release/suspension.ts');
      await withCluster(command, (cluster) => suspend(cluster, names, flags));
    });
}
