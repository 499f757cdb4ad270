import { hasStatus } from '../../pkg/kube/client.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';
import { listObjects, type Managed } from './find.ts';
import { waitForRelease } from './wait.ts';

/** As `flux create` does, this replaces the whole spec and all labels of an object that exists. */
export async function createOrReplace(cluster: Cluster, object: Managed): Promise<void> {
  const { kube, kind, signal } = cluster;
  const { metadata, spec } = object;
  log.action(`applying ${kind.kind}`);
  const existing = await kube.get<Managed>(kind, metadata, signal);
  if (existing?.metadata.deletionTimestamp)
    throw new Error(`${kind.kind} ${metadata.name} is being deleted: create it again once it has gone`);
  if (existing) {
    const body = [
      { op: 'add', path: '/metadata/labels', value: metadata.labels ?? {} },
      { op: 'add', path: '/spec', value: spec },
    ];
    await kube.patch(kind, metadata, { type: 'json', body }, signal);
  } else {
    await kube.create(kind, object, signal).catch(async (error: unknown) => {
      // If it is the kind that is missing, and not the namespace, the list says so.
      if (hasStatus(error, 404)) await listObjects(cluster, { namespace: metadata.namespace });
      throw error;
    });
  }
  log.success(`${kind.kind} ${existing ? 'updated' : 'created'}`);
  await waitForRelease(cluster, metadata);
}
