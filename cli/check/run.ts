import { errorMessage } from '../../pkg/base/thrown.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';
import { checkController, checkFluxControllers } from './controllers.ts';
import { checkNotificationCrds, checkOwnCrds, checkSourceCrds, hasFlux } from './crds.ts';
import { type Finding, finding } from './finding.ts';
import { checkPermissions } from './permissions.ts';
import { checkBicep, checkKubernetes, checkRadius } from './prerequisites.ts';

export interface CheckFlags {
  pre?: boolean;
  fluxNamespace: string;
  bicepPath: string;
  trustedNamespaces?: string[];
}

type Checks = Record<string, () => Promise<Finding | Finding[]>>;

const NO_FLUX =
  'Flux is not installed, so only a ConfigMap can be a source: use flux-radius bundle, or run flux install';

export async function runChecks(
  cluster: Cluster,
  { pre, fluxNamespace, bicepPath, trustedNamespaces }: CheckFlags,
): Promise<void> {
  const findings: Finding[] = [];
  const section = async (title: string, checks: Checks): Promise<void> => {
    log.action(`checking ${title}`);
    const results = await Promise.all(
      Object.entries(checks).map(([subject, check]) =>
        check().catch((error: unknown) =>
          finding('failure', `${subject} cannot be checked: ${errorMessage(error)}`),
        ),
      ),
    );
    cluster.signal.throwIfAborted();
    for (const { level, message } of results.flat()) log[level](message);
    findings.push(...results.flat());
  };

  // If this cannot be asked, neither can anything else.
  const kubernetes = await checkKubernetes(cluster);
  await section('prerequisites', {
    Kubernetes: () => Promise.resolve(kubernetes),
    Radius: () => checkRadius(cluster),
    Bicep: () => checkBicep(bicepPath, cluster.signal),
  });
  // If that cannot be told, the checks below say why.
  const withFlux = await hasFlux(cluster).catch(() => true);
  await section(
    'Flux',
    withFlux
      ? {
          "Flux's CRDs": () => checkSourceCrds(cluster),
          "Flux's controllers": () => checkFluxControllers(cluster, fluxNamespace),
        }
      : { Flux: () => Promise.resolve(finding('warning', NO_FLUX)) },
  );
  if (!pre) {
    await section('flux-radius', {
      'our CRDs': () => checkOwnCrds(cluster),
      'the controller': () => checkController(cluster),
      ...(withFlux && { 'Alerts and Receivers': () => checkNotificationCrds(cluster) }),
    });
    await section('permissions', { permissions: () => checkPermissions(cluster, trustedNamespaces) });
  }
  if (findings.some(({ level }) => level === 'failure')) throw new Error('check failed');
  log.success(pre ? 'prerequisites checks passed' : 'all checks passed');
}
