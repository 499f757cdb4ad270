import { join } from 'node:path';
import { adminKubeconfig, applyCrds } from '../cluster.ts';
import { installExtras, repository } from '../toolchain.ts';
import { answers, type ProcessDefinition } from './definition.ts';

/** Contour's real CRDs, and a stand-in that gives each HTTPProxy a status. */
export const contour: ProcessDefinition = {
  isOptional: true,
  needs: ['kube-apiserver'],
  async prepare(state) {
    const { crdModules } = await installExtras();
    await applyCrds(state, join(crdModules, 'contour/examples/contour/01-crds.yaml'));
    return {
      program: 'node',
      args: [join(repository, 'e2e/stack/servers/contour.ts'), String(state.port('contourHealth'))],
      env: { KUBECONFIG: state.path(adminKubeconfig) },
    };
  },
  ready: [answers('contourHealth', '/')],
};
