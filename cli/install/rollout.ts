import { CONTROLLER_NAME, CONTROLLER_SELECTOR } from '../../api/names.ts';
import { DEPLOYMENT, type KubeObject, POD } from '../../pkg/kube/objects.ts';
import { sleep } from '../../pkg/base/time.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';

const POLL_MS = 500;

interface Explained {
  reason?: string;
  message?: string;
}

type Conditions = (Explained & { type: string; status: string })[];

interface Deployment extends KubeObject {
  spec: { replicas: number };
  status?: {
    observedGeneration?: number;
    replicas?: number;
    updatedReplicas?: number;
    availableReplicas?: number;
    conditions?: Conditions;
  };
}

interface Pod extends KubeObject {
  status?: { conditions?: Conditions; containerStatuses?: { state?: { waiting?: Explained } }[] };
}

/** Says once each thing that is in the way, so that a timeout comes with its reason. */
export async function waitForRollout(cluster: Cluster): Promise<void> {
  const { kube, namespace, signal } = cluster;
  const reported = new Set<string>();
  for (;;) {
    const deployment = await kube.get<Deployment>(DEPLOYMENT, { namespace, name: CONTROLLER_NAME }, signal);
    if (deployment === undefined) throw new Error(`the Deployment ${CONTROLLER_NAME} was deleted meanwhile`);
    if (isRolledOut(deployment)) break;

    const pods = await kube.list<Pod>(POD, { namespace, labelSelector: CONTROLLER_SELECTOR }, signal);
    for (const { reason = '', message } of obstacles(deployment, pods.items)) {
      // A message names a pod or a delay, which keep changing.
      if (!message || reported.has(reason)) continue;
      reported.add(reason);
      log.warning(`${CONTROLLER_NAME}: ${reason}: ${message}`);
    }
    await sleep(POLL_MS, signal);
  }
  log.success(`${CONTROLLER_NAME}: deployment ready`);
}

function isRolledOut({ metadata, spec, status = {} }: Deployment): boolean {
  return (
    status.observedGeneration === metadata.generation &&
    [status.replicas, status.updatedReplicas, status.availableReplicas].every(
      (count) => count === spec.replicas,
    )
  );
}

function obstacles(deployment: Deployment, pods: Pod[]): Explained[] {
  return [
    ...(deployment.status?.conditions?.filter(({ type }) => type === 'ReplicaFailure') ?? []),
    ...pods.flatMap(({ status: { conditions = [], containerStatuses = [] } = {} }) => [
      ...conditions.filter(({ type, status }) => type === 'PodScheduled' && status === 'False'),
      ...containerStatuses.flatMap(({ state }) => state?.waiting ?? []),
    ]),
  ];
}
