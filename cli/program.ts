import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { addGlobalFlags } from './cluster.ts';
import { approveCommand } from './commands/approve.ts';
import { buildCommand } from './commands/build.ts';
import { bundleCommand } from './commands/bundle.ts';
import { checkCommand } from './commands/check.ts';
import { completionCommand } from './commands/completion.ts';
import { createCommand } from './commands/create.ts';
import { createCredentialCommand } from './commands/create-credential.ts';
import { deleteCommand } from './commands/delete.ts';
import { DIFF_STATUS, diffCommand } from './commands/diff.ts';
import { eventsCommand } from './commands/events.ts';
import { exportCommand } from './commands/export.ts';
import { getCommand } from './commands/get.ts';
import { grantCommand } from './commands/grant.ts';
import { historyCommand } from './commands/history.ts';
import { initCommand } from './commands/init.ts';
import { installCommand } from './commands/install.ts';
import { reconcileCommand } from './commands/reconcile.ts';
import { resumeCommand } from './commands/resume.ts';
import { rollbackCommand } from './commands/rollback.ts';
import { suspendCommand } from './commands/suspend.ts';
import { traceCommand } from './commands/trace.ts';
import { treeCommand } from './commands/tree.ts';
import { typesCommand } from './commands/types.ts';
import { uninstallCommand } from './commands/uninstall.ts';
import { unlockCommand } from './commands/unlock.ts';
import { versionCommand } from './commands/version.ts';
import { commandNamedIn, fromGoSyntax } from './go-flags.ts';
import { log } from './output.ts';

/** Each command loads what it needs only when it runs, so that help and completion are quick. */
export function createProgram(): Command {
  const program = addGlobalFlags(new Command('flux-radius'))
    .description('Run Radius applications from Bicep files in Git. As a Flux plugin, this is `flux radius`.')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (message) => log.failure(message.replace(/^error: /, '')) });
  const commands = [
    initCommand(),
    buildCommand(),
    typesCommand(),
    bundleCommand(),
    diffCommand(),
    createCommand(),
    createCredentialCommand(),
    getCommand(),
    treeCommand(),
    traceCommand(),
    eventsCommand(),
    historyCommand(),
    reconcileCommand(),
    approveCommand(),
    unlockCommand(),
    rollbackCommand(),
    suspendCommand(),
    resumeCommand(),
    exportCommand(),
    deleteCommand(),
    grantCommand(),
    installCommand(),
    uninstallCommand(),
    checkCommand(),
    versionCommand(),
    completionCommand(),
  ];
  for (const command of commands) program.addCommand(command.copyInheritedSettings(program));
  return program;
}

export async function run(words: string[]): Promise<void> {
  const program = createProgram();
  // Its words are an unfinished command line, which commander would refuse.
  if (words[0] === '__complete') {
    const { printCompletions } = await import('./completion/protocol.ts');
    return printCompletions(program, words.slice(1));
  }
  const named = commandNamedIn(program, words);
  // For diff, 1 means changes, so a mistyped flag must not exit with it.
  if (named?.name() === 'diff')
    for (const command of [program, named])
      command.exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : DIFF_STATUS.error));
  // Not a global flag, so that a command can have a --version of its own.
  if (named === undefined) program.version(manifest.version, '-v, --version');
  await program.parseAsync(fromGoSyntax(program, words), { from: 'user' });
}
