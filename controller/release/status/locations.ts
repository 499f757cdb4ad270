// Where each resource is declared, so that `flux radius trace` needs neither the sources nor Bicep.
import { groupOf } from '../../../api/release.ts';
import { memo } from '../../../pkg/base/memo.ts';
import type { Graph } from '../../../pkg/deploy/graph/graph.ts';
import type { Plan } from '../../../pkg/deploy/plan/plan.ts';
import { foldId, shortId } from '../../../pkg/radius/ids.ts';
import type { Run } from '../run.ts';

/** The rounds of a run mostly share one graph, and finding a line takes a pass over its file. */
const found = new WeakMap<Graph, [string, string][]>();

/** A resource whose file does not render keeps the place that it had. */
export function noteLocations({ release, outcome }: Run, { graph, declarations }: Plan): void {
  const nameOf = (id: string): string => shortId(id, groupOf(release));
  const kept = outcome.journal.entries().flatMap(({ id, departing }): [string, string][] => {
    const location = outcome.locations?.[nameOf(id)];
    return location === undefined || departing ? [] : [[nameOf(id), location]];
  });
  const declared = memo(found, graph, () =>
    [...declarations.files.keys()].flatMap((id): [string, string][] => {
      const node = graph.declarations.get(foldId(id))?.[0];
      return node?.deployment.path === undefined
        ? []
        : [[nameOf(id), node.deployment.locate(node.step.origin)]];
    }),
  );
  outcome.locations = Object.fromEntries([...kept, ...declared]);
}
