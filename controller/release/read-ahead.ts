import type { Context } from '../../pkg/deploy/plan/context.ts';
import { MANY_RESOURCES } from '../../pkg/deploy/plan/survey.ts';
import { foldedType, isEnvironmentId } from '../../pkg/radius/ids.ts';
import type { Run } from './run.ts';

/** The API version of these types is fixed, so no commit can ask for another. */
const BUILT_IN = /^(applications\.|radius\.core\/)/;

/** Starts the reads that the last run needed, so that Radius answers them while Bicep compiles. */
export function readAhead({ lastRead }: Run, { observer }: Context): void {
  const isSmall = lastRead.length < MANY_RESOURCES;
  for (const id of lastRead)
    if (isSmall ? BUILT_IN.test(foldedType(id)) : isEnvironmentId(id)) observer.readAhead(id);
}
