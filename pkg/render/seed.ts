// What `newGuid()` and `deployment().name` are derived from.
import { hash } from 'node:crypto';
import { foreseeable, type Step } from '../arm/expand.ts';
import { revealKnown } from '../arm/value.ts';
import { stringifyJson } from '../base/json/json.ts';
import { foldId } from '../radius/ids.ts';

/** Where a parameter file was first deployed. It goes with the file when that is renamed or moves. */
export interface Seed {
  /** `namespace/name` */
  release: string;
  path: string;
}

/** What a file declares under one seed, as far as that is known without Radius. */
export interface Sketch {
  /** Folded. */
  ids: string[];
  /** It is equal for equal names and bodies. It covers secrets without a key, so it must not be stored. */
  digest: string;
}

export function deploymentName({ path }: Seed): string {
  return `flux-radius-${hash('sha256', path).slice(0, 12)}`;
}

export function declaredIds(steps: Step[]): string[] {
  return steps.flatMap((step) => (step.kind === 'resource' ? foldId(step.id) : []));
}

export function sketchOf(steps: Step[]): Sketch {
  const bodies = steps.map(foreseeable);
  return { ids: declaredIds(steps), digest: hash('sha256', stringifyJson(revealKnown(bodies))) };
}
