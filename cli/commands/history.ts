import { Command } from 'commander';
import { withCluster } from '../cluster.ts';
import { type DataFormat, outputFlag } from '../flags.ts';
import { print } from '../output.ts';

export function historyCommand(): Command {
  return new Command('history')
    .description('List the versions of a release that became ready, newest first')
    .argument('<release>', 'the name of the release')
    .addOption(outputFlag())
    .action(async (name: string, { output }: { output?: DataFormat }, command: Command) => {
      const [{ getRelease }, { formatHistory }] = await Promise.all([
        import('../release/find.ts'),
        import('../release/history.ts'),
      ]);
      print(formatHistory(await withCluster(command, (cluster) => getRelease(cluster, name)), output));
    });
}
