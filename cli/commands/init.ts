import { Command } from 'commander';
import { namespaceOf } from '../cluster.ts';
import type { InitFlags } from '../init/run.ts';

export function initCommand(): Command {
  return new Command('init')
    .description('Write a starter repository, or the releases that replace a radius-gitops-config.yaml')
    .argument('[path]', 'the root of the repository, or its radius-gitops-config.yaml', '.')
    .option('--name <name>', "the name of the GitRepository and the application (default: the folder's)")
    .option('--url <url>', "where Flux fetches the repository (default: Git's remote origin)")
    .option('--branch <name>', 'the branch that Flux follows (default: the current one, else main)')
    .option('--secret-ref <name>', "the Secret with Flux's credentials for the repository")
    .option('--export', 'print the Kubernetes objects, and write nothing')
    .action(async (path: string, flags: InitFlags, command: Command) => {
      const { initialise } = await import('../init/run.ts');
      await initialise(path, await namespaceOf(command), flags);
    });
}
