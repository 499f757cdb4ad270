// Flags that several commands have.
import { InvalidArgumentError, Option } from 'commander';
import { errorMessage } from '../pkg/base/thrown.ts';
import { parseTrustedNamespaces } from '../release/trust.ts';

export type DataFormat = 'json' | 'yaml';

export function outputFlag(...more: string[]): Option {
  return new Option('-o, --output <format>', 'print data in this format').choices(['json', 'yaml', ...more]);
}

export function allNamespacesFlag(): Option {
  return new Option('-A, --all-namespaces', 'look in every namespace');
}

export function labelSelectorFlag(): Option {
  return new Option('-l, --label-selector <selector>', 'only those with these labels, as in team=shop');
}

export function watchFlag(): Option {
  return new Option('-w, --watch', 'go on printing changes');
}

export function trustedNamespacesFlag(description: string): Option {
  return new Option('--trusted-namespaces <names>', description).argParser((text) => {
    try {
      return parseTrustedNamespaces(text);
    } catch (error) {
      throw new InvalidArgumentError(errorMessage(error));
    }
  });
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function commaSeparated(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',')];
}

export function repeatedPair(text: string, earlier: [string, string][] = []): [string, string][] {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return [...earlier, [text.slice(0, equals), text.slice(equals + 1)]];
}

/** For the verbs that serve both kinds. */
export function kindFlag(): Option {
  return new Option('--kind <kind>', 'release, the default, or credential')
    .choices(['release', 'credential'])
    .argParser((text) => {
      const [, kind] = /^(?:radius)?(release|credential)s?$/.exec(text.toLowerCase()) ?? [];
      if (kind === undefined) throw new InvalidArgumentError('Give release or credential.');
      return kind;
    });
}
