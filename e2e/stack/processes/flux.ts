import { join } from 'node:path';
import { adminKubeconfig, applyCrds } from '../cluster.ts';
import type { Command } from '../daemon.ts';
import type { StackState } from '../state.ts';
import { answers, type ProcessDefinition } from './definition.ts';
import { outboundEnvironment } from './network.ts';

type FluxComponent = 'source' | 'notification' | 'kustomize';

async function prepareFlux(state: StackState, component: FluxComponent, args: string[]): Promise<Command> {
  const program = `${component}-controller`;
  await applyCrds(state, join(state.toolchain.fluxModules, program, 'config/crd/bases'));
  return {
    program,
    args: [
      `--health-addr=${state.address(`${component}Health`)}`,
      `--metrics-addr=${state.address(`${component}Metrics`)}`,
      ...args,
    ],
    env: {
      ...outboundEnvironment(),
      KUBECONFIG: state.path(adminKubeconfig),
      RUNTIME_NAMESPACE: 'flux-system',
    },
  };
}

export const notificationController: ProcessDefinition = {
  needs: ['kube-apiserver'],
  prepare: (state) =>
    prepareFlux(state, 'notification', [
      `--events-addr=${state.address('events')}`,
      `--receiverAddr=${state.address('receiver')}`,
      '--rate-limit-interval=1s',
    ]),
  ready: [answers('notificationHealth', '/readyz'), answers('receiver', '/', 404)],
};

export const sourceController: ProcessDefinition = {
  // A reconcile blocks while it retries an event that nobody takes.
  needs: ['notification-controller'],
  prepare: (state) =>
    prepareFlux(state, 'source', [
      `--events-addr=${state.url('events', '/')}`,
      `--storage-path=${state.folder('artifacts')}`,
      `--storage-addr=${state.address('sourceStorage')}`,
      `--storage-adv-addr=${state.address('sourceStorage')}`,
    ]),
  ready: [answers('sourceHealth', '/readyz'), answers('sourceStorage', '/')],
};

export const kustomizeController: ProcessDefinition = {
  needs: ['source-controller'],
  prepare: (state) =>
    prepareFlux(state, 'kustomize', [`--events-addr=${state.url('events', '/')}`, '--requeue-dependency=1s']),
  ready: [answers('kustomizeHealth', '/readyz')],
};
