import { BICEP_CONFINEMENT, BICEP_VERSION, CONFINED } from '../../api/names.ts';
import type { Compiler } from '../../pkg/bicep/compiler.ts';
import { type Confinement, CONFINEMENT_NEEDS } from '../../pkg/bicep/process/landlock.ts';
import type { Logger } from './logger.ts';

/** A lack of confinement is logged as an error, so that every log level shows it. */
export function logConfinement(confinement: Confinement | undefined, log: Logger): void {
  if (confinement?.isConfined) log.info('The kernel confines Bicep');
  else log.error({ cause: confinement?.cause }, `the kernel does not confine Bicep: ${CONFINEMENT_NEEDS}`);
}

/** The annotations of the leader's Lease that `check` and `version` read. */
export function bicepNotes({ confinement, bicepVersion }: Compiler): Record<string, string> {
  return {
    ...(confinement && { [BICEP_CONFINEMENT]: confinement.isConfined ? CONFINED : confinement.cause }),
    ...(bicepVersion !== undefined && { [BICEP_VERSION]: bicepVersion }),
  };
}
