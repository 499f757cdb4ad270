import { mask, UNKNOWN_MASK, type Value } from '../arm/value.ts';
import type { Json } from '../base/json/json.ts';
import { foldId } from '../radius/ids.ts';
import type { Rendering } from './render.ts';

export interface ResourcePreview {
  id: string;
  type: string;
  body: Json;
}

/** A resource as far as it can be evaluated without Radius. */
export interface Foreseen {
  id: string;
  type: string;
  value: Value;
}

export function foresee({ deployments }: Rendering): Foreseen[] {
  const seen = new Set<string>();
  return deployments.flatMap((deployment) => {
    try {
      return deployment.expand().flatMap((step): Foreseen[] => {
        if (step.kind === 'undecided') return [{ id: UNKNOWN_MASK, type: step.type, value: step.preview() }];
        if (step.kind === 'order' && step.foreign)
          return [{ id: UNKNOWN_MASK, type: step.foreign.type, value: step.foreign.body() }];
        if (step.kind === 'order' || seen.has(foldId(step.id))) return [];
        seen.add(foldId(step.id));
        return [{ id: step.id, type: step.type, value: step.body() }];
      });
    } catch (error) {
      throw deployment.explain(error);
    }
  });
}

/** The resources of a rendering as a person may see them, with unknown and secure values masked. */
export function preview(rendering: Rendering): ResourcePreview[] {
  return foresee(rendering).map(({ id, type, value }) => ({ id, type, body: mask(value) }));
}
