import { BICEP_CONFINEMENT, CONFINED } from '../../api/names.ts';
import { type Confinement, CONFINEMENT_NEEDS } from '../../pkg/bicep/process/landlock.ts';
import type { Logger } from './logger.ts';

/** A lack of confinement is logged as an error, so that every log level shows it. */
export function logConfinement(confinement: Confinement | undefined, log: Logger): void {
  if (confinement?.isConfined) log.info('The kernel confines Bicep');
  else log.error({ cause: confinement?.cause }, `the kernel does not confine Bicep: ${CONFINEMENT_NEEDS}`);
}

/** The annotation of the leader's Lease that `check` reads. */
export function confinementNote(confinement: Confinement | undefined): Record<string, string> {
  if (confinement === undefined) return {};
  return { [BICEP_CONFINEMENT]: confinement.isConfined ? CONFINED : confinement.cause };
}
