// Radius's engine does not report the Kubernetes objects that it writes, so they are known only from the template.
import type { Step } from '../arm/expand.ts';
import { MODULE_TYPE } from '../arm/template.ts';
import { Unknown } from '../arm/value.ts';
import type { Address } from '../radius/api.ts';
import type { Deployment } from './deployment.ts';

/** The objects whose names are known before the engine runs. */
export function namedObjects(steps: Iterable<Step>): Address[] {
  return [...steps].flatMap((step) => {
    const foreign = step.kind === 'order' ? step.foreign : undefined;
    const id = foreign?.objectId();
    return foreign && typeof id === 'string' ? [{ id, apiVersion: foreign.apiVersion }] : [];
  });
}

/** Whether the steps may write an object that `namedObjects` lacks. */
export function mayHideObjects(steps: Step[]): boolean {
  return steps.some(
    (step) =>
      step.kind === 'undecided' ||
      isUnnamedObject(step) ||
      (step.kind === 'order' && step.foreign?.type === MODULE_TYPE),
  );
}

export function unnamedObjectWarnings(deployment: Deployment | undefined, steps: Step[]): string[] {
  return steps
    .filter(isUnnamedObject)
    .map(
      ({ origin }) =>
        `${deployment?.locate(origin) ?? ''}: the name or cluster of "${origin.name}" is not known before Radius's engine runs, so a prune may leave it behind: give it a fixed name in this cluster`,
    );
}

function isUnnamedObject(step: Step): boolean {
  return step.kind === 'order' && step.foreign?.objectId() instanceof Unknown;
}
