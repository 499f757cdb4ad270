import { join } from 'node:path';
import { Bicep } from 'bicep-node';
import { failed } from '../runtime/failure.ts';
import { errorMessage } from '../runtime/thrown.ts';
import { unlessAborted, withDeadline } from '../runtime/time.ts';
import { killLaunched, writeLauncher } from './launcher.ts';

export interface RawDiagnostic {
  source: string;
  range: { start: { line: number; char: number } };
  level: 'Info' | 'Warning' | 'Error';
  code: string;
  message: string;
}

export interface RawResult {
  /** The compiled JSON, absent after an error. */
  output: string | undefined;
  diagnostics: RawDiagnostic[];
}

export interface ProcessOptions {
  /** A path, or a name on PATH. */
  bicepPath: string;
  /** A private folder, which is also Bicep's home. */
  folder: string;
  timeoutMs: number;
}

/** Bicep remembers every folder that it has seen, so its memory grows until it is replaced. */
const COMPILES_PER_PROCESS = 1000;
const START_TIMEOUT_MS = 60_000;

interface Running {
  bicep: Bicep;
  launcher: string;
  compiles: number;
}

/** A warm Bicep. After a compile that hangs or dies, the next one gets a new process. One call at a time. */
export class BicepProcess {
  readonly #options: ProcessOptions;
  #running: Running | undefined;
  #starts = 0;

  constructor(options: ProcessOptions) {
    this.#options = options;
  }

  async compile(path: string, signal: AbortSignal): Promise<RawResult> {
    const running = (this.#running ??= await this.#start(signal));
    try {
      const result = await withDeadline(this.#options.timeoutMs, signal, (bounded) =>
        unlessAborted(request(running.bicep, path), bounded),
      );
      if (++running.compiles >= COMPILES_PER_PROCESS) await this.stop();
      return result;
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  async stop(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    if (running === undefined) return;
    await killLaunched(running.launcher);
    running.bicep.dispose();
  }

  async #start(signal: AbortSignal): Promise<Running> {
    const { bicepPath, folder } = this.#options;
    const launcher = join(folder, `bicep-${this.#starts++}`);
    await writeLauncher(launcher, bicepPath, folder);
    try {
      const bicep = await withDeadline(START_TIMEOUT_MS, signal, (bounded) =>
        unlessAborted(Bicep.initialize(launcher), bounded),
      );
      return { bicep, launcher, compiles: 0 };
    } catch (error) {
      await killLaunched(launcher);
      signal.throwIfAborted();
      const [cause] = errorMessage(error ?? 'it exited')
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

async function request(bicep: Bicep, path: string): Promise<RawResult> {
  if (path.endsWith('.bicepparam')) {
    const { parameters, diagnostics } = await bicep.compileParams({ path, parameterOverrides: {} });
    return { output: parameters ?? undefined, diagnostics };
  }
  const { contents, diagnostics } = await bicep.compile({ path });
  return { output: contents ?? undefined, diagnostics };
}
