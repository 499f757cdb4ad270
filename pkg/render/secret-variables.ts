import { conceal } from '../arm/value.ts';
import { declarationsOf, secretNames } from '../bicep/scan/taint.ts';
import type { Arguments } from './bind.ts';
import type { CompiledFile } from './compile-file.ts';

/** Marks as secret each value that a parameter file computes from a secret variable. */
export function concealSecretVariables(
  { parameters }: CompiledFile,
  bound: Arguments,
  variables: ReadonlySet<string>,
): void {
  const documents = (parameters?.files ?? []).flatMap(({ document }) => document ?? []);
  if (!documents.some(({ scan }) => scan.variableReads.some(({ name }) => variables.has(name.value)))) return;

  const secret = secretNames(declarationsOf(documents), { variables, parameters: new Set() });
  for (const [name, argument] of bound) {
    if (secret.has(name)) bound.set(name, { ...argument, value: conceal(argument.value) });
  }
}
