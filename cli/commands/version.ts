import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { withCluster } from '../cluster.ts';
import { type DataFormat, outputFlag } from '../flags.ts';
import { print } from '../output.ts';

export function versionCommand(): Command {
  return new Command('version')
    .description('Print the versions of this program and of the controller')
    .option('--client', 'only that of this program, without a cluster')
    .addOption(outputFlag().default('yaml'))
    .action(async ({ client, output }: { client?: boolean; output: DataFormat }, command: Command) => {
      const [{ formatData }, { controllerVersions }] = await Promise.all([
        import('../data.ts'),
        import('../check/controllers.ts'),
      ]);
      const versions: Record<string, string> = { [manifest.name]: `v${manifest.version}` };
      try {
        if (!client) Object.assign(versions, await withCluster(command, controllerVersions));
      } finally {
        print(formatData(versions, output));
      }
    });
}
