import { foldId, isGroupId } from '../radius/ids.ts';
import type { Rendering } from '../render/render.ts';
import { stalled } from '../runtime/failure.ts';
import { applyPlan, type Ledger, recordFailure, type SaveIntent } from './apply.ts';
import type { Context, DeployContext } from './context.ts';
import { buildGraph, declaringFiles, type Graph } from './graph.ts';
import { makePlan, type Plan } from './plan.ts';
import { Resolver } from './resolver.ts';

export interface DeployRequest extends Context {
  rendering: Rendering;
  fingerprintKey: Buffer;
  ledger: Ledger;
  saveIntent: SaveIntent;
  /** Told what the files declare, before any write. `isComplete` means that they can declare nothing else. */
  onDeclared: (ids: string[], isComplete: boolean) => void;
}

/**
 * Plans and applies. A name, condition or loop may depend on what an earlier resource turns out to be,
 * so this goes in rounds; most releases need one. Failures go in the ledger, each with its deployment.
 */
export async function deploy(request: DeployRequest): Promise<void> {
  const { rendering, ledger, observer } = request;
  const resolver = new Resolver(rendering.facts, observer);
  const context: DeployContext = { ...request, resolver };

  for (;;) {
    const before = resolver.progress;
    const graph = buildGraph(rendering.deployments, rendering.facts);
    for (const [deployment, failure] of graph.failures) recordFailure(ledger, deployment, failure);
    const plan = await makePlan(graph, context);
    const isDecided = graph.nodes.every(({ step }) => step.kind !== 'undecided');
    // Reading alone may decide more, and all that can be planned is planned before anything is written.
    if (!isDecided && resolver.progress > before) continue;

    const isComplete =
      isDecided && graph.failures.size === 0 && rendering.files.every(({ failure }) => !failure);
    recordDeclarations(plan, isComplete, request);
    const planned = resolver.progress;
    const undecided = await applyPlan(plan, context, ledger, request.saveIntent);
    if (undecided.length === 0) return;
    if (resolver.progress > planned) continue;
    if (ledger.failures.size > 0) return;

    for (const { deployment, step } of undecided) {
      const message = `"${step.origin.name}" reads a resource that in turn needs it: remove one of the two references`;
      recordFailure(
        ledger,
        deployment,
        stalled('BuildFailed', `${deployment.locate(step.origin)}: ${message}`),
      );
    }
    return;
  }
}

function recordDeclarations(
  { graph, actions, failures }: Plan,
  isComplete: boolean,
  request: DeployRequest,
): void {
  const { inventory } = request;
  const ids: string[] = [];
  for (const [writer] of graph.declarations.values()) {
    const isUsed =
      actions.get(writer) === 'use' ||
      (writer.deployment.onlyIfAbsent && !actions.has(writer) && !inventory.get(writer.step.id));
    // Someone else has it now, so it is no longer ours to delete.
    if (isUsed || failures.get(writer)?.reason === 'OwnershipConflict') inventory.remove(writer.step.id);
    if (!isUsed) ids.push(writer.step.id);
  }

  for (const { id, files = [] } of inventory.entries()) {
    if (isDeclared(graph, id)) {
      // A file that did not render may still declare it.
      const declaring = [...new Set([...(isComplete ? [] : files), ...declaringFiles(graph, id)])];
      inventory.update(id, { files: declaring.length > 0 ? declaring : undefined, departing: undefined });
    } else if (isComplete) inventory.update(id, { departing: true });
  }
  request.onDeclared(ids, isComplete);
}

function isDeclared({ declarations }: Graph, id: string): boolean {
  return isGroupId(id) ? declarations.size > 0 : declarations.has(foldId(id));
}
