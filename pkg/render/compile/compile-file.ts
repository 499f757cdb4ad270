import { posix } from 'node:path';
import { nestedTemplate, resourceDefinitions, type Template } from '../../arm/template.ts';
import type { Compiled, Compiler, CompileRequest } from '../../bicep/compiler.ts';
import type { Document } from '../../bicep/scan/document.ts';
import { buildFailed, locate } from '../../bicep/text-file.ts';
import { refuseEmptyTemplate } from '../../bicep/scan/mishaps.ts';
import { UnsetVariables } from '../../bicep/stage/mend.ts';
import { isParameterFile } from '../../bicep/stage/paths.ts';
import { isRegistryReference } from '../../bicep/registry/address.ts';
import { type FindShared, NO_TEMPLATE_SPECS, type StagedFile } from '../../bicep/stage/stage.ts';
import { stalled } from '../../base/failure.ts';
import { errorMessage } from '../../base/thrown.ts';
import { describePlace, extensionOf, type Place } from '../../base/source/tree.ts';
import { withExtensionConfigs } from './extension-configs.ts';
import { checkRegistryTemplate, findInSources, findTemplate, type TemplateSource } from './find-template.ts';
import { type ModuleCall, moduleCaller } from './module-caller.ts';
import { secureParameters } from '../values/secure-parameters.ts';

export interface CompileOptions extends Omit<CompileRequest, 'document' | 'secrets' | 'findShared'> {
  compiler: Compiler;
  templateSources: TemplateSource[];
  /** The names of the variables that come from Secrets. */
  secretVariables?: ReadonlySet<string>;
  /** There are more variables than these, which a preview may not read. */
  lacksVariables?: boolean;
  signal: AbortSignal;
}

/** A deployment's template and parameter file, compiled apart. */
export interface CompiledFile {
  template: Template;
  /** Leads from a declaration to its line. Absent for a template from a registry. */
  templateFile: StagedFile | undefined;
  call: ModuleCall;
  /** All that the template reaches, the archives of its extensions included. */
  reached: StagedFile[];
  /** The file that the release selected. */
  selected: Document;
  /** Absent for a template that is deployed alone. */
  parameters: Compiled | undefined;
  warnings: string[];
  /** What it keeps in memory, each with its size. Files that compile alike share these. */
  held: [object, number][];
}

/** Undefined for a file that says `using none`. `found` is told where the template is, even if it then fails. */
export async function compileFile(
  place: Place,
  options: CompileOptions,
  found: (template: Place) => void,
): Promise<CompiledFile | undefined> {
  const { compiler, templateSources, signal } = options;
  const selected = await readDocument(place, compiler);
  if (!isParameterFile(place.path)) {
    if (templateSources.length > 0 && !templateSources.some(({ source }) => source === place.source)) {
      const message = `${describePlace(place)} is a template outside templateSources: list its source there, or name a parameter file`;
      throw stalled('TemplateNotFound', message);
    }
    found(place);
    return { ...(await compileTemplate(place, options)), selected, parameters: undefined };
  }

  const [using] = selected.scan.usings;
  if (using === undefined) throw buildFailed(selected, 0, missingUsing(selected));
  const { path, start } = using;
  if (path === undefined) return undefined;

  const isRemote = isRegistryReference(path);
  if (/^ts[:/]/.test(path)) throw buildFailed(selected, start, NO_TEMPLATE_SPECS);
  if (isRemote) checkRegistryTemplate(selected, start, templateSources);
  const target = isRemote
    ? { source: place.source, path }
    : await findTemplate(selected, { path, start }, templateSources);
  found(target);
  if (isParameterFile(target.path))
    throw buildFailed(
      selected,
      start,
      'using must name a template: to build on another parameter file, write extends',
    );

  const template = isRemote
    ? await compileAsModule(
        { beside: selected, target: path, standsFor: () => locate(selected, start) },
        options,
      )
    : await compileTemplate(target, options);
  const secrets = {
    variables: options.secretVariables ?? new Set(),
    parameters: secureParameters(template.template),
  };
  const findShared: FindShared = (from, reference) => findInSources(from, reference, templateSources);
  const request = { ...options, document: selected, secrets, findShared };
  const values = await compiler.compile(request, signal).catch((error: unknown) => {
    if (!options.lacksVariables || !(error instanceof UnsetVariables)) throw error;
    // Bicep needs some text, and this one also passes for a number and for JSON. What comes of it is made unknown.
    const standIns = error.names.map((name) => [name, '0'] as const);
    return compiler.compile({ ...request, variables: new Map([...options.variables, ...standIns]) }, signal);
  });
  return {
    ...template,
    template: withExtensionConfigs(template.template, values),
    selected,
    parameters: values,
    warnings: [...template.warnings, ...values.warnings],
    held: [...template.held, ...heldBy(values)],
  };
}

type CompiledTemplate = Pick<
  CompiledFile,
  'template' | 'templateFile' | 'call' | 'reached' | 'warnings' | 'held'
>;

function heldBy({ output, size, files }: Compiled): CompiledFile['held'] {
  const documents = files.flatMap(({ document }) => document ?? []);
  return [[output, size], ...documents.map(({ scan, text }): [object, number] => [scan, text.length])];
}

async function compileTemplate(place: Place, options: CompileOptions): Promise<CompiledTemplate> {
  const call = { beside: place, target: posix.basename(place.path), standsFor: () => describePlace(place) };
  if (extensionOf(place.path) !== '.bicep') return compileAsModule(call, options);
  const document = await readDocument(place, options.compiler);
  const compiled = await options.compiler.compile({ ...options, document }, options.signal);
  const { output, files, warnings } = compiled;
  for (const file of files) if (file.document) refuseEmptyTemplate(file.document);
  return { template: output, templateFile: files[0], call, reached: files, warnings, held: heldBy(compiled) };
}

const MISSING_PARAMETERS = /BCP035: .* required properties: "(.*)"\./;

async function compileAsModule(call: ModuleCall, options: CompileOptions): Promise<CompiledTemplate> {
  const { compiler, signal } = options;
  const passing = async (names: string[]): Promise<Compiled> => {
    const document = await moduleCaller(
      call,
      names.map((name) => [name, "any('')"]),
      compiler,
    );
    return compiler.compile({ ...options, document }, signal);
  };
  // A caller must pass each required parameter, and only Bicep's complaint tells which those are.
  const compiled = await passing([]).catch((error: unknown) => {
    const [, names] = MISSING_PARAMETERS.exec(errorMessage(error)) ?? [];
    if (names === undefined) throw error;
    return passing(names.split('", "'));
  });
  const [module] = resourceDefinitions(compiled.output).values();
  return {
    template: (module && nestedTemplate(module)) ?? {},
    templateFile: compiled.files[0].modules.get('target'),
    call,
    reached: compiled.files,
    // The compiler's own would be about the caller.
    warnings: compiled.notices,
    held: heldBy(compiled),
  };
}

async function readDocument(place: Place, compiler: Compiler): Promise<Document> {
  const file = await place.source.tree.file(place.path);
  if (file === undefined) throw stalled('PathNotFound', `${describePlace(place)} does not exist`);
  return compiler.documents.read(place, file);
}

function missingUsing({ text }: Document): string {
  if (text.trim() === '')
    return "the file is empty: start it with using './app.bicep', or delete it to remove its resources";
  return "the file names no template: start it with using './app.bicep', in single quotes";
}
