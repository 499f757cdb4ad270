import type { JsonObject } from '../json/json.ts';
import { failed, type Failure, stalled } from '../runtime/failure.ts';
import { limitExceeded } from '../runtime/limits.ts';
import { describePlace, type SourceFile } from '../source/tree.ts';
import { tooDeep, tooMuchMemory } from './bounds.ts';
import { type Diagnostic, formatDiagnostic, translateDiagnostics, withUserNames } from './diagnostics.ts';
import { type Document, DocumentReader } from './document.ts';
import { buildFailed } from './text-file.ts';
import { isMisplacedExtensions, MISPLACED_EXTENSIONS_REMEDY, untypeObject } from './mend.ts';
import {
  RESTORE_FAILED,
  type RunnerOptions,
  type RunResult,
  StageRunner,
  type Turn,
} from './stage-runner.ts';
import { planStage, RADIUS_REGISTRY, type Stage } from './stage.ts';

export interface CompilerOptions extends RunnerOptions {
  /** Radius's types, as `bicep publish-extension` packs them. Without it they come from Radius's registry. */
  radiusTypes?: SourceFile;
}

export interface CompileRequest extends Turn {
  document: Document;
  /** All that `readEnvironmentVariable` sees. */
  variables: ReadonlyMap<string, string>;
}

export interface Compiled {
  /** An ARM template or parameters file. It is shared, so it must not be changed. */
  output: JsonObject;
  /** The compiled file, then all that it reaches. */
  files: Stage['files'];
  warnings: string[];
}

/** How long Radius's registry is left alone after it could not be reached. */
const OFFLINE_MS = 600_000;
const MAX_ERRORS = 10;

/** Compiles a template or a parameter file, alone, from a staged copy of the files that it reaches. */
export class Compiler implements AsyncDisposable {
  readonly documents: DocumentReader;
  readonly #options: CompilerOptions;
  readonly #runner: StageRunner;
  #offlineUntil = 0;

  constructor(options: CompilerOptions) {
    this.#options = options;
    this.documents = new DocumentReader(options.limits);
    this.#runner = new StageRunner(options);
  }

  async compile(request: CompileRequest, signal: AbortSignal): Promise<Compiled> {
    const [stage, first] = await this.#runWithFallback(request, signal);
    let { output, diagnostics } = this.#read(request, stage, first);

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
      if (!diagnostics.some(({ level }) => level === 'Error')) {
        const second = await this.#runner.run(stage, request, signal);
        ({ output, diagnostics } = this.#read(request, stage, second));
      }
    }

    if (output === undefined) throw compileFailure(request.document, diagnostics);
    const warnings = diagnostics.filter(({ level }) => level === 'Warning').map(formatDiagnostic);
    return { output, files: stage.files, warnings: [...new Set([...stage.warnings, ...warnings])] };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#runner.close();
  }

  async #runWithFallback(request: CompileRequest, signal: AbortSignal): Promise<[Stage, RunResult]> {
    const { document, variables, attempt } = request;
    const options = {
      documents: this.documents,
      variables,
      limits: this.#options.limits,
      radiusTypes: this.#options.radiusTypes,
    };
    const run = async (stage: Stage): Promise<[Stage, RunResult]> => [
      stage,
      await this.#runner.run(stage, request, signal),
    ];

    const online = await planStage(document, { ...options, offline: false });
    if (!online.usesRadiusRegistry || this.#runner.has(online, attempt)) return run(online);

    const offline = await planStage(document, { ...options, offline: true });
    if (Date.now() >= this.#offlineUntil && !this.#runner.has(offline, attempt)) {
      const [, result] = await run(online);
      if (!missedRadiusRegistry(result)) return [online, result];
      this.#offlineUntil = Date.now() + OFFLINE_MS;
    }
    return run(offline);
  }

  #read(
    { document, variables }: CompileRequest,
    stage: Stage,
    result: RunResult,
  ): { output: JsonObject | undefined; diagnostics: Diagnostic[] } {
    if (result.kind === 'answered') {
      return {
        output: result.output,
        diagnostics: translateDiagnostics(result.diagnostics, stage, variables),
      };
    }
    const file = describePlace(document);
    if (stage.usesRegistry) {
      throw failed(
        'RegistryUnavailable',
        `${file}: Bicep did not finish: check that the registries it names answer`,
      );
    }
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
      case 'crashed':
        throw buildFailed(
          document,
          0,
          `Bicep crashed on this file or one that it uses (${withUserNames(result.cause, stage.files)}): simplify it`,
        );
    }
  }
}

function missedRadiusRegistry(result: RunResult): boolean {
  if (result.kind !== 'answered') return result.kind === 'hung';
  return result.diagnostics.some(
    ({ code, message }) =>
      code === RESTORE_FAILED &&
      message.includes(`${RADIUS_REGISTRY}radius:`) &&
      !message.includes('does not exist'),
  );
}

function compileFailure(document: Document, diagnostics: Diagnostic[]): Failure {
  const errors = diagnostics.filter(({ level }) => level === 'Error');
  const restores = errors.filter(({ code }) => code === RESTORE_FAILED);
  if (restores.length > 0) return failed('RegistryUnavailable', restores.map(formatDiagnostic).join('\n'));
  if (errors.length === 0)
    return buildFailed(document, 0, 'Bicep gave no output and no reason: run bicep build on it');

  const lines = errors.slice(0, MAX_ERRORS).map(formatDiagnostic);
  if (errors.length > MAX_ERRORS) lines.push(`and ${errors.length - MAX_ERRORS} more errors`);
  return stalled('BuildFailed', lines.join('\n'));
}
