import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { hasStatus } from '../../pkg/kube/client.ts';
import { AGGREGATED_PATH } from '../../pkg/radius/paths.ts';
import { errorCode, errorMessage } from '../../pkg/base/thrown.ts';
import type { Cluster } from '../cluster.ts';
import { type Finding, finding } from './finding.ts';

/** The oldest that Flux 2.6 supports. */
const OLDEST_KUBERNETES_MINOR = 31;

export async function checkKubernetes({ kube, signal }: Cluster): Promise<Finding> {
  const { gitVersion } = await kube.request<{ gitVersion: string }>({
    method: 'GET',
    path: '/version',
    signal,
  });
  return judgeKubernetes(gitVersion);
}

export function judgeKubernetes(gitVersion: string): Finding {
  const version = gitVersion.replace(/^v/, '');
  const oldest = `1.${OLDEST_KUBERNETES_MINOR}`;
  return Number(version.split('.')[1]) >= OLDEST_KUBERNETES_MINOR
    ? finding('success', `Kubernetes ${version} >=${oldest}`)
    : finding('failure', `Kubernetes ${version} is too old: ${oldest} or later is needed`);
}

export async function checkRadius({ kube, signal }: Cluster): Promise<Finding> {
  try {
    await kube.request({ method: 'GET', path: AGGREGATED_PATH, signal });
    return finding('success', `Radius answers at ${AGGREGATED_PATH}`);
  } catch (error) {
    if (hasStatus(error, 404))
      return finding('failure', 'Radius is not installed: run rad install kubernetes');
    if (hasStatus(error, 503))
      return finding('failure', 'Radius does not answer: look at the pods in radius-system');
    throw error;
  }
}

/** Never a failure, since the controller has a Bicep of its own. */
export async function checkBicep(bicepPath: string, signal: AbortSignal): Promise<Finding> {
  try {
    const { stdout } = await promisify(execFile)(bicepPath, ['--version'], { signal });
    const [, version] = /^Bicep CLI version (\S+)/m.exec(stdout) ?? [];
    if (version === undefined)
      return finding('warning', `${bicepPath} is not Bicep: name it with --bicep-path`);
    return finding('success', `Bicep ${version}`);
  } catch (error) {
    const problem =
      errorCode(error) === 'ENOENT'
        ? 'is not installed here'
        : `does not run (${errorMessage(error).trim()})`;
    return finding(
      'warning',
      `${bicepPath} ${problem}; flux radius build needs it: https://aka.ms/bicep-install`,
    );
  }
}
