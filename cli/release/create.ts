import { RADIUS_RELEASE } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { hasStatus } from '../../pkg/kube/client.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';
import { listReleases } from './find.ts';
import { waitForRelease } from './wait.ts';

/** As `flux create` does, this replaces the whole spec and all labels of a release that exists. */
export async function createOrReplace(cluster: Cluster, release: RadiusRelease): Promise<void> {
  const { kube, signal } = cluster;
  const { metadata, spec } = release;
  log.action('applying RadiusRelease');
  const existing = await kube.get<RadiusRelease>(RADIUS_RELEASE, metadata, signal);
  if (existing?.metadata.deletionTimestamp)
    throw new Error(`RadiusRelease ${metadata.name} is being deleted: create it again once it has gone`);
  if (existing) {
    const body = [
      { op: 'add', path: '/metadata/labels', value: metadata.labels ?? {} },
      { op: 'add', path: '/spec', value: spec },
    ];
    await kube.patch(RADIUS_RELEASE, metadata, { type: 'json', body }, signal);
  } else {
    await kube.create(RADIUS_RELEASE, release, signal).catch(async (error: unknown) => {
      // If it is the kind that is missing, and not the namespace, the list says so.
      if (hasStatus(error, 404)) await listReleases(cluster, { namespace: metadata.namespace });
      throw error;
    });
  }
  log.success(`RadiusRelease ${existing ? 'updated' : 'created'}`);
  await waitForRelease(cluster, metadata);
}
