import { BICEP_CONFINEMENT, CONFINED } from '../../api/names.ts';
import { CONFINEMENT_NEEDS } from '../../pkg/bicep/process/landlock.ts';
import { hasStatus } from '../../pkg/kube/client.ts';
import { LEASE, type Lease } from '../../pkg/runtime/lease.ts';
import type { Cluster } from '../cluster.ts';
import { type Finding, finding } from './finding.ts';
import { leaderNotes } from './leader-notes.ts';

const UNKNOWN = "it is not known whether the kernel confines the controller's Bicep";

/** Each leader notes it on its Lease. It is never a failure, since the other checks on a file still hold. */
export async function checkConfinement(
  { kube, signal }: Cluster,
  namespace: string | undefined,
): Promise<Finding[]> {
  try {
    return judgeConfinement((await kube.list<Lease>(LEASE, { namespace }, signal)).items);
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    return [finding('warning', `${UNKNOWN}, since you may not list its Leases: see its log`)];
  }
}

export function judgeConfinement(leases: Lease[]): Finding[] {
  const notes = leaderNotes(leases, BICEP_CONFINEMENT);
  if (notes.length === 0)
    return [finding('warning', `${UNKNOWN}, since no replica holds a Lease: see its log`)];
  const causes = notes.filter((note) => note !== CONFINED);
  if (causes.length === 0) return [finding('success', "the kernel confines the controller's Bicep")];
  return causes.map((cause) =>
    finding('warning', `the kernel does not confine the controller's Bicep (${cause}): ${CONFINEMENT_NEEDS}`),
  );
}
