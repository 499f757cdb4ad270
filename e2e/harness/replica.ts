import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Stack } from '../stack/stack.ts';
import { StackState } from '../stack/state.ts';
import { EXECUTABLES } from '../stack/toolchain.ts';
import { eventually } from './eventually.ts';
import { startProxy } from './proxy.ts';

/** One more process of the controller, with the rights of the stack's own. */
export interface Replica extends AsyncDisposable {
  readonly log: string;
  /** What it has sent to Radius, as in `PUT web`. */
  writes: string[];
  exited: Promise<unknown[]>;
  signal(name: NodeJS.Signals): void;
}

/** `onWrite` is told of each write to Radius as it passes. */
export async function startReplica(
  stack: Stack,
  flags: string[],
  onWrite?: () => void,
  program?: string,
): Promise<Replica> {
  const state = StackState.read(stack.dir);
  const writes: string[] = [];
  const proxy = await startProxy(stack.env.RADIUS_URL, {
    handle({ method = '', url = '' }, _response, forward) {
      if (method === 'PUT' || method === 'DELETE') {
        writes.push(`${method} ${/([^/]*)\?/.exec(url)?.[1] ?? ''}`);
        onWrite?.();
      }
      forward();
    },
  });
  const addresses = ['--metrics-addr=127.0.0.1:0', '--health-addr=127.0.0.1:0', `--radius-url=${proxy.url}`];
  // Another program may be an older controller, which lacks the stack's flags.
  const command = program ? [program] : [EXECUTABLES.controller, ...state.controllerFlags];
  const child = spawn(process.execPath, [...command, ...addresses, ...flags], {
    env: {
      ...process.env,
      ...stack.env,
      KUBECONFIG: state.path('controller.kubeconfig'),
      // So that Bicep reaches no registry.
      HTTPS_PROXY: state.url('closed'),
    },
    // A group of its own, so that a signal reaches its Bicep too.
    detached: true,
  });
  const replica = {
    writes,
    log: '',
    exited: once(child, 'exit'),
    signal: (name: NodeJS.Signals): void => void process.kill(-(child.pid ?? NaN), name),
    async [Symbol.asyncDispose](): Promise<void> {
      if (child.exitCode === null && child.signalCode === null) replica.signal('SIGKILL');
      await replica.exited;
      await proxy[Symbol.asyncDispose]();
    },
  };
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => (replica.log += text));
  await eventually(() => {
    if (!replica.log.includes('"Started"')) throw new Error(`the replica has not started: ${replica.log}`);
  }).catch(async (error: unknown) => {
    await replica[Symbol.asyncDispose]();
    throw error;
  });
  return replica;
}
