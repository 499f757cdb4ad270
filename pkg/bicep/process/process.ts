import type { Bicep } from 'bicep-node';
import { MIB } from '../../base/limits.ts';
import { errorMessage } from '../../base/thrown.ts';
import { DeadlineExceeded, unlessAborted, withDeadline } from '../../base/time.ts';
import { killLaunched, lastWords, residentBytes } from './launcher.ts';
import type { ProcessOptions, Started, Starter } from './starter.ts';
import { type Workspace, workspaceIn } from './workspace.ts';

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
export type Breakdown =
  | { kind: 'hung' | 'out of memory' | 'too deep' | 'read outside' }
  /** There is no cause unless Bicep had shown by then that it reads only what is staged. */
  | { kind: 'crashed'; cause: string | undefined };

/** The full paths of all that Bicep may read for one compile. The first is the file to compile. */
export type StagedPaths = [string, ...string[]];

/** Bicep remembers every folder that it has seen, so its memory grows until it is replaced. */
const COMPILES_PER_PROCESS = 1000;
/** .NET seldom gives back what a large file took. Bicep 0.47 holds 232 MiB when warm, and 265 after 100 files. */
const RESIDENT_BYTES = 320 * MIB;
const PING_TIMEOUT_MS = 15_000;

const OUT_OF_MEMORY = /System\.OutOfMemoryException|^Out of memory|Insufficient memory to continue/;
const STACK_OVERFLOW = /^Stack overflow|Insufficient ?(Execution)?Stack/im;

/** Bicep calls a YAML file malformed also when it runs out of memory while reading it. */
export const MALFORMED_YAML = 'BCP340';

export function mayBeOutOfMemory(result: Answer | Breakdown): boolean {
  if (result.kind !== 'answered') return result.kind === 'out of memory';
  return result.diagnostics.some(({ code }) => code === MALFORMED_YAML);
}

interface Running extends Started {
  compiles: number;
}

/** A warm Bicep. After a compile that hangs or dies, the next one gets a new process. One call at a time. */
export class BicepProcess {
  readonly #options: ProcessOptions;
  readonly #starter: Starter;
  readonly workspace: Workspace;
  #running: Running | undefined;
  #stopped: Promise<unknown> = Promise.resolve();

  constructor(options: ProcessOptions, starter: Starter) {
    this.#options = options;
    this.#starter = starter;
    this.workspace = workspaceIn(options.folder);
  }

  async compile(paths: StagedPaths, signal: AbortSignal): Promise<Answer | Breakdown> {
    await this.#stopIfUnresponsive(signal);
    const isUsed = this.#running !== undefined;
    const result = await this.#compile(paths, signal);
    // What earlier files left in the process, or took of its heap, is not this file's fault.
    const isInDoubt = result.kind === 'crashed' || (isUsed && mayBeOutOfMemory(result));
    if (!isInDoubt) return result;
    await this.stop();
    return this.#compile(paths, signal);
  }

  async stop(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    if (running) {
      this.#stopped = killLaunched(running.launcher)
        .then(() => running.bicep.dispose())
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

  async #compile(paths: StagedPaths, signal: AbortSignal): Promise<Answer | Breakdown> {
    await this.#stopped;
    const running = (this.#running ??= {
      ...(await this.#starter.start(this.workspace, signal)),
      compiles: 0,
    });
    let mayQuote = false;
    const ask = async (): Promise<Answer | Breakdown> => {
      if (!(await readsOnly(running.bicep, paths))) return { kind: 'read outside' };
      mayQuote = true;
      return unlessOutOfMemory(await request(running.bicep, paths[0]));
    };
    const result = await withDeadline(this.#options.limits.compileMs, signal, (bounded) =>
      unlessAborted(ask(), bounded),
    ).catch((error: unknown) => explain(error, running, mayQuote));
    const isSound = result.kind === 'answered' || result.kind === 'read outside';
    const isWorn =
      ++running.compiles >= COMPILES_PER_PROCESS || (await residentBytes(running.launcher)) > RESIDENT_BYTES;
    if (!isSound || isWorn) await this.stop();
    signal.throwIfAborted();
    return result;
  }
}

/**
 * Whether the scanner was right, by Bicep's own list of the files that it reads. That list leaves out JSON
 * modules, extension archives and the folders that it lists.
 */
async function readsOnly(bicep: Bicep, paths: StagedPaths): Promise<boolean> {
  const { filePaths } = await bicep.getFileReferences({ path: paths[0] });
  return new Set(filePaths).isSubsetOf(new Set(paths));
}

function unlessOutOfMemory(answer: Answer): Answer | Breakdown {
  const ranOut = answer.diagnostics.some(
    ({ level, message }) => level === 'Error' && OUT_OF_MEMORY.test(message),
  );
  return ranOut ? { kind: 'out of memory' } : answer;
}

async function explain(error: unknown, { launcher }: Running, mayQuote: boolean): Promise<Breakdown> {
  if (error instanceof DeadlineExceeded) return { kind: 'hung' };
  const cause = errorMessage(error);
  const said = [cause, await lastWords(launcher)];
  if (said.some((text) => STACK_OVERFLOW.test(text))) return { kind: 'too deep' };
  if (said.some((text) => OUT_OF_MEMORY.test(text))) return { kind: 'out of memory' };
  return { kind: 'crashed', cause: mayQuote ? cause : undefined };
}

async function request(bicep: Bicep, path: string): Promise<Answer> {
  if (path.endsWith('.bicepparam')) {
    const { parameters, diagnostics } = await bicep.compileParams({ path, parameterOverrides: {} });
    return { kind: 'answered', output: parameters ?? undefined, diagnostics };
  }
  const { contents, diagnostics } = await bicep.compile({ path });
  return { kind: 'answered', output: contents ?? undefined, diagnostics };
}
