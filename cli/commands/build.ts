import { Command, Option } from 'commander';
import type { BuildOptions } from '../build/request.ts';
import { repeated, repeatedPair } from '../flags.ts';
import { log, print } from '../output.ts';
import { annotations } from '../review/github.ts';
import { addReviewFlags, choiceOf } from '../review/options.ts';
import { conclude, concludingOnFailure } from '../review/outcome.ts';

type Flags = Omit<BuildOptions, 'choice'> & { name?: string; output: 'yaml' | 'json' | 'github' };

export function buildCommand(): Command {
  const command = new Command('build')
    .description(
      'Render a folder, a file or a release as the controller would, without a cluster, and print the resources',
    )
    .argument('[path]', 'a folder, a parameter file or a template; with --release, the root of its sourceRef')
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
    .option('--group <name>', "the Radius resource group (default: the release's, else default)")
    .option('--environment <name or ID>', "the value of a template's environment parameter")
    .option('--application <name or ID>', "the value of a template's application parameter")
    .option('--include <glob>', 'choose parameter files under the path (repeatable)', repeated)
    .option('--exclude <glob>', 'leave out parameter files under the path (repeatable)', repeated)
    .option('--name <name>', 'which release, if the files of --release hold several');
  return addReviewFlags(command)
    .addOption(
      new Option('-o, --output <format>', 'the output format')
        .choices(['yaml', 'json', 'github'])
        .default('yaml'),
    )
    .action(async (path: string | undefined, flags: Flags) => {
      // Loaded on demand, so that --help is quick.
      const [{ renderLocal }, { strictly }, { stringifyJson }, { toYamlDocuments }] = await Promise.all([
        import('../build/render-local.ts'),
        import('../review/remarks.ts'),
        import('../../pkg/base/json/json.ts'),
        import('../../pkg/base/json/yaml.ts'),
      ]);
      const { output } = flags;
      const choice = await choiceOf(command, flags.name);
      const found = await concludingOnFailure(renderLocal(path, { ...flags, choice }), output);
      const built = flags.strict ? strictly(found) : found;
      const notices = [...built.notes, ...built.handOffs];
      if (output === 'github') print(annotations('notice', notices));
      else for (const notice of notices) log.action(notice);
      conclude(built, output);
      if (output === 'json') process.stdout.write(`${stringifyJson(built.resources, 2)}\n`);
      if (output === 'yaml') process.stdout.write(toYamlDocuments(built.resources));
    });
}
