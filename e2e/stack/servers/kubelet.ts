// Stands in for the kubelet: it runs nothing, and reports pods as started. Usage: kubelet.ts <health port>
import { createServer } from 'node:http';
import { hasStatus, KubeClient } from '../../../pkg/kube/client.ts';
import { KubeConnection } from '../../../pkg/kube/connection.ts';
import { objectKey, parseObjectKey, POD } from '../../../pkg/kube/objects.ts';
import { Informer } from '../../../pkg/runtime/informer.ts';
import { WorkQueue, type NextRun } from '../../../pkg/runtime/queue.ts';
import { timestamp } from '../../../pkg/runtime/time.ts';
import { isReported, startedStatus, type Pod } from './pod-status.ts';

const backoff = { minMs: 50, maxMs: 500 };
const client = new KubeClient(new KubeConnection(), 'kubelet');
const pods = new Informer<Pod>(client, POD, { backoff, onError: (error) => console.error(String(error)) });

async function syncPod(key: string, signal: AbortSignal): Promise<NextRun> {
  const name = parseObjectKey(key);
  const pod = pods.get(name);
  try {
    if (pod?.metadata.deletionGracePeriodSeconds) {
      // The API server removes a pod that is on no node at once, and waits for the kubelet otherwise.
      const path = `/api/v1/namespaces/${name.namespace}/pods/${name.name}?gracePeriodSeconds=0`;
      await client.request({ method: 'DELETE', path, signal });
    } else if (pod && !isReported(pod)) {
      const body = { status: startedStatus(pod, timestamp(new Date())) };
      await client.patch(POD, name, { type: 'merge', subresource: 'status', body }, signal);
    }
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
  return { kind: 'none' };
}

const queue = new WorkQueue({
  concurrency: 16,
  backoff,
  run: syncPod,
  onError: (key, error) => console.error(`${key}: ${String(error)}`),
});
pods.onChange((_before, pod) => {
  if (pod) queue.add(objectKey(pod.metadata));
});
queue.start();
void pods.run(new AbortController().signal);

await pods.synced;
createServer((_request, response) => response.end('ok')).listen(Number(process.argv[2]), '127.0.0.1');
