import { Command } from 'commander';
import type { UninstallFlags } from '../uninstall/uninstall.ts';

export function uninstallCommand(): Command {
  return new Command('uninstall')
    .description('Remove the controller and its CRDs, and leave all that was deployed')
    .option('--dry-run', 'only say what would be removed')
    .option('-s, --silent', 'do not ask')
    .option(
      '--force',
      'go on although Helm, Flux or Argo CD manages the controller, or there seems to be a second one',
    )
    .action(async (flags: UninstallFlags, command: Command) => {
      const { uninstall } = await import('../uninstall/uninstall.ts');
      await uninstall(command, flags);
    });
}
