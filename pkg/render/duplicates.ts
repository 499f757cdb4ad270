import type { ResourceStep } from '../arm/expand.ts';
import { isValueObject, Secret, Unknown, type Value } from '../arm/value.ts';
import { shortId } from '../radius/ids.ts';
import { type Failure, stalled } from '../base/failure.ts';
import type { Deployment } from './deployment.ts';

export interface Declaration {
  deployment: Deployment;
  step: ResourceStep;
}

/** The failure for two declarations of one ID, unless they agree as far as they are known. */
export function disagreement(first: Declaration, second: Declaration): Failure | undefined {
  const agree =
    first.step.apiVersion === second.step.apiVersion &&
    first.step.onlyIfAbsent === second.step.onlyIfAbsent &&
    mayBeEqual(first.step.body(), second.step.body());
  if (agree) return undefined;

  const [one, other] = [first, second].map(({ deployment, step }) => deployment.locate(step.origin));
  const resource = shortId(first.step.id);
  if (first.deployment === second.deployment) {
    return stalled(
      'DuplicateResource',
      `${other ?? ''}: ${resource} is also declared, differently, at ${one ?? ''}: give each its own name`,
    );
  }
  return stalled(
    'DuplicateResource',
    `${first.deployment.path ?? ''} (${one ?? ''}) and ${second.deployment.path ?? ''} (${other ?? ''}) declare ${resource} differently: choose one with include, or give each its own name`,
  );
}

function mayBeEqual(left: Value | undefined, right: Value | undefined): boolean {
  const [a, b] = [left, right].map((value) => (value instanceof Secret ? value.reveal() : value));
  if (a instanceof Unknown || b instanceof Unknown) return a !== undefined && b !== undefined;
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => mayBeEqual(item, b[index]));
  if (!isValueObject(a) || !isValueObject(b)) return a === b;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && mayBeEqual(a[key], b[key]))
  );
}
