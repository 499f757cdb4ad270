import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { type JsonObject, parseJson, stringifyJson } from '../json/json.ts';
import { Failure } from '../runtime/failure.ts';
import { errorMessage } from '../runtime/thrown.ts';
import { DeadlineExceeded, unlessAborted } from '../runtime/time.ts';
import { BicepProcess, type ProcessOptions, type RawDiagnostic, type RawResult } from './process.ts';
import { type Stage, stageKey } from './stage.ts';
import { applyEdits } from './text.ts';

export interface RunnerOptions extends ProcessOptions {
  onLookup?: (hit: boolean) => void;
}

export type RunResult =
  /** The output is shared with other callers, so it must not be changed. */
  | { kind: 'answered'; output: JsonObject | undefined; diagnostics: RawDiagnostic[] }
  | { kind: 'hung' }
  | { kind: 'crashed'; cause: string };

interface Remembered {
  result: RunResult;
  size: number;
  /** A hang or crash may be bad luck, so it is remembered for one attempt only. */
  attempt?: string;
}

export const RESTORE_FAILED = 'BCP192';
const CACHED_CHARACTERS = 16_000_000;

/** For an expression such as `first([])`, Bicep writes the word `undefined`, which is not JSON. */
function parseOutput(text: string): JsonObject {
  return parseJson(text.replace(/(?<=^ *|": )undefined(?=,?$)/gm, 'null')) as JsonObject;
}

/** Runs Bicep on stages, one at a time so that a crash has one culprit, and once for each content. */
export class StageRunner {
  readonly #options: RunnerOptions;
  readonly #process: BicepProcess;
  readonly #oneAtATime = pLimit(1);
  readonly #closing = new AbortController();
  readonly #results = new LRUCache<string, Remembered>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ size }) => size + 500,
  });

  constructor(options: RunnerOptions) {
    this.#options = options;
    this.#process = new BicepProcess(options);
  }

  has(stage: Stage, attempt: string): boolean {
    return this.#recall(stageKey(stage), attempt) !== undefined;
  }

  async run(stage: Stage, attempt: string, signal: AbortSignal): Promise<RunResult> {
    const key = stageKey(stage);
    const known = this.#recall(key, attempt);
    this.#options.onLookup?.(known !== undefined);
    if (known) return known;
    const turn = this.#oneAtATime(async () => {
      // The caller's files are only readable until it gives up.
      signal.throwIfAborted();
      return this.#recall(key, attempt) ?? this.#compile(stage, key, attempt);
    });
    return unlessAborted(turn, signal);
  }

  async close(): Promise<void> {
    this.#closing.abort(new Error('shutting down'));
    await this.#oneAtATime(() => this.#process.stop());
  }

  #recall(key: string, attempt: string): RunResult | undefined {
    const remembered = this.#results.get(key);
    return (remembered?.attempt ?? attempt) === attempt ? remembered?.result : undefined;
  }

  async #compile(stage: Stage, key: string, attempt: string): Promise<RunResult> {
    // Named by content, because a warm Bicep never rereads the config of a path that it has seen.
    const folder = join(this.#options.folder, key.slice(0, 32));
    try {
      await this.#write(stage, folder);
      const raw = await this.#askTwice(join(folder, stage.files[0].name), stage);
      if ('kind' in raw) {
        if (!stage.usesRegistry) this.#results.set(key, { result: raw, size: 0, attempt });
        return raw;
      }
      const output = raw.output === undefined ? undefined : parseOutput(raw.output);
      const result: RunResult = { kind: 'answered', output, diagnostics: raw.diagnostics };
      // Bicep itself would remember a failed restore for half an hour.
      if (raw.diagnostics.some(({ code }) => code === RESTORE_FAILED)) await this.#process.stop();
      else this.#results.set(key, { result, size: (raw.output?.length ?? 0) + 300 * raw.diagnostics.length });
      return result;
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** The process may have died or frozen for reasons of its own, so a new one gets a second try. */
  async #askTwice(path: string, stage: Stage): Promise<RawResult | Exclude<RunResult, { kind: 'answered' }>> {
    for (let isLastTry = false; ; isLastTry = true) {
      try {
        return await this.#process.compile(path, this.#closing.signal);
      } catch (error) {
        if (error instanceof Failure || this.#closing.signal.aborted) throw error;
        const hung = error instanceof DeadlineExceeded;
        if (hung && (isLastTry || stage.usesRegistry)) return { kind: 'hung' };
        if (isLastTry) return { kind: 'crashed', cause: errorMessage(error) };
      }
    }
  }

  async #write({ files, configs }: Stage, folder: string): Promise<void> {
    const cacheRootDirectory = join(this.#options.folder, 'bicep-cache');
    for (const [index, config] of configs.entries()) {
      await mkdir(join(folder, `c${index}`), { recursive: true });
      await writeFile(
        join(folder, `c${index}`, 'bicepconfig.json'),
        stringifyJson({ ...config, cacheRootDirectory }),
      );
    }
    for (const { name, document, edits, content } of files) {
      await writeFile(join(folder, name), document ? applyEdits(document.text, edits) : await content.read());
    }
  }
}
