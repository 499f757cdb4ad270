import { Command } from 'commander';
import { withCluster } from '../cluster.ts';
import { kindFlag } from '../flags.ts';

export function exportCommand(): Command {
  return new Command('export')
    .description('Print releases as YAML that can be committed')
    .argument('[release...]', 'their names')
    .option('--all', 'every release in the namespace')
    .addOption(kindFlag('policy'))
    .action(async (names: string[], { all }: { all?: boolean }, command: Command) => {
      const { exportReleases } = await import('../release/export.ts');
      await withCluster(command, (cluster) => exportReleases(cluster, names, all));
    });
}
