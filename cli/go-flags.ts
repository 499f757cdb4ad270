// People write flux's flags as Go reads them: `--prune=true`, `--wait=false`, `-n=apps`.
import type { Command, Option } from 'commander';

const TRUE = /^(1|t|true)$/i;
const FALSE = /^(0|f|false)$/i;

/** A flag of the command, or a global one. */
export function findFlag(command: Command, word: string | undefined): Option | undefined {
  if (word === undefined) return undefined;
  const options = [...command.options, ...(command.parent?.options ?? [])];
  return options.find(({ long, short }) => word === long || word === short);
}

/** The words that are neither flags nor their values. */
export function operandsOf(command: Command, words: string[]): string[] {
  return words.filter(
    (word, index) => !word.startsWith('-') && !findFlag(command, words[index - 1])?.required,
  );
}

export function commandNamedIn(program: Command, words: string[]): Command | undefined {
  const [name] = operandsOf(program, words);
  return program.commands.find((command) => command.name() === name);
}

/** The same command line, as commander reads it. */
export function fromGoSyntax(program: Command, words: string[]): string[] {
  const command = commandNamedIn(program, words) ?? program;
  return words.flatMap((word, index) => {
    const [, name, value] = /^(-[\w-]+)=(.*)$/s.exec(word) ?? [];
    const flag = findFlag(command, name);
    if (!flag || !name || value === undefined || findFlag(command, words[index - 1])?.required) return word;
    if (flag.required || flag.optional) return name === flag.short ? [name, value] : word;
    if (TRUE.test(value)) return name;
    return FALSE.test(value) ? (findFlag(command, `--no-${flag.name()}`)?.long ?? []) : word;
  });
}
