import { Command, Option } from 'commander';
import { DEFAULT_NAMESPACE } from '../../api/names.ts';
import { allowedRegistriesOption } from '../../pkg/bicep/registry/option.ts';
import { withCluster } from '../cluster.ts';
import type { DiffOptions } from '../diff/compare.ts';
import type { DiffFormat } from '../diff/format.ts';
import { repeatedPair } from '../flags.ts';
import { log, print } from '../output.ts';

/** The exit statuses of `flux diff`. */
export const DIFF_STATUS = { same: 0, changed: 1, error: 2 };

export function diffCommand(): Command {
  return new Command('diff')
    .description(
      'Show what a working tree would change in a release. Exits with 1 for changes, 2 for an error',
    )
    .argument('<release>', 'the name of the release')
    .requiredOption('--path <DIR>', "the root of a checkout that stands for the release's sourceRef")
    .option(
      '--template-source <ALIAS=DIR>',
      'the root of a checkout that stands for a template source (repeatable)',
      repeatedPair,
    )
    .option('--flux-namespace <name>', "the controller's namespace", DEFAULT_NAMESPACE)
    .option('--bicep-path <file>', 'the Bicep executable', 'bicep')
    .addOption(allowedRegistriesOption())
    .addOption(
      new Option('-o, --output <format>', 'the output format')
        .choices(['text', 'markdown', 'json'])
        .default('text'),
    )
    .action(async (name: string, options: DiffOptions & { output: DiffFormat }, command: Command) => {
      process.exitCode = DIFF_STATUS.error;
      const [{ compare }, { formatDiff }] = await Promise.all([
        import('../diff/compare.ts'),
        import('../diff/format.ts'),
      ]);
      const diff = await withCluster(command, (cluster) => compare(cluster, name, options));
      for (const warning of diff.warnings) log.warning(warning);
      print(formatDiff(diff, options.output));
      if (diff.errors.length > 0) throw new Error(diff.errors.join('\n✗ '));
      process.exitCode = diff.changes.length + diff.held.length > 0 ? DIFF_STATUS.changed : DIFF_STATUS.same;
    });
}
