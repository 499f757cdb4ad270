import { posix } from 'node:path';
import { type Origin, TemplateError } from '../arm/template-error.ts';
import type { StagedFile } from '../bicep/stage/stage.ts';
import { locate } from '../bicep/text-file.ts';
import { asFailure, type Failure, stalled } from '../base/failure.ts';
import type { Arguments } from './values/bind.ts';
import type { CompiledFile } from './compile/compile-file.ts';

/** The line of a declaration or, inside a module from a registry, of the nearest one that has a line. */
export function locateOrigin(
  { templateFile, selected }: CompiledFile,
  { modules, kind, name, importedFrom }: Origin,
): string {
  let location = locate(selected, selected.scan.usings[0]?.start ?? 0);
  let file = templateFile;
  // A resource that is declared inside another is named `parent::child`, and an import may be `_1.name`.
  const path = [
    ...modules.map((symbol) => `module ${symbol}`),
    `${kind} ${name.replace(/.*::|^_\d+\./, '')}`,
  ];
  for (const [index, key] of path.entries()) {
    const isImported = importedFrom !== undefined || /^_\d+\./.test(name) || !declares(file, key);
    if (file && index === modules.length && isImported) file = findImported(file, key, importedFrom) ?? file;
    const document = file?.document;
    if (document === undefined) break;
    const { declarations } = document.scan;
    // A nested deployment that is written as a resource compiles to the same as a module.
    location = locate(
      document,
      declarations.get(key) ?? declarations.get(key.replace(/^module /, 'resource ')) ?? 0,
    );
    file = file?.modules.get(modules[index] ?? '');
  }
  return location;
}

/** What follows a message about a declaration in a module. Many may call that module, so its own line is not enough. */
export function describeCallers(file: CompiledFile, { modules }: Origin): string {
  const callers = modules.map((name, index) =>
    locateOrigin(file, { modules: modules.slice(0, index), kind: 'module', name }),
  );
  return callers.length === 0 ? '' : ` (called from ${[...new Set(callers)].reverse().join(', from ')})`;
}

function declares(file: StagedFile | undefined, key: string): boolean {
  return file?.document?.scan.declarations.has(key) === true;
}

/** Bicep gives the staged path of the file that declares a function. A variable's is known if only one declares it. */
function findImported(
  { imports }: StagedFile,
  key: string,
  path: string | undefined,
): StagedFile | undefined {
  // A set visits what is added while it is being iterated, and each file once.
  const reached = new Set(imports);
  for (const file of reached) for (const further of file.imports) reached.add(further);
  const found = [...reached].filter((file) =>
    path === undefined
      ? /^(var|type) /.test(key) && declares(file, key)
      : posix.basename(file.name) === posix.basename(path),
  );
  return found.length === 1 ? found[0] : undefined;
}

/** Where an unsupported construct is written. A Key Vault reference is in the parameter file. */
export function locateUnsupported(file: CompiledFile, bound: Arguments, origin: Origin): string {
  const argument =
    origin.kind === 'param' && origin.modules.length === 0 ? bound.get(origin.name) : undefined;
  return argument?.keyVault ? argument.origin() : locateOrigin(file, origin);
}

export function templateFailure(file: CompiledFile, bound: Arguments, thrown: unknown): Failure {
  if (!(thrown instanceof TemplateError)) return asFailure(thrown);
  const { origin, problem, message } = thrown;
  const declared = locateOrigin(file, origin);
  if (problem === 'limit') return stalled('LimitExceeded', `${declared}: ${message}`);
  if (problem === 'unsupported') {
    const at = locateUnsupported(file, bound, origin);
    return stalled(
      'BuildFailed',
      `${at}: the Direct engine cannot run ${message}: set engine to Radius, or move this into a recipe`,
    );
  }
  if (problem === 'unknown') {
    return stalled(
      'BuildFailed',
      `${declared}: ${message} is not known here: remove it, or set engine to Radius if you know that Radius's engine runs it`,
    );
  }
  if (problem === 'invalid')
    return stalled(
      'BuildFailed',
      `${declared}: "${origin.name}" cannot be evaluated: ${message}${describeCallers(file, origin)}`,
    );

  const caller = origin.modules.at(-1);
  const given =
    caller === undefined
      ? (bound.get(origin.name)?.origin() ?? locate(file.selected, file.selected.scan.usings[0]?.start ?? 0))
      : locateOrigin(file, { modules: origin.modules.slice(0, -1), kind: 'module', name: caller });
  const isAlone = caller === undefined && file.parameters === undefined && !bound.has(origin.name);
  return stalled(
    'InvalidParameters',
    isAlone ? `${declared}: ${message}` : `${given}: ${message} (declared at ${declared})`,
  );
}
