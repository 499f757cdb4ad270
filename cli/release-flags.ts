import { type Command, Option } from 'commander';
import { commaSeparated, repeated } from './flags.ts';

/** The flags that `create` and `bundle` both turn into fields of a release. */
export function addReleaseFlags(command: Command): Command {
  return addTargetFlags(command)
    .option('--include <glob>', 'choose parameter files under the path (repeatable)', repeated)
    .option('--exclude <glob>', 'leave out parameter files under the path (repeatable)', repeated)
    .option(
      '--template-source <[alias=]source[:path]>',
      'a source that templates come from (repeatable)',
      repeated,
    )
    .option('--resource-type <path>', 'a manifest of resource types to register (repeatable)', repeated)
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
    .option('--retry-interval <duration>', 'how long to wait after a failure')
    .option('--reconcile-timeout <duration>', 'how long one reconcile may take')
    .option(
      '--depends-on <[RadiusCredential/][namespace/]name,...>',
      'what must be ready first',
      commaSeparated,
    )
    .addOption(
      new Option('--approve-plan <mode>', 'with manual, each change waits for approval').choices([
        'auto',
        'manual',
      ]),
    )
    .option('--retain <glob>', 'type/name of resources that are never deleted (repeatable)', repeated)
    .addOption(
      new Option('--deletion-policy <policy>', 'what deleting the release does to its resources').choices([
        'MirrorPrune',
        'Delete',
        'Orphan',
      ]),
    )
    .option('--take-ownership', 'overwrite resources that were made by hand or by another cluster')
    .option('--label <NAME=VALUE,...>', 'labels of the release', commaSeparated);
}

/** Those of the fields that both kinds have. */
export function addTargetFlags(command: Command): Command {
  return command
    .option('--service-account <name>', 'the service account whose permissions apply')
    .option(
      '--kubeconfig-secret-ref <name>',
      'a Secret with the kubeconfig of another cluster that runs Radius',
    )
    .option('--radius-url <url>', 'the base URL of a Radius elsewhere')
    .option('--radius-secret-ref <name>', 'a Secret with the credentials for that URL')
    .option('--radius-insecure', 'let credentials go to that URL although it is plain HTTP');
}
