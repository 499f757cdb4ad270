import { Command } from 'commander';
import { withCluster } from '../cluster.ts';

export function approveCommand(): Command {
  return new Command('approve')
    .description("Approve a release's pending plan, and wait until it is ready")
    .argument('<release>', 'the name of the release')
    .argument('[plan]', 'the ID of the plan that you reviewed; another one is refused')
    .option(
      '--override-freeze',
      'let the waiting revision out during a freeze; a plan is approved only if it is named',
    )
    .action(
      async (
        name: string,
        plan: string | undefined,
        flags: { overrideFreeze?: boolean },
        command: Command,
      ) => {
        const { approve } = await import('../release/approve.ts');
        await withCluster(command, (cluster) => approve(cluster, name, { plan, ...flags }));
      },
    );
}
