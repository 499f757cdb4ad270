import { randomUUID } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { parseExactJson } from '../../base/json/exact.ts';
import { type JsonObject, stringifyJson } from '../../base/json/json.ts';
import { unlessAborted } from '../../base/time.ts';
import { BicepPool, type PoolOptions } from '../process/bicep-pool.ts';
import type { Confinement } from '../process/landlock.ts';
import {
  type BicepProcess,
  type Breakdown,
  mayBeOutOfMemory,
  type RawDiagnostic,
  type StagedPaths,
} from '../process/process.ts';
import { type Stage, type StagedFile, stageKey } from './stage.ts';
import { stagedText } from './staged-text.ts';

export interface RunnerOptions extends PoolOptions {
  /** Processes to use in place of new ones. Whoever gives them has to close them. */
  pool?: BicepPool;
  onLookup?: (hit: boolean) => void;
}

export interface Turn {
  /** A file that hung or crashed Bicep is not compiled again until this changes. */
  attempt: string;
  /** Who asks. Its files are compiled one at a time, so it cannot keep every Bicep busy. */
  owner?: string;
}

export type RunResult =
  /** The output is shared with other callers, so it must not be changed. */
  | { kind: 'answered'; output: JsonObject | undefined; size: number; diagnostics: RawDiagnostic[] }
  | { kind: 'too large' }
  | Breakdown;

interface Remembered {
  result: RunResult;
  size: number;
}

const CACHED_CHARACTERS = 16_000_000;
/** A compiled file holds all its modules, and may be this many times as large as one file. */
const COMPILED_GROWTH = 2;

/** For an expression such as `first([])`, Bicep writes the word `undefined`, which is not JSON. */
function parseOutput(text: string): JsonObject {
  return parseExactJson(text.replace(/(?<=^ *|": )undefined(?=,?$)/gm, 'null')) as JsonObject;
}

/** Runs Bicep on stages, once for each content. */
export class StageRunner {
  readonly #options: RunnerOptions;
  readonly #pool: BicepPool;
  readonly #compiling = new Map<string, Promise<unknown>>();
  readonly #closing = new AbortController();
  readonly #results = new LRUCache<string, Remembered>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ size }) => size + 500,
  });

  constructor(options: RunnerOptions) {
    this.#options = options;
    this.#pool = options.pool ?? new BicepPool(options);
  }

  get confinement(): Confinement | undefined {
    return this.#pool.starter.confinement;
  }

  get version(): string | undefined {
    return this.#pool.starter.version;
  }

  async run(stage: Stage, { attempt, owner = '' }: Turn, caller: AbortSignal): Promise<RunResult> {
    const signal = AbortSignal.any([caller, this.#closing.signal]);
    const key = stageKey(stage);
    let result = this.#recall(key, attempt);
    this.#options.onLookup?.(result !== undefined);
    const job = async (bicep: BicepProcess): Promise<RunResult | undefined> => {
      // Another caller got there first. Waiting for it here would tie up a second Bicep.
      if (this.#compiling.has(key) || this.#recall(key, attempt)) return undefined;
      const compiling = this.#compile(bicep, stage, key, attempt).finally(() => this.#compiling.delete(key));
      this.#compiling.set(
        key,
        compiling.catch(() => undefined),
      );
      return compiling;
    };
    while (result === undefined) {
      await unlessAborted(this.#compiling.get(key) ?? Promise.resolve(), signal);
      result = this.#recall(key, attempt) ?? (await this.#pool.run(owner, job, signal));
    }
    return result;
  }

  async close(): Promise<void> {
    this.#closing.abort(new Error('shutting down'));
    if (this.#pool !== this.#options.pool) await this.#pool.close();
  }

  #recall(key: string, attempt: string): RunResult | undefined {
    return (this.#results.get(key) ?? this.#results.get(`${key} ${attempt}`))?.result;
  }

  async #compile(bicep: BicepProcess, stage: Stage, key: string, attempt: string): Promise<RunResult> {
    const { root, cache } = bicep.workspace;
    // A warm Bicep remembers the content of paths that it has seen, so no later compile may know this one.
    const folder = join(root, `stage-${randomUUID()}`);
    try {
      const raw = await bicep.compile(await this.#write(stage, folder, cache), this.#closing.signal);
      if (raw.kind !== 'answered') {
        // A hang or crash may be bad luck, so it is remembered for one attempt only.
        this.#results.set(`${key} ${attempt}`, { result: raw, size: 0 });
        return raw;
      }
      const size = raw.output?.length ?? 0;
      if (size > this.#options.limits.fileBytes * COMPILED_GROWTH) {
        this.#results.set(key, { result: { kind: 'too large' }, size: 0 });
        return { kind: 'too large' };
      }
      const output = raw.output === undefined ? undefined : parseOutput(raw.output);
      const result: RunResult = { kind: 'answered', output, size, diagnostics: raw.diagnostics };
      const slot = mayBeOutOfMemory(raw) ? `${key} ${attempt}` : key;
      this.#results.set(slot, { result, size: size + 300 * raw.diagnostics.length });
      return result;
    } finally {
      // The next compile may be another release's, and the cache holds copies of this one's extensions.
      await Promise.all([folder, cache].map((path) => rm(path, { recursive: true, force: true })));
    }
  }

  async #write({ files, configs }: Stage, folder: string, cacheRootDirectory: string): Promise<StagedPaths> {
    const configPaths: string[] = [];
    for (const [index, config] of configs.entries()) {
      const path = join(folder, `c${index}`, 'bicepconfig.json');
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, stringifyJson({ ...config, cacheRootDirectory }));
      configPaths.push(path);
    }
    const names = new Set(files.map(({ name }) => name));
    const pathOf = ({ name }: StagedFile): string => join(folder, name);
    for (const file of files) {
      const { document, edits, content } = file;
      await writeFile(pathOf(file), document ? stagedText(document, edits, names) : await content.read());
    }
    const [entry, ...reached] = files;
    return [pathOf(entry), ...reached.map(pathOf), ...configPaths];
  }
}
