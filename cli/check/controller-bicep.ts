import { BICEP_VERSION } from '../../api/names.ts';
import { hasStatus } from '../../pkg/kube/client.ts';
import { LEASE, type Lease } from '../../pkg/runtime/lease.ts';
import type { Cluster } from '../cluster.ts';
import { leaderNotes } from './leader-notes.ts';

/** The version that the leaders note on their Leases. Undefined if none holds one, or the user may not list them. */
export async function controllerBicep(
  { kube, signal }: Cluster,
  namespace: string | undefined,
): Promise<string | undefined> {
  try {
    const { items } = await kube.list<Lease>(LEASE, { namespace }, signal);
    return leaderNotes(items, BICEP_VERSION).join(', ') || undefined;
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    return undefined;
  }
}
