import { Command, Option } from 'commander';
import { allowedRegistriesOption } from '../../pkg/bicep/registry/option.ts';
import type { BuildOptions } from '../build/render-local.ts';
import { repeated, repeatedPair } from '../flags.ts';

export function buildCommand(): Command {
  return new Command('build')
    .description(
      'Render a folder or file as the controller would, without a cluster, and print the resources',
    )
    .argument('<path>', 'a folder, a parameter file or a template')
    .option('--template-source <ALIAS=DIR>', 'a checkout that templates come from (repeatable)', repeatedPair)
    .option(
      '--parameter <NAME=VALUE>',
      'a value for every template that declares it (repeatable)',
      repeatedPair,
    )
    .option('--env <NAME=VALUE>', 'a variable for readEnvironmentVariable (repeatable)', repeatedPair)
    .option(
      '--resource-type <file>',
      'a manifest of resource types, for its Bicep extension (repeatable)',
      repeated,
    )
    .option('--group <name>', 'the Radius resource group', 'default')
    .option('--environment <name or ID>', "the value of a template's environment parameter")
    .option('--application <name or ID>', "the value of a template's application parameter")
    .option('--include <glob>', 'choose parameter files under the path (repeatable)', repeated)
    .option('--exclude <glob>', 'leave out parameter files under the path (repeatable)', repeated)
    .option('--bicep-path <file>', 'the Bicep executable', 'bicep')
    .addOption(allowedRegistriesOption())
    .option('--registry-config <file>', 'a Docker config with credentials for private registries')
    .addOption(
      new Option('-o, --output <format>', 'the output format').choices(['yaml', 'json']).default('yaml'),
    )
    .action(async (path: string, options: BuildOptions & { output: 'yaml' | 'json' }) => {
      // Loaded on demand, so that --help is quick.
      const [{ renderLocal }, { stringifyJson }, { toYamlDocuments }] = await Promise.all([
        import('../build/render-local.ts'),
        import('../../pkg/base/json/json.ts'),
        import('../../pkg/base/json/yaml.ts'),
      ]);
      const { resources, handOffs, warnings, errors } = await renderLocal(path, options);
      for (const delegation of handOffs) console.error(`► ${delegation}`);
      for (const warning of warnings) console.error(`⚠️ ${warning}`);
      if (errors.length > 0) throw new Error(errors.join('\n✗ '));
      process.stdout.write(
        options.output === 'json' ? `${stringifyJson(resources, 2)}\n` : toYamlDocuments(resources),
      );
    });
}
