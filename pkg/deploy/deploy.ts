import { foldId, isGroupId, registeredType } from '../radius/ids.ts';
import type { Rendering } from '../render/render.ts';
import { stalled } from '../base/failure.ts';
import { authorizeReferences } from './access/access.ts';
import { applyPlan, type Ledger, recordFailure, type SaveIntent } from './apply/apply.ts';
import type { DeployContext } from './plan/context.ts';
import type { DriftPolicy } from './plan/drift.ts';
import { buildGraph, declaringFiles, type Graph, isDelegationNode } from './graph/graph.ts';
import { delegationKey } from './plan/delegation.ts';
import { makePlan, type Plan } from './plan/plan.ts';
import { Resolver } from './graph/resolver.ts';
import { registerTypes, type TypesRequest } from './plan/resource-types.ts';
import { concealRecord } from './plan/secrets-met.ts';
import type { Recollection } from './plan/survey.ts';

export interface PlanRequest extends TypesRequest {
  rendering: Rendering;
  fingerprintKey: Buffer;
  drift: DriftPolicy;
  ledger: Ledger;
  recollection?: Recollection;
  /** The rendering is an old one, so what it lacks has not left the sources. */
  isRollback?: boolean;
  /** Told what the files declare, before any write. `isComplete` means that they can declare nothing else. */
  onDeclared: (ids: string[], isComplete: boolean) => void;
}

export interface FullPlan extends Plan {
  /** Every file is evaluated in full, apart from what is left to Radius's engine. */
  isComplete: boolean;
}

export function deployContext(request: PlanRequest): DeployContext {
  const resolver = new Resolver(request.rendering.facts, request.observer, {
    authorize: (id) => authorizeReferences(id, request),
    conceal: (id, record) => concealRecord(id, record, request),
  });
  return {
    ...request,
    resolver,
    predicted: new Map(),
    undeclared: [],
    findings: { drift: [], keepsRecipes: false },
  };
}

/**
 * Plans and applies. A name, condition or loop may depend on what an earlier resource turns out to be,
 * so this goes in rounds; most releases need one. Failures go in the ledger, each with its deployment.
 */
export async function deploy(request: PlanRequest, saveIntent: SaveIntent): Promise<DeployContext> {
  const context = deployContext(request);
  const { ledger } = request;
  await registerTypes(request, ledger.changes, saveIntent);
  for (;;) {
    const plan = await planAll(request, context);
    context.findings.isMisled = context.findings.isPartial && (await context.observer.wasMisled());
    if (context.findings.isMisled) return context;
    const planned = context.resolver.progress;
    const undecided = await applyPlan(plan, context, ledger, saveIntent);
    if (plan.handOffs.size > 0) recordDeclarations(plan, request, context);
    if (undecided.length > 0 && context.resolver.progress > planned) continue;

    for (const { deployment, step } of ledger.failures.size > 0 ? [] : undecided) {
      const message = `"${step.origin.name}" reads a resource that in turn needs it: remove one of the two references`;
      recordFailure(
        ledger,
        deployment,
        stalled('BuildFailed', `${deployment.locate(step.origin)}: ${message}`),
      );
    }
    return context;
  }
}

/** Plans all that can be planned without a write, and marks in the inventory what is declared and what departs. */
export async function planAll(request: PlanRequest, context: DeployContext): Promise<FullPlan> {
  const { rendering, ledger, inventory } = request;
  for (;;) {
    const before = context.resolver.progress;
    const graph = buildGraph(rendering.deployments, rendering.facts);
    context.undeclared = inventory
      .entries()
      .filter(({ id }) => !isDeclared(graph, id) && !registeredType(id));
    const plan = await makePlan(graph, context);
    const isDecided = graph.nodes.every(({ step }) => step.kind !== 'undecided');
    for (const { step } of plan.used) inventory.remove(step.id);
    // Reading alone may decide more.
    if (!isDecided && context.resolver.progress > before) continue;

    for (const [deployment, failure] of graph.failures) recordFailure(ledger, deployment, failure);
    for (const [{ deployment }, failure] of plan.failures) recordFailure(ledger, deployment, failure);
    const isWhole = graph.failures.size === 0 && rendering.files.every(({ failure }) => !failure);
    const full = { ...plan, isComplete: isDecided && isWhole && !request.isRollback };
    recordDeclarations(full, request, context);
    return full;
  }
}

function recordDeclarations(
  { graph, assessments, failures, isComplete }: FullPlan,
  request: PlanRequest,
  { resolver }: DeployContext,
): void {
  const { inventory } = request;
  const ids = request.types.map(({ id }) => id);
  const manifests = new Map(request.types.map(({ id, path }) => [foldId(id), path]));
  for (const [writer] of graph.declarations.values()) {
    const { id } = writer.step;
    // Someone else has it now, so it is no longer ours to delete.
    if (failures.get(writer)?.reason === 'OwnershipConflict') inventory.remove(id);
    if (!writer.deployment.onlyIfAbsent || assessments.has(writer) || inventory.get(id)) ids.push(id);
  }

  const handOffs = graph.nodes.filter(isDelegationNode);
  const reported = new Set(
    handOffs
      .flatMap(({ deployment }) => inventory.handOffs.get(deployment.path)?.resources ?? [])
      .map(foldId),
  );
  for (const { id, files = [] } of inventory.entries()) {
    const manifest = manifests.get(foldId(id));
    if (manifest !== undefined) inventory.update(id, { files: [manifest], departing: undefined });
    else if (isDeclared(graph, id)) {
      // A file that did not render may still declare it.
      const declaring = [...new Set([...(isComplete ? [] : files), ...declaringFiles(graph, id)])];
      inventory.update(id, { files: declaring.length > 0 ? declaring : undefined, departing: undefined });
    } else if (reported.has(foldId(id))) inventory.update(id, { departing: undefined });
    else if (isComplete) inventory.update(id, { departing: true });
  }
  // Only Radius's engine can tell all that a handed-off file comes to.
  request.onDeclared(ids, isComplete && handOffs.every((node) => resolver.isSettled(delegationKey(node))));
}

function isDeclared({ declarations, nodes }: Graph, id: string): boolean {
  return isGroupId(id) ? declarations.size > 0 || nodes.some(isDelegationNode) : declarations.has(foldId(id));
}
