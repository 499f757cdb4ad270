import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Daemon } from './daemon.ts';
import { environmentOf, writeEnvironment, type StackEnvironment } from './environment.ts';
import { launch, withNeeds, type LaunchOptions } from './launch.ts';
import type { ProcessName } from './processes/definition.ts';
import { userFolders } from './processes/fixtures.ts';
import { defaultProcessNames, processes, processNames, realNodeProcessNames } from './processes/index.ts';
import { StackState } from './state.ts';
import { installToolchain } from './toolchain.ts';

export type { ProcessName, StackEnvironment };

/** For `except`: a stack without these has none of their CRDs and APIs either. */
export const FLUX: ProcessName[] = ['notification-controller', 'source-controller', 'kustomize-controller'];
export const RADIUS: ProcessName[] = ['ucpd-http', 'ucpd', 'applications-rp', 'dynamic-rp', 'engine'];

export interface StackOptions extends LaunchOptions {
  dir: string;
  /** Start these and what they need. The default is all but the optional ones. */
  only?: ProcessName[];
  except?: ProcessName[];
  /** Unlike `extraArgs`, these hold for every later start of the controller too. */
  controllerFlags?: string[];
}

export interface Stack {
  dir: string;
  env: StackEnvironment;
  /** Starts the process and what it needs, where they do not run, and waits until they are ready. */
  start(name: ProcessName, extraArgs?: string[], extraEnv?: NodeJS.ProcessEnv): Promise<void>;
  /** Sends the signal, SIGTERM by default, and waits until the process has exited. */
  stop(name: ProcessName, signal?: NodeJS.Signals): Promise<void>;
  /** Keeps the process from running, as if it were slow, until the result is disposed of. */
  pause(name: ProcessName): Disposable;
  /** Kills etcd and all that needs it, and removes their data. The Git server, the registry and S3 go on. */
  wipe(): Promise<void>;
  /** Kills every process and removes the state and logs. Repositories and buckets stay. */
  down(): Promise<void>;
}

/** Starts what is not running yet. After a failure the rest keeps running, for a retry or a `down`. */
export async function startStack({
  dir,
  only,
  except = [],
  controllerFlags,
  ...options
}: StackOptions): Promise<Stack> {
  const hasRealNode = hasStack(dir) && StackState.read(resolve(dir)).hasRealNode;
  const wanted = only ?? (hasRealNode ? realNodeProcessNames : defaultProcessNames);
  const names = withNeeds(wanted.filter((name) => !except.includes(name)));
  const needed = except.filter((name) => names.has(name));
  if (needed.length > 0) throw new Error(`cannot leave out what other processes need: ${needed.join(', ')}`);

  const state = await StackState.create(resolve(dir), await installToolchain());
  if (controllerFlags) state.controllerFlags = controllerFlags;
  writeEnvironment(state);
  await launch(state, names, options);
  return stackOf(state);
}

/** Attaches to a stack that this or another process started. */
export function openStack(dir: string): Stack {
  return stackOf(StackState.read(resolve(dir)));
}

export function hasStack(dir: string): boolean {
  return StackState.existsIn(dir);
}

function stackOf(state: StackState): Stack {
  return {
    dir: state.dir,
    env: environmentOf(state),
    async start(name, extraArgs = [], extraEnv = {}) {
      if (extraArgs.length + Object.keys(extraEnv).length > 0 && new Daemon(state, name).isRunning()) {
        throw new Error(`${name} is running; stop it before you start it with other arguments`);
      }
      await launch(state, withNeeds([name]), {
        extraArgs: { [name]: extraArgs },
        extraEnv: { [name]: extraEnv },
      });
    },
    stop: (name, signal = 'SIGTERM') => new Daemon(state, name).stop(signal),
    pause: (name) => new Daemon(state, name).pause(),
    wipe: () => wipe(state),
    down: () => down(state),
  };
}

async function wipe(state: StackState): Promise<void> {
  const inCluster = processNames.filter((name) => withNeeds([name]).has('etcd'));
  await Promise.all(inCluster.map((name) => new Daemon(state, name).stop('SIGKILL')));
  for (const folder of ['etcd', 'artifacts', 'image-tags', 'terraform']) {
    rmSync(state.path(folder), { recursive: true, force: true, maxRetries: 3 });
  }
  // Radius gets a new one, as it would from its chart.
  rmSync(state.path('secrets/radius-encryption-key'), { force: true });
}

async function down(state: StackState): Promise<void> {
  await Promise.all(
    processNames.map(async (name) => {
      const daemon = new Daemon(state, name);
      // The state is thrown away, so there is nothing for a graceful shutdown to save.
      await daemon.stop('SIGKILL');
      processes[name].cleanUp?.(state);
      rmSync(daemon.logFile, { force: true });
    }),
  );
  state.remove();
  for (const file of ['env', 'enter', 'audit.log']) rmSync(join(state.dir, file), { force: true });
  for (const folder of [...userFolders.map((name) => join(state.dir, name)), state.dir]) {
    if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  }
}
