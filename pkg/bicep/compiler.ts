import type { JsonObject } from '../base/json/json.ts';
import { type Failure, stalled } from '../base/failure.ts';
import { limitExceeded } from '../base/limits.ts';
import { describePlace, type SourceFile } from '../base/source/tree.ts';
import type { TypeDeclaration } from '../radius/resource-types/manifest.ts';
import { tooDeep, tooMuchMemory } from './scan/bounds.ts';
import {
  type Diagnostic,
  formatDiagnostic,
  MAX_PER_LEVEL,
  translateDiagnostics,
  withUserNames,
} from './diagnostics.ts';
import { explainUnknownTypes } from './extensions/unknown-type.ts';
import { type Document, DocumentReader } from './scan/document.ts';
import { buildFailed } from './text-file.ts';
import { isMisplacedExtensions, MISPLACED_EXTENSIONS_REMEDY, untypeObject } from './stage/mend.ts';
import type { Confinement } from './process/landlock.ts';
import { isParameterFile } from './stage/paths.ts';
import { obtain } from './registry/pull.ts';
import { Registries, type RegistryAccess, type RegistryOptions } from './registry/registries.ts';
import { type RunnerOptions, StageRunner, type Turn } from './stage/stage-runner.ts';
import { type FindShared, planStage, type Stage } from './stage/stage.ts';
import type { Secrets } from './scan/taint.ts';
import { versionHint } from './version.ts';

export interface CompilerOptions extends RunnerOptions, RegistryOptions {
  /** Radius's types, as `bicep publish-extension` packs them. Without it they come from Radius's registry. */
  radiusTypes?: SourceFile;
}

export interface CompileRequest extends Turn {
  document: Document;
  /** All that `readEnvironmentVariable` sees. */
  variables: ReadonlyMap<string, string>;
  /** For a parameter file: what its diagnostics must not quote. */
  secrets?: Secrets;
  registryAccess?: RegistryAccess;
  findShared?: FindShared;
  /** See `StageOptions`. */
  resourceTypes?: TypeDeclaration[];
}

export interface Compiled {
  /** An ARM template or parameters file. It is shared, so it must not be changed. */
  output: JsonObject;
  /** Of the output, as text. */
  size: number;
  /** The compiled file, then all that it reaches. */
  files: Stage['files'];
  warnings: string[];
  /** Those of the warnings that do not come from Bicep. */
  notices: string[];
}

const MAX_ERRORS = 10;

/** Compiles a template or a parameter file, alone, from a staged copy of the files that it reaches. */
export class Compiler implements AsyncDisposable {
  readonly documents: DocumentReader;
  readonly #options: CompilerOptions;
  readonly #runner: StageRunner;
  readonly #registries: Registries;

  constructor(options: CompilerOptions) {
    this.#options = options;
    this.documents = new DocumentReader(options.limits);
    this.#registries = new Registries(options);
    this.#runner = new StageRunner(options);
  }

  /** Undefined until a Bicep has started. */
  get confinement(): Confinement | undefined {
    return this.#runner.confinement;
  }

  /** Such as `0.47.16`. Undefined until a Bicep has started. */
  get bicepVersion(): string | undefined {
    return this.#runner.version;
  }

  async compile(request: CompileRequest, signal: AbortSignal): Promise<Compiled> {
    const stage = await this.#plan(request, signal);
    let { output, size, diagnostics } = await this.#run(request, stage, signal);

    const misplaced = diagnostics.filter(({ code, message }) => isMisplacedExtensions(code, message));
    if (output === undefined && misplaced.length > 0) {
      for (const diagnostic of misplaced) {
        const { file, offset, message } = diagnostic;
        if (file.document) file.edits.push(...untypeObject(file.document, offset));
        stage.warnings.push(
          formatDiagnostic({ ...diagnostic, message: `${message} ${MISPLACED_EXTENSIONS_REMEDY}` }),
        );
      }
      // Any other error in that object would be hidden by the second compile.
      diagnostics = diagnostics.filter((diagnostic) => !misplaced.includes(diagnostic));
      if (!diagnostics.some(({ level }) => level === 'Error'))
        ({ output, size, diagnostics } = await this.#run(request, stage, signal));
    }

    // For an error in a file that a parameter file extends, Bicep still gives an output.
    if (output === undefined || diagnostics.some(({ level }) => level === 'Error')) {
      diagnostics = await explainUnknownTypes(diagnostics, stage.files, request.resourceTypes);
      throw compileFailure(request.document, diagnostics, this.bicepVersion);
    }
    const warnings = diagnostics.filter(({ level }) => level === 'Warning').map(formatDiagnostic);
    return {
      output,
      size,
      files: stage.files,
      notices: stage.warnings,
      warnings: [...new Set([...stage.warnings, ...warnings])],
    };
  }

  /** What Bicep says about the file itself, and not about those that it reaches. */
  async diagnose(request: CompileRequest, signal: AbortSignal): Promise<Diagnostic[]> {
    const stage = await this.#plan(request, signal);
    return (await this.#run(request, stage, signal)).diagnostics.filter(
      ({ file }) => file === stage.files[0],
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#registries.close();
    await this.#runner.close();
  }

  #plan(request: CompileRequest, signal: AbortSignal): Promise<Stage> {
    const { limits, radiusTypes } = this.#options;
    const {
      variables,
      findShared,
      registryAccess: access = { credentials: [], modules: new Map() },
    } = request;
    return planStage(request.document, {
      documents: this.documents,
      limits,
      radiusTypes,
      resourceTypes: request.resourceTypes,
      variables,
      findShared,
      pull: (reference) => obtain(reference, { registries: this.#registries, access, radiusTypes, signal }),
    });
  }

  async #run(
    request: CompileRequest,
    stage: Stage,
    signal: AbortSignal,
  ): Promise<{ output: JsonObject | undefined; size: number; diagnostics: Diagnostic[] }> {
    const { document, variables, secrets } = request;
    const result = await this.#runner.run(stage, request, signal);
    if (result.kind === 'answered')
      return { ...result, diagnostics: translateDiagnostics(result.diagnostics, stage, variables, secrets) };

    const file = describePlace(document);
    const { limits } = this.#options;
    switch (result.kind) {
      case 'hung':
        throw limitExceeded(`${file}: the time to compile it`, limits, 'compileMs', 'split or simplify it');
      case 'too large':
        throw limitExceeded(`${file}: its compiled form`, limits, 'fileBytes', 'split it');
      case 'out of memory':
        throw tooMuchMemory(file, limits);
      case 'too deep':
        throw tooDeep(`${file}, or a file that it uses`, limits);
      case 'read outside':
        throw buildFailed(
          document,
          0,
          'Bicep reached for a file that was not staged, so its answer was discarded: run bicep build on this file, correct its syntax, and keep every path inside the source',
        );
      case 'crashed': {
        // Bicep crashes on some errors in a base file, which it reports when that file is compiled alone.
        const base = stage.files.slice(1).find(({ name }) => isParameterFile(name))?.document;
        if (base) await this.compile({ ...request, document: base }, signal);
        const mayQuoteSecret = secrets !== undefined && secrets.variables.size + secrets.parameters.size > 0;
        const cause =
          mayQuoteSecret || result.cause === undefined
            ? ''
            : ` (${withUserNames(result.cause.slice(0, 500), stage.files)})`;
        throw buildFailed(document, 0, `Bicep crashed on this file or one that it uses${cause}: simplify it`);
      }
    }
  }
}

function compileFailure(document: Document, diagnostics: Diagnostic[], version: string | undefined): Failure {
  const errors = diagnostics.filter(({ level }) => level === 'Error');
  if (errors.length === 0)
    return buildFailed(document, 0, 'Bicep gave no output and no reason: run bicep build on it');

  const lines = errors.slice(0, MAX_ERRORS).map(formatDiagnostic);
  if (errors.length > MAX_ERRORS)
    lines.push(`and ${errors.length >= MAX_PER_LEVEL ? 'many' : errors.length - MAX_ERRORS} more errors`);
  return stalled('BuildFailed', [...lines, ...versionHint(errors, version)].join('\n'));
}
