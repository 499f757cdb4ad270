import { BICEP_CONFINEMENT, CONFINED } from '../../api/names.ts';
import { CONFINEMENT_NEEDS } from '../../pkg/bicep/process/landlock.ts';
import type { Lease } from '../../pkg/runtime/lease.ts';
import { type Finding, finding } from './finding.ts';
import { leaderNotes } from './leader-notes.ts';

const UNKNOWN = "it is not known whether the kernel confines the controller's Bicep";

/** Each leader notes it on its Lease. It is never a failure, since the other checks on a file still hold. */
export function judgeConfinement(leases: Lease[] | undefined): Finding[] {
  if (leases === undefined)
    return [finding('warning', `${UNKNOWN}, since you may not list its Leases: see its log`)];
  const notes = leaderNotes(leases, BICEP_CONFINEMENT);
  if (notes.length === 0)
    return [finding('warning', `${UNKNOWN}, since no replica holds a Lease: see its log`)];
  const causes = notes.filter((note) => note !== CONFINED);
  if (causes.length === 0) return [finding('success', "the kernel confines the controller's Bicep")];
  return causes.map((cause) =>
    finding('warning', `the kernel does not confine the controller's Bicep (${cause}): ${CONFINEMENT_NEEDS}`),
  );
}
