import { Command } from 'commander';
import { withCluster } from '../cluster.ts';

export function rollbackCommand(): Command {
  return new Command('rollback')
    .description('Hold a release at a version of its history, and wait until it is ready')
    .argument('<release>', 'the name of the release')
    .argument('[version]', 'default: the one that undoes the last change')
    .option('--clear', 'follow the sources again')
    .action(
      async (name: string, version: string | undefined, flags: { clear?: boolean }, command: Command) => {
        if (flags.clear && version !== undefined) throw new Error('give a version or --clear, not both');
        const { clearRollback, rollBack } = await import('../history/rollback.ts');
        await withCluster(command, (cluster) =>
          flags.clear ? clearRollback(cluster, name) : rollBack(cluster, name, version),
        );
      },
    );
}
