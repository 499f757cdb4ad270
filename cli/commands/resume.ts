import { Command } from 'commander';
import { withCluster } from '../cluster.ts';
import { kindFlag } from '../flags.ts';

export function resumeCommand(): Command {
  return new Command('resume')
    .description('Reconcile suspended releases again')
    .argument('[release...]', 'their names')
    .option('--all', 'every release in the namespace')
    .option('--wait', 'wait until they are ready (the default for one name)')
    .option('--no-wait', 'do not wait')
    .addOption(kindFlag())
    .action(async (names: string[], flags: { all?: boolean; wait?: boolean }, command: Command) => {
      const { resume } = await import('../release/suspension.ts');
      await withCluster(command, (cluster) => resume(cluster, names, flags));
    });
}
