import { spawn } from 'node:child_process';
import { environmentOf } from '../stack/environment.ts';
import { poll } from '../stack/poll.ts';
import { probe } from '../stack/probe.ts';
import type { StackState } from '../stack/state.ts';

/** Makes RADIUS_URL, REGISTRY and ALERTS_URL lead into the cluster. Commits reach the Git server by its folder. */
export async function forwardPorts(state: StackState): Promise<Disposable> {
  const env = environmentOf(state);
  using running = new DisposableStack();
  const kubectl = (...args: string[]): void => {
    const child = spawn(state.program('kubectl'), [...args, '--address=127.0.0.1'], {
      env: { KUBECONFIG: env.KUBECONFIG },
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    running.defer(() => child.kill());
  };
  const forward = (deployment: string, port: number): void =>
    kubectl('port-forward', '--namespace=flux-system', `deployment/${deployment}`, String(port));

  kubectl('proxy', `--port=${state.port('ucpHttp')}`);
  forward('source-controller', state.port('registry'));
  forward('notification-controller', state.port('alerts'));
  for (const url of [env.RADIUS_URL, `http://${env.REGISTRY}/v2/`, env.ALERTS_URL])
    await poll(url, () => probe(url));
  return running.move();
}
