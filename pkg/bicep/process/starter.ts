import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Bicep } from 'bicep-node';
import pLimit from 'p-limit';
import { failed } from '../../base/failure.ts';
import type { Limits } from '../../base/limits.ts';
import { errorMessage } from '../../base/thrown.ts';
import { DeadlineExceeded, unlessAborted, withDeadline } from '../../base/time.ts';
import type { Confinement } from './landlock.ts';
import { killLaunched, lastWords, writeLauncher } from './launcher.ts';
import type { Workspace } from './workspace.ts';

export interface ProcessOptions {
  /** A path, or a name on PATH. */
  bicepPath: string;
  /** A private folder, for the launchers and the workspaces. */
  folder: string;
  limits: Limits;
}

export interface Started {
  bicep: Bicep;
  launcher: string;
}

interface NotStarted {
  cause: string;
  hasExited: boolean;
}

const START_TIMEOUT_MS = 60_000;

let launchers = 0;

/**
 * Starts Biceps, confined by the kernel where that works. The first start that succeeds decides for all
 * later ones, and it comes before any compile, so nothing in a file can bring about an unconfined Bicep.
 */
export class Starter {
  readonly #options: ProcessOptions;
  readonly #oneAtATime = pLimit(1);
  #confinement: Confinement | undefined;
  #version: string | undefined;

  constructor(options: ProcessOptions) {
    this.#options = options;
  }

  /** Undefined until a Bicep has started. */
  get confinement(): Confinement | undefined {
    return this.#confinement;
  }

  /** Undefined until a Bicep has started. */
  get version(): string | undefined {
    return this.#version;
  }

  start(workspace: Workspace, signal: AbortSignal): Promise<Started> {
    return this.#oneAtATime(async () => {
      let confinement = this.#confinement ?? { isConfined: true };
      let outcome = await this.#launch(workspace, confinement, signal);
      if ('cause' in outcome && outcome.hasExited && this.#confinement === undefined) {
        confinement = { isConfined: false, cause: outcome.cause };
        outcome = await this.#launch(workspace, confinement, signal);
      }
      if ('cause' in outcome) {
        throw failed(
          'CompilerUnavailable',
          `Bicep could not be started as "${this.#options.bicepPath}" (${outcome.cause}): install it (https://aka.ms/bicep-install), or name it with --bicep-path`,
        );
      }
      this.#confinement = confinement;
      return outcome;
    });
  }

  async #launch(
    workspace: Workspace,
    { isConfined }: Confinement,
    signal: AbortSignal,
  ): Promise<Started | NotStarted> {
    signal.throwIfAborted();
    const { bicepPath, folder, limits } = this.#options;
    const launcher = join(folder, `bicep-${launchers++}`);
    await mkdir(workspace.home, { recursive: true });
    await writeLauncher(launcher, { bicepPath, workspace, heapBytes: limits.compileBytes, isConfined });
    try {
      return await withDeadline(START_TIMEOUT_MS, signal, async (bounded) => {
        const bicep = await unlessAborted(Bicep.initialize(launcher), bounded);
        this.#version ??= await unlessAborted(bicep.version(), bounded);
        return { bicep, launcher };
      });
    } catch (error) {
      const said = await lastWords(launcher);
      await killLaunched(launcher);
      signal.throwIfAborted();
      const [cause = ''] = (said || errorMessage(error ?? 'it exited'))
        .replace(/^Failed to invoke .*? Error: /, '')
        .trim()
        .split('\n');
      return { cause, hasExited: !(error instanceof DeadlineExceeded) };
    }
  }
}
