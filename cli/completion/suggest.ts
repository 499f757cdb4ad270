import type { Command, Option } from 'commander';
import { commandNamedIn, findFlag, operandsOf } from '../go-flags.ts';

/** Names that have to be looked up. */
export type Lookup =
  'releases' | 'credentials' | 'policies' | 'sources' | 'namespaces' | 'contexts' | 'versions' | 'plans';

export interface Suggestion {
  /** What has been typed of the word. Of `--flag=value`, only the value. */
  prefix: string;
  /** Words, each of which may have a tab and a description after it. */
  from: string[] | Lookup | 'files';
  /** Names that the command line has already. */
  taken?: string[];
}

const FLAG_LOOKUPS: Record<string, Lookup> = {
  namespace: 'namespaces',
  'flux-namespace': 'namespaces',
  'release-namespace': 'namespaces',
  context: 'contexts',
  source: 'sources',
  'template-source': 'sources',
  'depends-on': 'releases',
};

const ARGUMENT_LOOKUPS: Record<string, Lookup> = { release: 'releases', version: 'versions', plan: 'plans' };

/** What may stand in place of the last word. */
export function suggest(program: Command, words: string[]): Suggestion {
  const [before, prefix] = [words.slice(0, -1), words.at(-1) ?? ''];
  const command = commandNamedIn(program, before) ?? program;

  const [, inlineFlag, inlineValue] = /^(-[\w-]+)=(.*)$/.exec(prefix) ?? [];
  const flag = findFlag(command, inlineFlag ?? before.at(-1));
  if (flag?.required) return { prefix: inlineValue ?? prefix, from: valuesOf(flag) };

  const help = program.createHelp();
  if (prefix.startsWith('-')) {
    const flags = [...help.visibleOptions(command), ...(command.parent?.options ?? [])];
    return { prefix, from: flags.map(({ long = '', description }) => `${long}\t${description}`) };
  }
  if (command === program)
    return {
      prefix,
      from: help.visibleCommands(program).map((each) => `${each.name()}\t${each.description()}`),
    };

  const taken = operandsOf(command, before).slice(1);
  const last = command.registeredArguments.at(-1);
  const argument = last?.variadic ? last : command.registeredArguments[taken.length];
  const lookup = ARGUMENT_LOOKUPS[argument?.name() ?? ''];
  if (lookup && /(^| )--kind[ =](radius)?credential/i.test(before.join(' ')))
    return { prefix, from: 'credentials', taken };
  if (lookup && /(^| )--kind[ =](radius)?polic/i.test(before.join(' ')))
    return { prefix, from: 'policies', taken };
  if (lookup) return { prefix, from: lookup, taken };
  return {
    prefix,
    from: /^(path|manifest)$/.test(argument?.name() ?? '') ? 'files' : (argument?.argChoices ?? []),
  };
}

function valuesOf(flag: Option): Suggestion['from'] {
  if (/<file>|DIR>/.test(flag.flags)) return 'files';
  return flag.argChoices ?? FLAG_LOOKUPS[flag.name()] ?? [];
}
