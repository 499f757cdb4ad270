import { join } from 'node:path';
import { repository } from '../toolchain.ts';

const RESTRICTED = ['enforce', 'warn'].map((mode) => `pod-security.kubernetes.io/${mode}=restricted`);

/** The controller's namespace. Flux's own pods meet restricted Pod Security too, but the tests' sidecars do not. */
export const CONTROLLER_NAMESPACE = 'flux-radius-system';

/** The start of a command that installs or upgrades the chart, and waits for the controller. */
export const HELM_UPGRADE = [
  ...['upgrade', '--install', 'flux-radius', join(repository, 'deploy/chart')],
  ...[`--namespace=${CONTROLLER_NAMESPACE}`, '--wait', '--timeout=5m'],
];

/** Installs the chart in a namespace that enforces restricted Pod Security. */
export async function installChart(
  run: (program: string, ...args: string[]) => Promise<unknown>,
  values: object,
): Promise<void> {
  await run('sh', '-c', 'kubectl get namespace "$0" || kubectl create namespace "$0"', CONTROLLER_NAMESPACE);
  await run('kubectl', 'label', 'namespace', CONTROLLER_NAMESPACE, '--overwrite', ...RESTRICTED);
  const settings = Object.entries(values).map(
    ([name, value]) => `--set-json=${name}=${JSON.stringify(value)}`,
  );
  await run('helm', ...HELM_UPGRADE, ...settings);
}
