import { Command, Option } from 'commander';
import { namespaceOf } from '../cluster.ts';
import type { InitFlags } from '../init/run.ts';

export function initCommand(): Command {
  return new Command('init')
    .description("Write what Flux needs to deploy a repository's templates, or else a starter repository")
    .argument('[path]', 'the root of the repository, or its radius-gitops-config.yaml', '.')
    .option('--name <name>', "the name of the GitRepository and the application (default: the folder's)")
    .option('--url <url>', "where Flux fetches the repository (default: Git's remote origin)")
    .option('--branch <name>', 'the branch that Flux follows (default: the current one, else main)')
    .option('--secret-ref <name>', "the Secret with Flux's credentials for the repository")
    .addOption(
      new Option(
        '--types <model>',
        "the starter's model: Applications.Core, the default, or Radius.Core",
      ).choices(['applications', 'radius']),
    )
    .option('--group <name>', 'the Radius resource group of templates that exist (default: the name)')
    .option('--environment <name or ID>', 'their environment, if it exists already')
    .option('--application <name or ID>', "the value of a template's application parameter")
    .option('--take-ownership', 'take over what rad deploy has made in --group, once you approve the plan')
    .option('--export', 'print the Kubernetes objects, and write nothing')
    .action(async (path: string, flags: InitFlags, command: Command) => {
      const { initialise } = await import('../init/run.ts');
      await initialise(path, await namespaceOf(command), flags);
    });
}
