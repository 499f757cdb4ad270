import type { Context } from '../../pkg/deploy/plan/context.ts';
import { MANY_RESOURCES } from '../../pkg/deploy/plan/survey.ts';
import { fixedApiVersion, isEnvironmentId, isGroupId } from '../../pkg/radius/ids.ts';
import type { Run } from './run.ts';

/** Starts the reads that the last run needed, so that Radius answers them while Bicep compiles. */
export function readAhead({ lastRead }: Run, { observer }: Context): void {
  const isSmall = lastRead.length < MANY_RESOURCES;
  // Where the API version is fixed, no commit can ask for another.
  for (const id of lastRead)
    if (isSmall ? !isGroupId(id) && fixedApiVersion(id) !== undefined : isEnvironmentId(id))
      observer.readAhead(id);
}
