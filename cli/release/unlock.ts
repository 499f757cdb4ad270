import { targetOf } from '../../release/world.ts';
import { RADIUS_RELEASE } from '../../api/names.ts';
import { shortId } from '../../pkg/radius/ids.ts';
import { findUnfinished } from '../../pkg/radius/store.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';
import { radiusAccess } from '../radius-access.ts';
import { getRelease } from './find.ts';
import { requestReconcile } from './reconcile.ts';

const BY_HAND = 'follow docs/troubleshooting.md';

export async function unlock(cluster: Cluster, name: string): Promise<void> {
  const release = await getRelease(cluster, name);
  const { cluster: home } = targetOf(release, radiusAccess(cluster));
  if (home === undefined)
    throw new Error(
      `RadiusRelease ${name} reaches Radius by a URL, which does not lead to its database: ${BY_HAND}`,
    );

  const ids = release.status?.inventory?.entries.map(({ id }) => id) ?? [];
  const unfinished = await findUnfinished(home, ids, cluster.signal);
  if (unfinished.length === 0)
    throw new Error(
      `no resource of ${name} is in an operation. If Radius keeps its records in PostgreSQL, ${BY_HAND}`,
    );

  log.action(`unlocking the resources of ${name} in context ${cluster.context}`);
  for (const resource of unfinished) {
    const subject = `${shortId(resource.id)} is ${resource.state}`;
    if (resource.isQueued) log.warning(`${subject}, and Radius still has that operation`);
    else
      await resource.markFailed().then(() => log.success(`${subject} with no operation: marked as failed`));
  }
  if (unfinished.every(({ isQueued }) => isQueued))
    throw new Error(
      'no operation is lost: wait, since Radius takes up an interrupted one after five minutes',
    );
  await requestReconcile(cluster, RADIUS_RELEASE, release.metadata);
}
