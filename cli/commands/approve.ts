import { Command } from 'commander';
import { withCluster } from '../cluster.ts';

export function approveCommand(): Command {
  return new Command('approve')
    .description("Approve a release's pending plan, and wait until it is ready")
    .argument('<release>', 'the name of the release')
    .argument('[plan]', 'the ID of the plan that you reviewed; another one is refused')
    .action(async (name: string, plan: string | undefined, _flags: object, command: Command) => {
      const { approve } = await import('../release/approve.ts');
      await withCluster(command, (cluster) => approve(cluster, name, plan));
    });
}
