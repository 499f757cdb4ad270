import { dig, digString } from '../base/json/json.ts';
import type { Workload } from './workload.ts';

/** What a workload's own status says is still missing, or undefined once it has rolled out. */
export function rolloutGap(kind: string, { metadata, spec, status }: Workload): string | undefined {
  const count = (field: string): number => Number(status?.[field] ?? 0);
  if (count('observedGeneration') < (metadata.generation ?? 0))
    return 'its change has not been picked up yet';

  const isDaemonSet = kind === 'DaemonSet';
  const wanted = isDaemonSet ? count('desiredNumberScheduled') : Number(spec?.replicas ?? 1);
  const updated = count(isDaemonSet ? 'updatedNumberScheduled' : 'updatedReplicas');
  const available = count(isDaemonSet ? 'numberAvailable' : 'availableReplicas');
  // These leave old pods in place on purpose.
  const staysOld =
    digString(spec, 'updateStrategy', 'type') === 'OnDelete' ||
    dig(spec, 'updateStrategy', 'rollingUpdate', 'partition');
  if (updated < wanted && !staysOld) return `${updated} of ${wanted} pods are up to date`;
  if (available < wanted) return `${available} of ${wanted} pods are available`;
  return kind === 'Deployment' && count('replicas') > updated ? 'old pods are still running' : undefined;
}

/** The little of a workload's spec and status that `rolloutGap` reads. */
export function rolloutCounts({ spec = {}, status = {} }: Workload): Pick<Workload, 'spec' | 'status'> {
  const { replicas = null, updateStrategy = null } = spec;
  const counts = Object.entries(status).filter(([, value]) => typeof value === 'number');
  return { spec: { replicas, updateStrategy }, status: Object.fromEntries(counts) };
}
