import { mask, UNKNOWN_MASK } from '../arm/value.ts';
import type { Json } from '../base/json/json.ts';
import { foldId } from '../radius/ids.ts';
import type { Rendering } from './render.ts';

export interface ResourcePreview {
  id: string;
  type: string;
  body: Json;
}

/** The resources of a rendering as a person may see them, with unknown and secure values masked. */
export function preview({ deployments }: Rendering): ResourcePreview[] {
  const seen = new Set<string>();
  return deployments.flatMap((deployment) => {
    try {
      return deployment.expand().flatMap((step): ResourcePreview[] => {
        if (step.kind === 'undecided')
          return [{ id: UNKNOWN_MASK, type: step.type, body: mask(step.preview()) }];
        if (step.kind === 'order' && step.foreign)
          return [{ id: UNKNOWN_MASK, type: step.foreign.type, body: mask(step.foreign.body()) }];
        if (step.kind === 'order' || seen.has(foldId(step.id))) return [];
        seen.add(foldId(step.id));
        return [{ id: step.id, type: step.type, body: mask(step.body()) }];
      });
    } catch (error) {
      throw deployment.explain(error);
    }
  });
}
