import { Command } from 'commander';
import { withCluster } from '../cluster.ts';
import { kindFlag } from '../flags.ts';

export function reconcileCommand(): Command {
  return new Command('reconcile')
    .description('Reconcile a release now, and wait until it is ready')
    .argument('<release>', 'the name of the release')
    .option('--with-source', 'have its sources fetched first')
    .option('--force', 'deploy every resource again, even if nothing has changed')
    .addOption(kindFlag())
    .action(async (name: string, flags: { withSource?: boolean; force?: boolean }, command: Command) => {
      const { reconcile } = await import('../release/reconcile.ts');
      await withCluster(command, (cluster) => reconcile(cluster, name, flags));
    });
}
