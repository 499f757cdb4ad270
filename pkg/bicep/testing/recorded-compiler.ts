import { gzipSync } from 'node:zlib';
import { stalled } from '../../base/failure.ts';
import { type JsonObject, parseJson, stringifyJson } from '../../base/json/json.ts';
import { LIMITS } from '../../base/limits.ts';
import { memoryFile } from '../../base/source/memory-tree.ts';
import { type Compiled, Compiler, type CompileRequest } from '../compiler.ts';
import { type Diagnostic, formatDiagnostic, translateDiagnostics } from '../diagnostics.ts';
import { isParameterFile } from '../stage/paths.ts';
import { planStage } from '../stage/stage.ts';
import type { Recording } from './recordings.ts';

/** Serves for any extension's types, which nothing reads here. */
export const EMPTY_ARCHIVE = gzipSync('');

/** A stand-in for the compiler. It scans and stages a case's files for real, and answers from the case's recording. */
export class RecordedCompiler extends Compiler {
  /** The text of each caller with which Bicep was to check values. No answer to those is recorded. */
  readonly diagnosed: string[] = [];
  readonly #recording: Recording;
  readonly #forParameters: Compiler | undefined;

  /** `forParameters` compiles the parameter file, for a case where its staged text is not the one that was recorded. */
  constructor(recording: Recording, forParameters?: Compiler) {
    super({ bicepPath: '', folder: '', limits: LIMITS, bicepProcesses: 1, allowedRegistries: [] });
    this.#recording = recording;
    this.#forParameters = forParameters;
  }

  override async compile(request: CompileRequest, signal: AbortSignal): Promise<Compiled> {
    const { document, variables, secrets } = request;
    if (this.#forParameters && isParameterFile(document.path))
      return this.#forParameters.compile(request, signal);
    const radiusTypes = memoryFile(EMPTY_ARCHIVE);
    const stage = await planStage(document, { documents: this.documents, variables, radiusTypes });
    const answer = this.#recording[isParameterFile(document.path) ? 'parametersAlone' : 'template'];
    if ('threw' in answer) throw new Error(answer.threw);

    const staged = (path: string): string =>
      `/${stage.files.find(({ label }) => label === path)?.name ?? ''}`;
    const raw = answer.diagnostics.map((each) => ({ ...each, source: staged(each.source) }));
    const diagnostics = translateDiagnostics(raw, stage, variables, secrets);
    const told = (wanted: Diagnostic['level']): string[] =>
      diagnostics.filter(({ level }) => level === wanted).map(formatDiagnostic);
    if (told('Error').length > 0) throw stalled('BuildFailed', told('Error').join('\n'));

    const text = stringifyJson(answer.output).replace(/(?<="sourceTemplate":")[^"]+/g, staged);
    const output = parseJson(text) as JsonObject;
    return { output, size: text.length, files: stage.files, warnings: told('Warning'), notices: [] };
  }

  override diagnose({ document }: CompileRequest): Promise<Diagnostic[]> {
    this.diagnosed.push(document.text);
    return Promise.resolve([]);
  }
}
