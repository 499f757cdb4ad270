import { Command } from 'commander';
import { withCluster } from '../cluster.ts';
import { type DataFormat, outputFlag } from '../flags.ts';
import { print } from '../output.ts';

export function traceCommand(): Command {
  return new Command('trace')
    .description('Show the file, release and revisions that a pod or another resource comes from')
    .argument(
      '<kind/name>',
      'a Kubernetes object in the namespace, or a Radius resource by type/name or by ID',
    )
    .option('--release-namespace <name>', 'search only the releases in this namespace')
    .addOption(outputFlag())
    .action(
      async (
        written: string,
        flags: { releaseNamespace?: string; output?: DataFormat },
        command: Command,
      ) => {
        const [{ trace }, { formatTrace }, { formatData }] = await Promise.all([
          import('../trace/trace.ts'),
          import('../trace/report.ts'),
          import('../data.ts'),
        ]);
        const traces = await withCluster(command, (cluster) =>
          trace(cluster, written, flags.releaseNamespace),
        );
        print(flags.output ? formatData(traces, flags.output) : traces.map(formatTrace).join('---\n'));
      },
    );
}
