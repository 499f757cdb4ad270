// A preview may be unable to read a Secret or ConfigMap of `envFrom`. As with a hidden Secret of parameters, that is
// taken to set what is secure, and what would otherwise lack a value.
import { Unknown } from '../../arm/value.ts';
import { declarationsOf } from '../../bicep/scan/declarations.ts';
import { secretValues } from '../../bicep/scan/taint.ts';
import type { CompiledFile } from '../compile/compile-file.ts';
import type { Arguments, ReleaseValue } from './bind.ts';
import { secureParameters } from './secure-parameters.ts';

/** Makes unknown each value that a parameter file computes from a variable which is taken to be hidden. */
export function forgetHiddenVariables(
  file: CompiledFile,
  bound: Arguments,
  { variables, values }: { variables: ReadonlyMap<string, string>; values: ReleaseValue[] },
): void {
  const documents = (file.parameters?.files ?? []).flatMap(({ document }) => document ?? []);
  const unset = documents
    .flatMap(({ scan }) => scan.variableReads)
    .filter(({ name }) => !variables.has(name.value));
  if (unset.length === 0) return;

  const declarations = declarationsOf(documents);
  const computedFrom = (reads: typeof unset): Set<string> =>
    secretValues(declarations, {
      variables: new Set(reads.map(({ name }) => name.value)),
      parameters: new Map(),
    });
  const hidden = computedFrom(unset.filter(({ hasDefault }) => !hasDefault))
    .union(computedFrom(unset).intersection(secureParameters(file.template)))
    .difference(new Set(values.map(({ name }) => name)));
  for (const [name, argument] of bound) {
    if (hidden.has(name)) bound.set(name, { ...argument, value: new Unknown() });
  }
}
