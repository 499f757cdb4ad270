import { Command } from 'commander';
import { withCluster } from '../cluster.ts';

export function unlockCommand(): Command {
  return new Command('unlock')
    .description(
      "Mark the operations that Radius has lost on a release's resources as failed, and reconcile it",
    )
    .argument('<release>', 'the name of the release')
    .action(async (name: string, _flags: object, command: Command) => {
      const { unlock } = await import('../release/unlock.ts');
      await withCluster(command, (cluster) => unlock(cluster, name));
    });
}
