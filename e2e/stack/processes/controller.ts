import { join } from 'node:path';
import { applyCrds, applyFile, kubectl } from '../cluster.ts';
import { kubeconfig } from '../credentials.ts';
import { freshTmp, removeTmp } from '../short-tmp.ts';
import type { StackState } from '../state.ts';
import { EXECUTABLES, repository } from '../toolchain.ts';
import { answers, type ProcessDefinition } from './definition.ts';

const runtimeNamespace = 'flux-system';
const tmpLink = 'controller-tmp';

export const controller: ProcessDefinition = {
  needs: ['kube-apiserver'],
  after: ['source-controller', 'ucpd', 'applications-rp', 'dynamic-rp'],
  async prepare(state) {
    await Promise.all([
      applyCrds(state, join(repository, 'deploy/crds')),
      applyFile(state, join(repository, 'deploy/base/rbac.yaml')),
    ]);
    return {
      program: 'node',
      args: [
        // As in the image.
        '--max-semi-space-size=4',
        EXECUTABLES.controller,
        ...['--metrics-addr', state.address('controllerMetrics')],
        ...['--health-addr', state.address('controllerHealth')],
        ...['--events-addr', state.url('events', '/')],
        ...['--bicep-path', state.program('bicep')],
        ...state.controllerFlags,
      ],
      env: {
        KUBECONFIG: await serviceAccountKubeconfig(state),
        RUNTIME_NAMESPACE: runtimeNamespace,
        FLUX_RADIUS_TYPES: state.toolchain.radiusTypes,
        // Bicep's Unix socket lives here, and its path has about 100 bytes.
        TMPDIR: freshTmp(state, tmpLink),
        // So that Bicep reaches no registry.
        HTTPS_PROXY: state.url('closed'),
        NO_PROXY: '127.0.0.1,localhost',
      },
    };
  },
  ready: [answers('controllerHealth', '/readyz')],
  cleanUp: (state) => removeTmp(state, tmpLink),
};

/** The controller runs with the rights it ships with, so a missing rule fails here first. */
async function serviceAccountKubeconfig(state: StackState): Promise<string> {
  const token = await kubectl(state, [
    ...['create', 'token', 'flux-radius-controller'],
    ...['--namespace', runtimeNamespace, '--duration', '8760h'],
  ]);
  return state.write('controller.kubeconfig', kubeconfig(state, token.trim()));
}
