import { foldId, isGroupId } from '../../radius/ids.ts';
import { declaringFiles, type Graph, isDelegationNode } from '../graph/graph.ts';
import type { Declarations } from '../inventory/journal.ts';
import type { Round } from './context.ts';
import { delegationKey } from './delegation.ts';
import type { Desired } from './plan.ts';

interface Owners extends Pick<Declarations, 'used' | 'conflicts' | 'adopted'> {
  /** The IDs that the plan writes. */
  written: string[];
}

export function declarationsOf(
  { rendering, types }: Desired,
  graph: Graph,
  { used, conflicts, adopted, written }: Owners,
  { inventory, resolver }: Round,
): Declarations {
  const files = new Map(types.map(({ id, path }) => [id, [path]]));
  for (const [{ step, deployment }] of graph.declarations.values()) {
    // The application that a release makes for itself is only claimed where nobody else has made it.
    const isOurs = (): boolean =>
      written.includes(step.id) || (inventory.get(step.id) !== undefined && !used.includes(step.id));
    if (!deployment.onlyIfAbsent || isOurs()) files.set(step.id, declaringFiles(graph, step.id));
  }

  const delegations = graph.nodes.filter(isDelegationNode);
  const reported = delegations.flatMap(
    ({ deployment }) => inventory.delegations.get(deployment.path)?.resources ?? [],
  );
  const groups = inventory.entries().flatMap(({ id }) => (isGroupId(id) && isDeclared(graph, id) ? id : []));
  const isWhole = graph.failures.size === 0 && rendering.files.every(({ failure }) => !failure);
  return {
    files,
    implied: [...reported, ...groups],
    used,
    conflicts,
    adopted,
    isComplete: isWhole && graph.nodes.every(({ step }) => step.kind !== 'undecided'),
    isAllSubmitted: delegations.every((node) => resolver.isSettled(delegationKey(node))),
  };
}

/** A release needs its group for as long as it declares anything. */
export function isDeclared({ declarations, nodes }: Graph, id: string): boolean {
  return isGroupId(id) ? declarations.size > 0 || nodes.some(isDelegationNode) : declarations.has(foldId(id));
}
