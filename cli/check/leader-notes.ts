import { LEASE, type Lease } from '../../pkg/runtime/lease.ts';
import type { Cluster } from '../cluster.ts';
import { unlessForbidden } from '../diff/forbidden.ts';

/** Undefined if the user may not list them. */
export async function readLeases(
  { kube, signal }: Cluster,
  namespace?: string,
): Promise<Lease[] | undefined> {
  const listed = kube.list<Lease>(LEASE, { namespace }, signal).then(({ items }) => items);
  return unlessForbidden<Lease[] | undefined>(listed, () => undefined);
}

/** The distinct values of an annotation on the Leases that a replica holds. */
export function leaderNotes(leases: Lease[], annotation: string): string[] {
  const notes = leases.flatMap(({ metadata, spec }) =>
    spec?.holderIdentity ? (metadata.annotations?.[annotation] ?? []) : [],
  );
  return [...new Set(notes)];
}
