import { join } from 'node:path';
import { adminKubeconfig, applyCrds } from '../cluster.ts';
import type { Command } from '../daemon.ts';
import type { StackState } from '../state.ts';
import { installExtras } from '../toolchain.ts';
import { answers, type ProcessDefinition, type ProcessName } from './definition.ts';
import { outboundEnvironment } from './network.ts';

type ExtraComponent = 'helm' | 'image-reflector' | 'image-automation';
type FluxComponent = 'source' | 'notification' | 'kustomize' | ExtraComponent;

async function prepareFlux(
  state: StackState,
  component: FluxComponent,
  args: string[],
  modules = state.toolchain.fluxModules,
): Promise<Command> {
  const program = `${component}-controller`;
  await applyCrds(state, join(modules, program, 'config/crd/bases'));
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
      // Only pods can resolve the name under which a stack with a real node serves artifacts.
      ...(state.hasRealNode && { SOURCE_CONTROLLER_LOCALHOST: state.address('sourceStorage') }),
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
      `--storage-adv-addr=${state.hasRealNode ? 'source-controller.flux-system.svc.cluster.local.' : state.address('sourceStorage')}`,
    ]),
  ready: [answers('sourceHealth', '/readyz'), answers('sourceStorage', '/')],
};

export const kustomizeController: ProcessDefinition = {
  needs: ['source-controller'],
  prepare: (state) =>
    prepareFlux(state, 'kustomize', [`--events-addr=${state.url('events', '/')}`, '--requeue-dependency=1s']),
  ready: [answers('kustomizeHealth', '/readyz')],
};

function extraController(
  component: ExtraComponent,
  need: ProcessName,
  args: (state: StackState) => string[] = () => [],
): ProcessDefinition {
  return {
    isOptional: true,
    needs: [need],
    async prepare(state) {
      const { flux } = await installExtras();
      const command = await prepareFlux(state, component, args(state), join(flux, 'modules'));
      return { ...command, program: join(flux, 'bin', command.program) };
    },
    ready: [answers(`${component}Health`, '/readyz')],
  };
}

export const helmController = extraController('helm', 'source-controller', () => ['--requeue-dependency=1s']);

export const imageReflectorController = extraController('image-reflector', 'source-controller', (state) => [
  `--storage-path=${state.folder('image-tags')}`,
]);

export const imageAutomationController = extraController('image-automation', 'image-reflector-controller');
