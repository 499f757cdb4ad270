import { join } from 'node:path';
import { Daemon } from './daemon.ts';
import { isInNodeNetwork } from './node/namespaces.ts';
import { poll } from './poll.ts';
import type { ProcessName } from './processes/definition.ts';
import { notWithRealNode, processes, processNames } from './processes/index.ts';
import type { StackState } from './state.ts';

export type Log = (line: string) => void;

export interface LaunchOptions {
  /** More arguments and variables, for this start of a process only. */
  extraArgs?: Partial<Record<ProcessName, string[]>>;
  extraEnv?: Partial<Record<ProcessName, NodeJS.ProcessEnv>>;
  log?: Log;
}

/** The named processes and all that they need. */
export function withNeeds(names: ProcessName[]): Set<ProcessName> {
  const all = new Set(names);
  for (const name of all) {
    if (!processNames.includes(name)) {
      throw new Error(`the stack has no process ${name}; it has ${processNames.join(', ')}`);
    }
    for (const need of processes[name].needs ?? []) all.add(need);
  }
  return all;
}

/** Starts those that do not run, each as soon as it can, and returns when all are ready. */
export async function launch(
  state: StackState,
  names: Set<ProcessName>,
  options: LaunchOptions,
): Promise<void> {
  checkPlace(state, names);
  const launches = new Map<ProcessName, Promise<void>>();
  const failure = new AbortController();

  function launchOnce(name: ProcessName): Promise<void> {
    const { needs = [], after = [] } = processes[name];
    const earlier = [...needs, ...after].filter((other) => names.has(other));
    const launched =
      launches.get(name) ??
      Promise.all(earlier.map(launchOnce)).then(() => bringUp(state, name, options, failure.signal));
    launches.set(name, launched);
    return launched;
  }

  // Every launch ends before this returns, so nothing starts behind the back of a `down` that follows.
  await Promise.all(
    [...names].map((name) => launchOnce(name).catch((error: unknown) => failure.abort(error))),
  );
  failure.signal.throwIfAborted();
}

/** A process that began in the wrong network could reach no other, and the node's must never begin in the machine's. */
function checkPlace(state: StackState, names: Set<ProcessName>): void {
  if (state.hasRealNode && !isInNodeNetwork(state)) {
    throw new Error(
      `this stack has a real node: use \`make up NODE=real\`, or run this under ${join(state.dir, 'enter')}`,
    );
  }
  const misplaced = (state.hasRealNode ? notWithRealNode : ['namespaces' as const]).filter((name) =>
    names.has(name),
  );
  if (misplaced.length === 0) return;
  throw new Error(
    state.hasRealNode
      ? `a stack with a real node has no process ${misplaced.join(' or ')}`
      : 'this stack has no real node: run `make down`, and then `make up NODE=real`',
  );
}

export async function bringUp(
  state: StackState,
  name: ProcessName,
  { extraArgs, extraEnv, log }: LaunchOptions,
  signal: AbortSignal,
): Promise<void> {
  const began = performance.now();
  const daemon = new Daemon(state, name);
  const wasRunning = daemon.isRunning();
  if (!wasRunning) {
    const command = await processes[name].prepare(state);
    signal.throwIfAborted();
    await daemon.start({
      ...command,
      args: [...command.args, ...(extraArgs?.[name] ?? [])],
      env: { ...command.env, ...extraEnv?.[name] },
    });
  }

  const stillPossible = (): void => {
    signal.throwIfAborted();
    if (!daemon.isRunning()) throw new Error('it exited');
  };
  try {
    for (const step of processes[name].ready) await poll('it', () => step(state), stillPossible);
    stillPossible();
  } catch (error) {
    throw daemon.failure(`did not become ready: ${(error as Error).message}`);
  }
  const seconds = ((performance.now() - began) / 1000).toFixed(1);
  log?.(wasRunning ? `${name} is already running` : `${name} started in ${seconds} s`);
}
