// Stands in for the kubelet: it runs nothing, and reports pods as started. Usage: kubelet.ts <health port>
import { POD } from '../../../pkg/kube/objects.ts';
import { timestamp } from '../../../pkg/base/time.ts';
import { isReported, startedStatus, type Pod } from './pod-status.ts';
import { runStandIn } from './stand-in.ts';

await runStandIn<Pod>('kubelet', POD, async (pod, client, signal) => {
  const { namespace = '', name, deletionGracePeriodSeconds } = pod.metadata;
  if (deletionGracePeriodSeconds) {
    // The API server removes a pod that is on no node at once, and waits for the kubelet otherwise.
    const path = `/api/v1/namespaces/${namespace}/pods/${name}?gracePeriodSeconds=0`;
    await client.request({ method: 'DELETE', path, signal });
  } else if (!isReported(pod)) {
    const body = { status: startedStatus(pod, timestamp(new Date())) };
    await client.patch(POD, pod.metadata, { type: 'merge', subresource: 'status', body }, signal);
  }
});
