import { Command, Option } from 'commander';
import { namespaceOf, withCluster } from '../cluster.ts';
import { commaSeparated, repeated } from '../flags.ts';
import { log, print } from '../output.ts';
import type { CreateFlags } from '../release/from-flags.ts';

export function createCommand(): Command {
  return new Command('create')
    .description('Create or replace a release, and wait until it is ready')
    .argument('<name>', 'the name of the release')
    .requiredOption(
      '--source <[Kind/]name[.namespace]>',
      'the source of the parameter files; the default kind is GitRepository',
    )
    .option('--path <path>', 'a folder, a parameter file or a template in the source', './')
    .option('--include <glob>', 'choose parameter files under the path (repeatable)', repeated)
    .option('--exclude <glob>', 'leave out parameter files under the path (repeatable)', repeated)
    .option(
      '--template-source <[alias=]source[:path]>',
      'a source that templates come from (repeatable)',
      repeated,
    )
    .option('--group <name>', "the Radius resource group (default: the release's name)")
    .option('--environment <name or ID>', "the value of a template's environment parameter")
    .option('--application <name or ID>', "the value of a template's application parameter")
    .option(
      '--parameter <NAME=VALUE>',
      'JSON or text for every template that declares it (repeatable)',
      repeated,
    )
    .option('--parameters-from <Kind/name,...>', 'Secrets and ConfigMaps of parameters', commaSeparated)
    .option('--env <NAME=VALUE>', 'a variable for readEnvironmentVariable (repeatable)', repeated)
    .option('--env-from <Kind/name,...>', 'Secrets and ConfigMaps of such variables', commaSeparated)
    .option('--interval <duration>', 'how often the release is checked against Radius', '1m')
    .option('--retry-interval <duration>', 'how long to wait after a failure')
    .option('--reconcile-timeout <duration>', 'how long one reconcile may take')
    .option('--depends-on <[namespace/]name,...>', 'releases that must be ready first', commaSeparated)
    .addOption(
      new Option('--approve-plan <mode>', 'with manual, each change waits for approval').choices([
        'auto',
        'manual',
      ]),
    )
    .option('--prune', 'delete resources that leave the sources')
    .option('--retain <glob>', 'type/name of resources that are never deleted (repeatable)', repeated)
    .addOption(
      new Option('--deletion-policy <policy>', 'what deleting the release does to its resources').choices([
        'MirrorPrune',
        'Delete',
        'Orphan',
      ]),
    )
    .option('--take-ownership', 'overwrite resources that were made by hand or by another cluster')
    .option('--label <NAME=VALUE,...>', 'labels of the release', commaSeparated)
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
