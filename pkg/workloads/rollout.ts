import { dig, digArray, digString, type Json } from '../base/json/json.ts';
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

/** Kubernetes retries these for ever, but only a change will end them. */
const HOPELESS =
  /^(ErrImagePull|ImagePullBackOff|ErrImageNeverPull|InvalidImageName|CrashLoopBackOff|CreateContainerConfigError)$/;

export interface PodTrouble {
  message: string;
  isHopeless: boolean;
}

export function podTrouble({ metadata, status }: Workload): PodTrouble | undefined {
  const describe = (state: Json | undefined): string =>
    `pod ${metadata.name}: ${[digString(state, 'reason'), digString(state, 'message')].filter(Boolean).join(': ')}`;
  const waits = ['initContainerStatuses', 'containerStatuses']
    .flatMap((field) => digArray(status, field))
    .map((container) => dig(container, 'state', 'waiting'));
  const hopeless = waits.find((state) => HOPELESS.test(digString(state, 'reason') ?? ''));
  if (hopeless !== undefined) return { message: describe(hopeless), isHopeless: true };
  const unmet = digArray(status, 'conditions').find(
    (each) => dig(each, 'status') === 'False' && dig(each, 'reason'),
  );
  return unmet === undefined ? undefined : { message: describe(unmet), isHopeless: false };
}
