import { Command } from 'commander';
import { withCluster } from '../cluster.ts';
import { type DataFormat, outputFlag } from '../flags.ts';
import { print } from '../output.ts';

export function historyCommand(): Command {
  return new Command('history')
    .description("List a release's versions and failed attempts, newest first, or compare two versions")
    .argument('<release>', 'the name of the release')
    .argument('[version...]', 'the two versions that --diff compares')
    .option('--diff', 'compare two versions, as in: history shop --diff 6 7')
    .addOption(outputFlag())
    .action(
      async (
        name: string,
        versions: string[],
        flags: { diff?: boolean; output?: DataFormat },
        command: Command,
      ) => {
        const [from = '', to = ''] = versions;
        if (versions.length !== (flags.diff ? 2 : 0))
          throw new Error('to compare two versions, write: history <release> --diff <version> <version>');
        const { getRelease } = await import('../release/find.ts');
        if (!flags.diff) {
          const { formatHistory } = await import('../history/list.ts');
          print(
            formatHistory(await withCluster(command, (cluster) => getRelease(cluster, name)), flags.output),
          );
          return;
        }
        const [{ diffVersions, formatVersionDiff }, { formatData }] = await Promise.all([
          import('../history/diff.ts'),
          import('../data.ts'),
        ]);
        const diff = await withCluster(command, async (cluster) =>
          diffVersions(cluster, await getRelease(cluster, name), [from, to]),
        );
        print(flags.output ? formatData(diff, flags.output) : formatVersionDiff(diff));
      },
    );
}
