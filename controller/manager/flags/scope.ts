import { type Command, InvalidArgumentError, Option } from 'commander';
import type { KubeconfigPolicy } from '../../../pkg/kube/kubeconfig/inline.ts';
import { type LabelSelector, parseLabelSelector } from '../../../pkg/kube/label-selector.ts';
import { errorMessage } from '../../../pkg/base/thrown.ts';
import { parseTrustedNamespaces, type Trust } from '../../../release/trust.ts';
import { booleanOption } from './parsers.ts';

/** Which objects the controller serves, and what they may ask of it. All but `--trusted-namespaces` are Flux's own flags. */
export interface ScopeFlags extends KubeconfigPolicy, Partial<Trust> {
  watchAllNamespaces: boolean;
  watchLabelSelector: LabelSelector;
  noCrossNamespaceRefs: boolean;
}

export function addScopeFlags(command: Command): void {
  command
    .addOption(
      booleanOption('--watch-all-namespaces', "serve every namespace, not only the controller's", true),
    )
    .addOption(
      new Option('--watch-label-selector <selector>', 'serve only the objects with these labels')
        .argParser(argument(parseLabelSelector))
        .default(parseLabelSelector(''), 'all'),
    )
    .addOption(booleanOption('--no-cross-namespace-refs', 'refuse sources in other namespaces', false))
    .option(
      '--trusted-namespaces <names>',
      "where an object that names no account has the controller's rights; * for all (default: flux-system and the controller's)",
      argument(parseTrustedNamespaces),
    )
    .option('--default-service-account <name>', 'the account of an object that names none')
    .addOption(booleanOption('--insecure-kubeconfig-exec', 'let a kubeConfig run an exec plugin', false))
    .addOption(booleanOption('--insecure-kubeconfig-tls', 'let a kubeConfig skip TLS checks', false));
}

function argument<T>(parse: (text: string) => T): (text: string) => T {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(errorMessage(error));
    }
  };
}
