// What a run takes over from the one before it, to get to its writes sooner.
import { readyCondition } from '../../api/release.ts';
import { RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import type { Context } from '../../pkg/deploy/plan/context.ts';
import { MANY_RESOURCES, type Recollection } from '../../pkg/deploy/plan/survey.ts';
import { foldedType, isEnvironmentId } from '../../pkg/radius/ids.ts';
import { hasNewInput } from './status/report.ts';
import type { Run } from './run.ts';

/** Their API version is fixed, so no commit can ask for another. */
const BUILT_IN = /^(applications\.|radius\.core\/)/;

/** Has Radius answer while Bicep compiles. */
export function readAhead({ lastRead }: Run, { observer }: Context): void {
  const isSmall = lastRead.length < MANY_RESOURCES;
  for (const id of lastRead)
    if (isSmall ? BUILT_IN.test(foldedType(id)) : isEnvironmentId(id)) observer.readAhead(id);
}

/** Only for a new artifact of a ready release. A request, a change of the spec and an approval get a full check. */
export function recollect({ release, services, outcome }: Run): Recollection | undefined {
  const { metadata, spec, status } = release;
  const recollection = services.recollections.take(release);
  const ready = readyCondition(release);
  const isOnlyNewArtifact =
    hasNewInput(release, outcome) &&
    ready?.status === 'True' &&
    ready.observedGeneration === metadata.generation &&
    status?.lastHandledReconcileAt === metadata.annotations?.[RECONCILE_ANNOTATION];
  return isOnlyNewArtifact && (spec.approvePlan ?? 'auto') === 'auto' ? recollection : undefined;
}
