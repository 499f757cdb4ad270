import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Bicep } from 'bicep-node';
import { failed } from '../../base/failure.ts';
import type { Limits } from '../../base/limits.ts';
import { errorMessage } from '../../base/thrown.ts';
import { DeadlineExceeded, unlessAborted, withDeadline } from '../../base/time.ts';
import { killLaunched, lastWords, writeLauncher } from './launcher.ts';

export interface RawDiagnostic {
  source: string;
  range: { start: { line: number; char: number } };
  level: 'Info' | 'Warning' | 'Error';
  code: string;
  message: string;
}

export interface Answer {
  kind: 'answered';
  /** The compiled JSON, absent after an error. */
  output: string | undefined;
  diagnostics: RawDiagnostic[];
}

/** Why there is no answer. */
export type Breakdown = { kind: 'hung' | 'out of memory' | 'too deep' } | { kind: 'crashed'; cause: string };

export interface ProcessOptions {
  /** A path, or a name on PATH. */
  bicepPath: string;
  /** A private folder, which is also Bicep's home. */
  folder: string;
  limits: Limits;
}

/** Bicep remembers every folder that it has seen, so its memory grows until it is replaced. */
const COMPILES_PER_PROCESS = 1000;
const START_TIMEOUT_MS = 60_000;
const PING_TIMEOUT_MS = 15_000;

const OUT_OF_MEMORY = /System\.OutOfMemoryException|^Out of memory|Insufficient memory to continue/;
const STACK_OVERFLOW = /^Stack overflow|Insufficient ?(Execution)?Stack/im;

let starts = 0;

interface Running {
  bicep: Bicep;
  launcher: string;
  compiles: number;
}

/** A warm Bicep. After a compile that hangs or dies, the next one gets a new process. One call at a time. */
export class BicepProcess {
  readonly #options: ProcessOptions;
  /** Where it unpacks extensions. It goes with the process, or it would only grow. */
  readonly cache: string;
  #running: Running | undefined;
  #stopped: Promise<unknown> = Promise.resolve();

  constructor(options: ProcessOptions) {
    this.#options = options;
    this.cache = join(options.folder, `cache-${starts++}`);
  }

  async compile(path: string, signal: AbortSignal): Promise<Answer | Breakdown> {
    await this.#stopIfUnresponsive(signal);
    const isUsed = this.#running !== undefined;
    const result = await this.#compile(path, signal);
    // What earlier files left in the process, or took of its heap, is not this file's fault.
    const isInDoubt = result.kind === 'crashed' || (isUsed && result.kind === 'out of memory');
    return isInDoubt ? this.#compile(path, signal) : result;
  }

  async stop(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    if (running) {
      this.#stopped = killLaunched(running.launcher)
        .then(() => {
          running.bicep.dispose();
          return rm(this.cache, { recursive: true, force: true });
        })
        .catch(() => undefined);
    }
    await this.#stopped;
  }

  async #stopIfUnresponsive(signal: AbortSignal): Promise<void> {
    const bicep = this.#running?.bicep;
    if (bicep === undefined) return;
    try {
      await withDeadline(PING_TIMEOUT_MS, signal, (bounded) => unlessAborted(bicep.version(), bounded));
    } catch {
      await this.stop();
      signal.throwIfAborted();
    }
  }

  async #compile(path: string, signal: AbortSignal): Promise<Answer | Breakdown> {
    const running = (this.#running ??= await this.#start(signal));
    const result = await withDeadline(this.#options.limits.compileMs, signal, (bounded) =>
      unlessAborted(request(running.bicep, path), bounded),
    ).then(unlessOutOfMemory, (error: unknown) => explain(error, running));
    if (result.kind !== 'answered' || ++running.compiles >= COMPILES_PER_PROCESS) await this.stop();
    signal.throwIfAborted();
    return result;
  }

  async #start(signal: AbortSignal): Promise<Running> {
    const { bicepPath, folder, limits } = this.#options;
    await this.#stopped;
    const launcher = join(folder, `bicep-${starts++}`);
    await writeLauncher(launcher, bicepPath, folder, limits.compileBytes);
    try {
      const bicep = await withDeadline(START_TIMEOUT_MS, signal, (bounded) =>
        unlessAborted(Bicep.initialize(launcher), bounded),
      );
      return { bicep, launcher, compiles: 0 };
    } catch (error) {
      const said = await lastWords(launcher);
      await killLaunched(launcher);
      signal.throwIfAborted();
      const [cause] = (said || errorMessage(error ?? 'it exited'))
        .replace(/^Failed to invoke .*? Error: /, '')
        .trim()
        .split('\n');
      throw failed(
        'CompilerUnavailable',
        `Bicep could not be started as "${bicepPath}" (${cause ?? ''}): install it (https://aka.ms/bicep-install), or name it with --bicep-path`,
      );
    }
  }
}

function unlessOutOfMemory(answer: Answer): Answer | Breakdown {
  const ranOut = answer.diagnostics.some(
    ({ level, message }) => level === 'Error' && OUT_OF_MEMORY.test(message),
  );
  return ranOut ? { kind: 'out of memory' } : answer;
}

async function explain(error: unknown, { launcher }: Running): Promise<Breakdown> {
  if (error instanceof DeadlineExceeded) return { kind: 'hung' };
  const cause = errorMessage(error);
  const said = [cause, await lastWords(launcher)];
  if (said.some((text) => STACK_OVERFLOW.test(text))) return { kind: 'too deep' };
  if (said.some((text) => OUT_OF_MEMORY.test(text))) return { kind: 'out of memory' };
  return { kind: 'crashed', cause };
}

async function request(bicep: Bicep, path: string): Promise<Answer> {
  if (path.endsWith('.bicepparam')) {
    const { parameters, diagnostics } = await bicep.compileParams({ path, parameterOverrides: {} });
    return { kind: 'answered', output: parameters ?? undefined, diagnostics };
  }
  const { contents, diagnostics } = await bicep.compile({ path });
  return { kind: 'answered', output: contents ?? undefined, diagnostics };
}
