import { Command, Option } from 'commander';
import { DEFAULT_NAMESPACE } from '../../api/names.ts';
import { withCluster } from '../cluster.ts';
import type { DiffOptions } from '../diff/compare.ts';
import type { DiffFormat } from '../diff/format.ts';
import { repeatedPair } from '../flags.ts';
import { print } from '../output.ts';
import { addReviewFlags, choiceOf } from '../review/options.ts';
import { conclude, concludingOnFailure } from '../review/outcome.ts';

/** The exit statuses of `flux diff`. */
export const DIFF_STATUS = { same: 0, changed: 1, error: 2 };

export function diffCommand(): Command {
  const command = new Command('diff')
    .description(
      'Show what a working tree would change in a release. Exits with 1 for changes, 2 for an error',
    )
    .argument('[release]', 'the name of the release; --release can give it instead')
    .option('--path <DIR>', "the root of a checkout that stands for the release's sourceRef")
    .option(
      '--template-source <ALIAS=DIR>',
      'the root of a checkout that stands for a template source (repeatable)',
      repeatedPair,
    )
    .option('--flux-namespace <name>', "the controller's namespace", DEFAULT_NAMESPACE);
  return addReviewFlags(command)
    .addOption(
      new Option('-o, --output <format>', 'the output format')
        .choices(['text', 'markdown', 'json', 'github'])
        .default('text'),
    )
    .action(async (name: string | undefined, options: DiffOptions & { output: DiffFormat }) => {
      process.exitCode = DIFF_STATUS.error;
      if (!options.release && (name === undefined || options.path === undefined))
        throw new Error("give the release's name and --path, or its file with --release");
      const [{ compare }, { formatDiff }] = await Promise.all([
        import('../diff/compare.ts'),
        import('../diff/format.ts'),
      ]);
      const choice = await choiceOf(command, name);
      const comparing = withCluster(command, (cluster) => compare(cluster, choice, options));
      const { diff, roots } = await concludingOnFailure(comparing, options.output);
      print(formatDiff(diff, options.output));
      conclude(diff, options.output, roots);
      process.exitCode = diff.changes.length + diff.held.length > 0 ? DIFF_STATUS.changed : DIFF_STATUS.same;
    });
}
