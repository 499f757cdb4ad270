import { existsSync, mkdtempSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { applyCrds, applyFile, kubectl } from '../cluster.ts';
import { kubeconfig } from '../credentials.ts';
import type { StackState } from '../state.ts';
import { repository } from '../toolchain.ts';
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
        join(repository, process.env.E2E_CONTROLLER ?? 'controller/main.ts'),
        ...['--metrics-addr', state.address('controllerMetrics')],
        ...['--health-addr', state.address('controllerHealth')],
        ...['--events-addr', state.url('events', '/')],
        ...['--bicep-path', state.program('bicep')],
      ],
      env: {
        KUBECONFIG: await serviceAccountKubeconfig(state),
        RUNTIME_NAMESPACE: runtimeNamespace,
        FLUX_RADIUS_TYPES: state.toolchain.radiusTypes,
        TMPDIR: freshTmp(state),
        // So that Bicep reaches no registry.
        HTTPS_PROXY: state.url('closed'),
        NO_PROXY: '127.0.0.1,localhost',
      },
    };
  },
  ready: [answers('controllerHealth', '/readyz')],
  cleanUp: removeTmp,
};

/** The controller runs with the rights it ships with, so a missing rule fails here first. */
async function serviceAccountKubeconfig(state: StackState): Promise<string> {
  const token = await kubectl(state, [
    ...['create', 'token', 'flux-radius-controller'],
    ...['--namespace', runtimeNamespace, '--duration', '8760h'],
  ]);
  return state.write('controller.kubeconfig', kubeconfig(state, token.trim()));
}

/** Outside the stack's folder: Bicep's Unix socket lives here, and its path has about 100 bytes. */
function freshTmp(state: StackState): string {
  removeTmp(state);
  const tmp = mkdtempSync('/tmp/flux-radius-');
  symlinkSync(tmp, state.path(tmpLink));
  return tmp;
}

function removeTmp(state: StackState): void {
  const link = state.path(tmpLink);
  if (existsSync(link)) rmSync(readlinkSync(link), { recursive: true, maxRetries: 3 });
  rmSync(link, { force: true });
}
