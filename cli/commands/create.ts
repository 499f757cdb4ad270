import { Command } from 'commander';
import { namespaceOf, withCluster } from '../cluster.ts';
import { log, print } from '../output.ts';
import type { CreateFlags } from '../release/from-flags.ts';
import { addReleaseFlags } from '../release-flags.ts';

export function createCommand(): Command {
  const create = new Command('create')
    .description('Create or replace a release, and wait until it is ready')
    .argument('<name>', 'the name of the release')
    .requiredOption(
      '--source <[Kind/]name[.namespace]>',
      'the source of the parameter files; the default kind is GitRepository',
    )
    .option('--path <path>', 'a folder, a parameter file or a template in the source', './')
    .option('--interval <duration>', 'how often the release is checked against Radius', '1m')
    .option('--prune', 'delete resources that leave the sources');
  return addReleaseFlags(create)
    .option('--export', 'print the release as YAML, without a cluster')
    .action(async (name: string, flags: CreateFlags & { export?: boolean }, command: Command) => {
      const { releaseFromFlags } = await import('../release/from-flags.ts');
      const release = releaseFromFlags(name, await namespaceOf(command), flags);
      if (flags.export) {
        const { formatStream } = await import('../data.ts');
        print(formatStream([release], 'yaml'));
        return;
      }
      log.generate('generating RadiusRelease');
      const { createOrReplace } = await import('../release/create.ts');
      await withCluster(command, (cluster) => createOrReplace(cluster, release));
    });
}
