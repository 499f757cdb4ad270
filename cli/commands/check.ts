import { Command } from 'commander';
import { DEFAULT_NAMESPACE } from '../../api/names.ts';
import type { CheckFlags } from '../check/run.ts';
import { withCluster } from '../cluster.ts';
import { trustedNamespacesFlag } from '../flags.ts';

export function checkCommand(): Command {
  return new Command('check')
    .description('Check Kubernetes, Flux, Radius, Bicep and the controller')
    .option('--pre', 'only what is needed before flux radius install')
    .option('--flux-namespace <name>', "the namespace of Flux's controllers", DEFAULT_NAMESPACE)
    .option('--bicep-path <file>', 'the Bicep executable', 'bicep')
    .addOption(trustedNamespacesFlag("list what would be denied with this value (default: the controller's)"))
    .action(async (flags: CheckFlags, command: Command) => {
      const { runChecks } = await import('../check/run.ts');
      await withCluster(command, (cluster) => runChecks(cluster, flags));
    });
}
