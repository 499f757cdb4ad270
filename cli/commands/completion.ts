import { Argument, Command } from 'commander';
import { SCRIPTS } from '../completion/scripts.ts';
import { print } from '../output.ts';

export function completionCommand(): Command {
  return new Command('completion')
    .description("Print a shell's completion script for flux-radius (flux's own covers `flux radius`)")
    .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell]));
}
