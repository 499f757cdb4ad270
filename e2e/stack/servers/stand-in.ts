import { createServer } from 'node:http';
import { hasStatus, KubeClient } from '../../../pkg/kube/client.ts';
import { KubeConnection } from '../../../pkg/kube/connection.ts';
import { type KubeObject, objectKey, parseObjectKey, type ResourceKind } from '../../../pkg/kube/objects.ts';
import { Informer } from '../../../pkg/runtime/informer.ts';
import { WorkQueue, type NextRun } from '../../../pkg/runtime/queue.ts';

const backoff = { minMs: 50, maxMs: 500 };

/** Calls `sync` for each object of a kind that changes. The first argument of the process is its health port. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller names the kind's shape
export async function runStandIn<T extends KubeObject>(
  name: string,
  kind: ResourceKind,
  sync: (object: T, client: KubeClient, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const client = new KubeClient(new KubeConnection(), name);
  const objects = new Informer<T>(client, kind, {
    backoff,
    onError: (error) => console.error(String(error)),
  });

  async function run(key: string, signal: AbortSignal): Promise<NextRun> {
    const object = objects.get(parseObjectKey(key));
    try {
      if (object) await sync(object, client, signal);
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
    return { kind: 'none' };
  }

  const queue = new WorkQueue({
    concurrency: 16,
    backoff,
    run,
    onError: (key, error) => console.error(`${key}: ${String(error)}`),
  });
  objects.onChange((_before, object) => {
    if (object) queue.add(objectKey(object.metadata));
  });
  queue.start();
  void objects.run(new AbortController().signal);

  await objects.synced;
  createServer((_request, response) => response.end('ok')).listen(Number(process.argv[2]), '127.0.0.1');
}
