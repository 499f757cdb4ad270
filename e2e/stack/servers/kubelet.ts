// Stands in for the kubelet: it runs nothing, and reports what pods would do. Usage: kubelet.ts <health port>
import type { KubeClient } from '../../../pkg/kube/client.ts';
import { POD } from '../../../pkg/kube/objects.ts';
import { sleep, timestamp } from '../../../pkg/base/time.ts';
import { failsProbe, isReported, type Pod, statusesOf, STEP_MS, stoppedStatus } from './pod-status.ts';
import { runStandIn } from './stand-in.ts';

/** A real kubelet removes a pod some time after its last status too. */
const REMOVAL_MS = 200;

await runStandIn<Pod>('kubelet', POD, async (pod, client, signal) => {
  const { namespace = '', name, deletionGracePeriodSeconds } = pod.metadata;
  const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
  if (deletionGracePeriodSeconds) {
    // The API server removes a pod that is on no node at once, and waits for the kubelet otherwise.
    await report(pod, stoppedStatus(pod, new Date()), client, signal);
    await sleep(REMOVAL_MS, signal);
    await client.request({ method: 'DELETE', path: `${path}?gracePeriodSeconds=0`, signal });
  } else if (pod.spec.nodeName === undefined && pod.spec.containers.some(failsProbe)) {
    // Only these pods are put on a node, since only their deletion is of interest, and the others go sooner without.
    const body = JSON.stringify({ metadata: { name }, target: { name: 'stand-in' } });
    const headers = { 'content-type': 'application/json' };
    await client.request({ method: 'POST', path: `${path}/binding`, headers, body, signal });
  } else if (!isReported(pod)) {
    const now = new Date();
    for (const [step, status] of statusesOf(pod, now).entries()) {
      if (step > 0) await sleep(STEP_MS, signal);
      await report(pod, { ...status, startTime: timestamp(now) }, client, signal);
    }
  }
});

async function report(pod: Pod, status: object, client: KubeClient, signal: AbortSignal): Promise<void> {
  await client.patch(POD, pod.metadata, { type: 'merge', subresource: 'status', body: { status } }, signal);
}
