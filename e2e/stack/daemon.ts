import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identityOf } from './process-identity.ts';
import type { StackState } from './state.ts';

export interface Command {
  program: string;
  args: string[];
  /** In place of the caller's own. */
  user?: { uid: number; gid: number; cwd: string };
  env?: NodeJS.ProcessEnv;
}

const gracePeriodMs = 60_000;
/** `make e2e` sets these, and says why. */
const { GOGC, DOTNET_EnableWriteXorExecute, ETCD_UNSAFE_NO_FSYNC, NODE_COMPILE_CACHE } = process.env;
const TUNING = { GOGC, DOTNET_EnableWriteXorExecute, ETCD_UNSAFE_NO_FSYNC, NODE_COMPILE_CACHE };

/** A detached process that any later process can find through its pid file. */
export class Daemon {
  readonly logFile: string;
  readonly #pidFile: string;
  readonly #identityFile: string;
  readonly #name: string;
  readonly #state: StackState;

  constructor(state: StackState, name: string) {
    this.logFile = join(state.dir, `${name}.log`);
    this.#pidFile = join(state.dir, `${name}.pid`);
    this.#identityFile = state.path(`${name}.identity`);
    this.#name = name;
    this.#state = state;
  }

  isRunning(): boolean {
    return this.runningPid() !== undefined;
  }

  /** The process inherits only PATH and the tuning, so it cannot find the user's clusters or clouds. */
  async start({ program, args, env, user }: Command): Promise<void> {
    const state = this.#state;
    const log = openSync(this.logFile, 'a');
    const child = spawn(state.program(program), args, {
      cwd: state.dir,
      ...user,
      detached: true,
      stdio: ['ignore', log, log],
      env: {
        ...TUNING,
        PATH: state.searchPath,
        HOME: state.folder('home'),
        TMPDIR: state.folder('tmp'),
        ...env,
      },
    });
    closeSync(log);
    child.unref();
    if (child.pid !== undefined) {
      writeFileSync(this.#identityFile, identityOf(child.pid) ?? '');
      writeFileSync(this.#pidFile, `${child.pid}\n`);
    }
    await once(child, 'spawn');
  }

  /** Returns once the process has exited. One that outlasts the grace period is killed. */
  async stop(signal: NodeJS.Signals): Promise<void> {
    const pid = this.runningPid();
    if (pid !== undefined) {
      signalIfAlive(pid, signal);
      const deadline = performance.now() + gracePeriodMs;
      while (this.isRunning()) {
        if (performance.now() > deadline) signalIfAlive(pid, 'SIGKILL');
        await sleep(10);
      }
      // Its children go too, as they would with a container.
      signalIfAlive(-pid, 'SIGKILL');
    }
    rmSync(this.#pidFile, { force: true });
  }

  /** Keeps the process from running, until the result is disposed of. */
  pause(): Disposable {
    const pid = this.runningPid();
    if (pid === undefined) throw this.failure('is not running');
    signalIfAlive(pid, 'SIGSTOP');
    return { [Symbol.dispose]: () => signalIfAlive(pid, 'SIGCONT') };
  }

  failure(problem: string): Error {
    const log = existsSync(this.logFile) ? readFileSync(this.logFile, 'utf8') : '';
    const tail = log.trimEnd().split('\n').slice(-20).join('\n');
    return new Error(`${this.#name} ${problem}\nThe end of ${this.logFile}:\n${tail}`);
  }

  runningPid(): number | undefined {
    if (!existsSync(this.#pidFile) || !existsSync(this.#identityFile)) return undefined;
    const pid = Number(readFileSync(this.#pidFile, 'utf8'));
    return pid > 1 && identityOf(pid) === readFileSync(this.#identityFile, 'utf8') ? pid : undefined;
  }
}

function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
