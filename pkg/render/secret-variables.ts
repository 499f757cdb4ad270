import { conceal } from '../arm/value.ts';
import type { Document } from '../bicep/document.ts';
import { tokenize } from '../bicep/lexer.ts';
import type { Arguments } from './bind.ts';
import type { CompiledFile } from './compile-file.ts';

interface Declaration {
  name: string;
  readsSecret: boolean;
  words: string[];
}

/**
 * Marks as secret each value that a parameter file computes from a secret variable. Bicep gives only
 * the results, so this follows the names: whatever mentions a secret declaration is secret too.
 */
export function concealSecretVariables(
  { parameters }: CompiledFile,
  bound: Arguments,
  secret: ReadonlySet<string>,
): void {
  const documents = (parameters?.files ?? []).flatMap(({ document }) => document ?? []);
  if (!documents.some(({ scan }) => scan.variableReads.some(({ name }) => secret.has(name.value)))) return;

  const declarations = documents.flatMap((document) => declarationsOf(document, secret));
  const tainted = new Set(declarations.filter(({ readsSecret }) => readsSecret).map(({ name }) => name));
  // A set visits what is added while it is being iterated.
  for (const name of tainted)
    for (const each of declarations) if (each.words.includes(name)) tainted.add(each.name);
  for (const [name, argument] of bound) {
    if (tainted.has(name)) bound.set(name, { ...argument, value: conceal(argument.value) });
  }
}

/** Each one runs from its name to the next one's. */
function declarationsOf({ text, scan }: Document, secret: ReadonlySet<string>): Declaration[] {
  const words = tokenize(text).filter(({ kind }) => kind === 'word');
  const starts = [...scan.declarations].sort(([, a], [, b]) => a - b);
  return starts.map(([key, offset], index) => {
    const isInside = ({ start }: { start: number }): boolean =>
      start > offset && start < (starts[index + 1]?.[1] ?? text.length);
    return {
      name: key.slice(key.indexOf(' ') + 1),
      readsSecret: scan.variableReads.some((read) => isInside(read) && secret.has(read.name.value)),
      words: words.filter(isInside).map(({ value }) => value),
    };
  });
}
