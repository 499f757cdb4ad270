import { Command } from 'commander';
import { kindFlag } from '../flags.ts';

export function deleteCommand(): Command {
  return new Command('delete')
    .description('Delete a release, after saying what becomes of its resources')
    .argument('<release>', 'the name of the release')
    .option('-s, --silent', 'do not ask')
    .addOption(kindFlag())
    .action(async (name: string, { silent = false }: { silent?: boolean }, command: Command) => {
      const { deleteRelease } = await import('../release/delete.ts');
      await deleteRelease(command, name, silent);
    });
}
