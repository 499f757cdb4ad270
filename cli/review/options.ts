// The flags that `build` and `diff` share.
import type { Command } from 'commander';
import { allowedRegistriesOption } from '../../pkg/bicep/registry/option.ts';
import { type GlobalOptions, namespaceOf } from '../cluster.ts';
import { repeated } from '../flags.ts';
import type { Choice } from './proposal.ts';

export interface ReviewOptions {
  release?: string[];
  policy?: string[];
  strict?: boolean;
  bicepPath: string;
  allowedRegistries?: string[];
  registryConfig?: string;
}

export function addReviewFlags(command: Command): Command {
  return command
    .option(
      '--release <file>',
      'a YAML file with the release, its sources or its ConfigMaps (repeatable)',
      repeated,
    )
    .option(
      '--policy <file>',
      'a YAML file with RadiusPolicies to hold the release to (repeatable)',
      repeated,
    )
    .option('--strict', 'fail on a warning, a hand-off or a path without a parameter file')
    .option('--bicep-path <file>', 'the Bicep executable', 'bicep')
    .addOption(allowedRegistriesOption())
    .option('--registry-config <file>', 'a Docker config with credentials for private registries');
}

export async function choiceOf(command: Command, name: string | undefined): Promise<Choice> {
  const { namespace } = command.optsWithGlobals<GlobalOptions>();
  return { name, namespace, defaultNamespace: await namespaceOf(command) };
}
