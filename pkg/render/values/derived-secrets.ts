import { conceal } from '../../arm/value.ts';
import { declarationsOf } from '../../bicep/scan/declarations.ts';
import { secretValues } from '../../bicep/scan/taint.ts';
import type { Arguments } from './bind.ts';
import type { CompiledFile } from '../compile/compile-file.ts';
import { secureParameters } from './secure-parameters.ts';

/** Marks as secret each value that a parameter file computes from a secret variable or a secure parameter. */
export function concealDerivedSecrets(
  file: CompiledFile,
  bound: Arguments,
  variables: ReadonlySet<string>,
): void {
  const documents = (file.parameters?.files ?? []).flatMap(({ document }) => document ?? []);
  const parameters = secureParameters(file.template);
  const holdsSecret = documents.some(
    ({ scan }) =>
      scan.variableReads.some(({ name }) => variables.has(name.value)) ||
      parameters.keys().some((name) => scan.assignments.has(name)),
  );
  if (!holdsSecret) return;

  const secret = secretValues(declarationsOf(documents), { variables, parameters });
  for (const [name, argument] of bound) {
    if (secret.has(name)) bound.set(name, { ...argument, value: conceal(argument.value) });
  }
}
