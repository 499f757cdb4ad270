import { Command } from 'commander';
import { withCluster } from '../cluster.ts';
import { type DataFormat, outputFlag } from '../flags.ts';
import { print } from '../output.ts';

export function treeCommand(): Command {
  return new Command('tree')
    .description("Show a release's sources, deployments, resources and workloads")
    .argument('<release>', 'the name of the release')
    .option('--compact', 'only the sources and deployments')
    .addOption(outputFlag())
    .action(async (name: string, flags: { compact?: boolean; output?: DataFormat }, command: Command) => {
      const [{ getRelease }, { readOutputs }, { drawTree, releaseTree }, { formatData }] = await Promise.all([
        import('../release/find.ts'),
        import('../status/outputs.ts'),
        import('../status/tree.ts'),
        import('../data.ts'),
      ]);
      const tree = await withCluster(command, async (cluster) => {
        const release = await getRelease(cluster, name);
        return releaseTree(release, flags.compact ? undefined : await readOutputs(cluster, release));
      });
      print(flags.output ? formatData(tree, flags.output) : drawTree(tree));
    });
}
