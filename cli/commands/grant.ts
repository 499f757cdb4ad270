import { Command, Option } from 'commander';
import { withCluster } from '../cluster.ts';
import { commaSeparated } from '../flags.ts';
import type { GrantFlags } from '../grant/from-flags.ts';
import { log, print } from '../output.ts';

export function grantCommand(): Command {
  return new Command('grant')
    .description('Give a service account the permission that a denial asks for')
    .argument('<namespace/account>', 'the service account that the denial names')
    .addOption(new Option('--group <name>', 'a Radius group').conflicts(['allGroups', 'resource']))
    .addOption(new Option('--all-groups', 'every Radius group').conflicts('resource'))
    .option('--resource <plural[.group][/name]>', 'Kubernetes objects, such as deployments.apps')
    .option('--target-namespace <name>', 'the namespace of those objects (default: the whole cluster)')
    .option('--verb <verb,...>', 'for groups: deploy (the default), use or administer', commaSeparated)
    .option('--use <group,...>', "also let it use these groups, such as its environment's", commaSeparated)
    .option('--export', 'print the roles and bindings as YAML, without a cluster')
    .action(async (subject: string, flags: GrantFlags & { export?: boolean }, command: Command) => {
      const { grantFromFlags } = await import('../grant/from-flags.ts');
      const grant = grantFromFlags(subject, flags);
      if (grant.permissions.some(({ verb }) => verb === 'administer'))
        log.warning(
          "whoever may administer a group can run recipes with Radius's rights, and so become cluster-admin",
        );
      if (flags.export) {
        const [{ formatStream }, { rbacObjects }] = await Promise.all([
          import('../data.ts'),
          import('../grant/rbac.ts'),
        ]);
        return print(formatStream(rbacObjects(grant), 'yaml'));
      }
      const { applyGrant } = await import('../grant/apply.ts');
      await withCluster(command, (cluster) => applyGrant(cluster, grant));
    });
}
