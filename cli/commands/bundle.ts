import { Command } from 'commander';
import { applyPluginParameters } from '../bundle/plugin-parameters.ts';
import type { BundleFlags } from '../bundle/run.ts';
import { namespaceOf } from '../cluster.ts';
import { log, print } from '../output.ts';
import { addReleaseFlags } from '../release-flags.ts';

export function bundleCommand(): Command {
  const bundle = new Command('bundle')
    .description('Print the files that a folder reaches as a ConfigMap, with the release that deploys them')
    .argument('[path]', 'a folder, a parameter file or a template', '.')
    .option('--name <name>', "the name of both objects (default: the Application's, else the folder's)")
    .option(
      '--revision <text>',
      'the revision to report, which may name $ARGOCD_APP_REVISION (default: the digest)',
    )
    .option('--sync-wave <number>', 'the wave in which Argo CD applies the objects')
    .option('--templates-only', 'print only a ConfigMap, of every template under the path')
    .option('--allow-empty', 'accept a path that deploys nothing, which with --prune deletes everything')
    .option('--release <file>', 'a RadiusRelease to start from')
    .option('--spec <YAML>', "more fields of the release's spec")
    .option('--interval <duration>', 'how often the release is checked against Radius (default: 10m)')
    .option('--prune', 'delete resources that leave the files (default: only a deleted release deletes)')
    .option('--no-prune', 'keep resources that leave the files, and also those of a deleted release');
  return addReleaseFlags(bundle).action(async (path: string, _flags: unknown, command: Command) => {
    applyPluginParameters(command, process.env.ARGOCD_APP_PARAMETERS);
    const [{ makeBundle }, { formatStream }] = await Promise.all([
      import('../bundle/run.ts'),
      import('../data.ts'),
    ]);
    const { objects, warnings } = await makeBundle({
      path,
      flags: command.optsWithGlobals<BundleFlags>(),
      defaultNamespace: await namespaceOf(command),
      environment: process.env,
    });
    for (const warning of warnings) log.warning(warning);
    // In one piece, and last: Argo CD prunes what the output lacks.
    print(formatStream(objects, 'yaml'));
  });
}
