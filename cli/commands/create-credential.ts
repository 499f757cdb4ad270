import { Command, Option } from 'commander';
import { RADIUS_CREDENTIAL } from '../../api/names.ts';
import { namespaceOf, withCluster } from '../cluster.ts';
import { print } from '../output.ts';
import type { CredentialFlags } from '../release/credential-from-flags.ts';
import { addTargetFlags } from '../release-flags.ts';

export function createCredentialCommand(): Command {
  const create = new Command('create-credential')
    .description("Create or replace Radius's credential for a cloud, and wait until it is registered")
    .argument('<name>', 'the name of the RadiusCredential')
    .option('--aws-secret-ref <name>', 'a Secret with accessKeyId and secretAccessKey')
    .option('--aws-role-arn <arn>', 'an IAM role for IRSA')
    .option('--azure-tenant-id <id>', 'the Entra tenant')
    .option('--azure-client-id <id>', 'the application or managed identity')
    .option('--azure-secret-ref <name>', 'a Secret with clientSecret (default: workload identity)')
    .option('--interval <duration>', 'how often it is checked against Radius', '1h')
    .addOption(
      new Option('--deletion-policy <policy>', 'what deleting the object does to the credential').choices([
        'Orphan',
        'Delete',
      ]),
    );
  return addTargetFlags(create)
    .option('--export', 'print it as YAML, without a cluster')
    .action(async (name: string, flags: CredentialFlags & { export?: boolean }, command: Command) => {
      const { credentialFromFlags } = await import('../release/credential-from-flags.ts');
      const credential = credentialFromFlags({ name, namespace: await namespaceOf(command) }, flags);
      if (flags.export) return print((await import('../data.ts')).formatStream([credential], 'yaml'));
      const { createOrReplace } = await import('../release/create.ts');
      await withCluster(command, (cluster) =>
        createOrReplace({ ...cluster, kind: RADIUS_CREDENTIAL }, credential),
      );
    });
}
