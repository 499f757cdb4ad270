import type { Lease } from '../../pkg/runtime/lease.ts';

/** The distinct values of an annotation on the Leases that a replica holds. */
export function leaderNotes(leases: Lease[], annotation: string): string[] {
  const notes = leases.flatMap(({ metadata, spec }) =>
    spec?.holderIdentity ? (metadata.annotations?.[annotation] ?? []) : [],
  );
  return [...new Set(notes)];
}
