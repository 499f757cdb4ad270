import { join } from 'node:path';
import { outputOf } from '../harness/program.ts';
import { TEST_CHART_VALUES } from '../harness/temporary-stack.ts';
import { environmentOf } from '../stack/environment.ts';
import { installChart } from '../stack/node/chart.ts';
import type { StackState } from '../stack/state.ts';
import { repository } from '../stack/toolchain.ts';
import { sidecarPatches } from './sidecars.ts';

const FLUX = 'https://github.com/fluxcd/flux2/releases/download/v2.9.4/install.yaml';
const TIMEOUT = '--timeout=15m';

/** Installs Flux, then Radius and the controller as the manual says. */
export async function install(state: StackState, image: { repository: string; tag: string }): Promise<void> {
  const run = (program: string, ...args: string[]): Promise<string> =>
    outputOf(program, args, { env: environmentOf(state) });
  const inFlux = (...args: string[]): Promise<string> => run('kubectl', '--namespace=flux-system', ...args);

  console.log('Installing Flux');
  await run('kubectl', 'apply', '--server-side', '--filename', FLUX);
  for (const [name, patch] of Object.entries(sidecarPatches(state)))
    await inFlux('patch', `deployment/${name}`, '--patch', JSON.stringify(patch));
  await inFlux('rollout', 'status', 'deployment', TIMEOUT);

  console.log('Installing Radius');
  await run('kubectl', 'apply', '--kustomize', join(repository, 'deploy/radius/flux/radius'));
  await run(
    'kubectl',
    '--namespace=radius-system',
    'wait',
    'helmrelease/radius',
    '--for=condition=Ready',
    TIMEOUT,
  );

  console.log('Installing the controller');
  await installChart(run, { image, networkPolicy: { enabled: true }, ...TEST_CHART_VALUES });
  await run('flux-radius', 'check');
}
