import { Command } from 'commander';
import { withCluster } from '../cluster.ts';
import { kindFlag, labelSelectorFlag } from '../flags.ts';
import type { Choice } from '../release/find.ts';

export function resumeCommand(): Command {
  return new Command('resume')
    .description('Reconcile suspended releases again')
    .argument('[release...]', 'their names')
    .option('--all', 'every release in the namespace')
    .addOption(labelSelectorFlag())
    .option('-A, --all-namespaces', 'every release, or every one that -l selects, in every namespace')
    .option('--wait', 'wait until they are ready (the default for one name)')
    .option('--no-wait', 'do not wait')
    .addOption(kindFlag())
    .action(async (names: string[], flags: Choice & { wait?: boolean }, command: Command) => {
      const { resume } = await import('../release/suspension.ts');
      await withCluster(command, (cluster) => resume(cluster, names, flags));
    });
}
