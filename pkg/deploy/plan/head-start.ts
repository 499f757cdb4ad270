import { hasUnknown } from '../../arm/value.ts';
import { type Graph, isDelegationNode, isResourceNode, type Node } from '../graph/graph.ts';
import { declaredBody } from './compare/assess.ts';
import { withCommonMetadata } from './compare/common-metadata.ts';
import { hasSameBody } from './compare/fingerprint.ts';
import type { Context } from './context.ts';
import { isUndecided } from './planner.ts';

/**
 * The part of a graph that is worth a round of its own, so that its writes need not wait until all is read.
 * That is each file with a body that the inventory shows to have changed, each file that depends on
 * such a body, and all that those files refer to. Undefined if that is nothing, or everything.
 */
export function headStart({ nodes }: Graph, context: Context): Set<Node> | undefined {
  // A graph with undecided or delegated parts may still gain resources that have to go first.
  if (nodes.some((node) => isUndecided(node) || isDelegationNode(node))) return undefined;

  const affected = new Set<Node>();
  for (const node of nodes)
    if (node.after.keys().some((other) => affected.has(other)) || hasNewBody(node, context))
      affected.add(node);

  // Files are taken whole, since a mistake anywhere in a file stops all of its writes.
  const files = new Set(affected.values().map(({ deployment }) => deployment));
  const part = new Set(nodes.filter(({ deployment }) => files.has(deployment)));
  for (const node of part) for (const other of node.after.keys()) part.add(other);
  return part.size > 0 && part.size < nodes.length ? part : undefined;
}

function hasNewBody(node: Node, { inventory, ownership, fingerprintKey, commonMetadata }: Context): boolean {
  if (!isResourceNode(node) || node.step.onlyIfAbsent) return false;
  const entry = inventory.get(node.step.id);
  // The application that a release makes for itself has no entry where it exists already.
  if (entry === undefined) return !node.deployment.onlyIfAbsent;
  const value = withCommonMetadata(node.step.id, node.step.body(), commonMetadata);
  if (hasUnknown(value)) return false;
  const body = declaredBody(node.step.id, value, ownership.owner);
  return !hasSameBody(fingerprintKey, node.step, body, entry.fingerprint);
}
