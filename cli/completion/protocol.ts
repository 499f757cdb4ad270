// Cobra's protocol, which flux speaks to its plugins: one candidate a line, then a directive.
import type { Command } from 'commander';
import { fromGoSyntax } from '../go-flags.ts';
import { print } from '../output.ts';
import { type Lookup, suggest } from './suggest.ts';

const OFFER_FILES = ':0';
const OFFER_NO_FILES = ':4';
const PATIENCE_MS = 5000;

export async function printCompletions(program: Command, words: string[]): Promise<void> {
  const { prefix, from, taken = [] } = suggest(program, words);
  if (from === 'files') {
    print(`${OFFER_FILES}\n`);
    return;
  }
  // Half-typed flags and unreachable clusters are usual here, and a prompt is no place for their errors.
  const all = Array.isArray(from) ? from : await lookUp(program, words, from, taken).catch(() => []);
  const candidates = all.filter((candidate) => candidate.startsWith(prefix) && !taken.includes(candidate));
  print([...candidates, OFFER_NO_FILES, ''].join('\n'));
}

async function lookUp(
  program: Command,
  words: string[],
  lookup: Lookup,
  operands: string[],
): Promise<string[]> {
  const finished = words.slice(0, -1);
  if (finished.at(-1)?.match(/^-[^=]*$/)) finished.pop();
  program.exitOverride().configureOutput({ outputError: () => undefined });
  program.parseOptions(fromGoSyntax(program, finished));
  program.setOptionValue('timeout', PATIENCE_MS);
  const { NAMES } = await import('./names.ts');
  return NAMES[lookup](program, operands);
}
