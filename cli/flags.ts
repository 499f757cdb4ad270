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

/** For the verbs that serve credentials too. Those that only read also take policies. */
export function kindFlag(...more: 'policy'[]): Option {
  const kinds = ['release', 'credential', ...more];
  const choices = new Intl.ListFormat('en', { type: 'disjunction' }).format(kinds);
  return new Option('--kind <kind>', `${choices} (default: release)`).choices(kinds).argParser((text) => {
    const kind = text
      .toLowerCase()
      .replace(/^radius/, '')
      .replace(/ies$/, 'y')
      .replace(/s$/, '');
    if (!kinds.includes(kind)) throw new InvalidArgumentError(`Give ${choices}.`);
    return kind;
  });
}
