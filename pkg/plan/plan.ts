import { hasUnknown, reveal } from '../arm/value.ts';
import type { JsonObject } from '../json/json.ts';
import { foldId } from '../radius/ids.ts';
import { provisioningState } from '../radius/polling.ts';
import { disagreement } from '../render/duplicates.ts';
import type { Failure } from '../runtime/failure.ts';
import { type DeployContext, stepFailure } from './context.ts';
import { fingerprint } from './fingerprint.ts';
import { type Graph, isResourceNode, type Node, type ResourceNode, walk } from './graph.ts';
import { checkOwnership, ownerOf, withOwnerTag } from './ownership.ts';

/**
 * `update` includes a resource that may turn out unchanged once those before it are deployed.
 * `use` is for one that exists and is not ours to write.
 */
export type Action = 'create' | 'update' | 'unchanged' | 'use';

export interface Plan {
  graph: Graph;
  /** For the node that writes each resource, unless it failed or an earlier round has settled it. */
  actions: Map<ResourceNode, Action>;
  failures: Map<Node, Failure>;
}

/** Compares the graph with Radius. It only reads. */
export async function makePlan(graph: Graph, context: DeployContext): Promise<Plan> {
  const { observer, resolver } = context;
  const plan: Plan = { graph, actions: new Map(), failures: new Map() };
  for (const [{ step }] of graph.declarations.values()) {
    resolver.declare(step.id);
    // Fetched all at once, rather than as the walk reaches each. An error surfaces there.
    if (!resolver.isSettled(step.id)) observer.read(step.id, step.apiVersion).catch(() => undefined);
  }

  await walk(graph.nodes, async (node) => {
    const { step } = node;
    try {
      if (step.kind === 'undecided') await resolver.resolve(() => step.probe());
      if (!isResourceNode(node)) return;
      if (!isWriter(node, graph)) return await checkAgreement(node, graph, context);
      if (resolver.isSettled(node.step.id)) return;
      const action = await decide(node, context);
      plan.actions.set(node, action);
      if (action === 'unchanged' || action === 'use') resolver.settle(node.step.id);
    } catch (error) {
      plan.failures.set(node, stepFailure(node, error, observer.signal));
    }
  });
  return plan;
}

export function isWriter(node: ResourceNode, graph: Graph): boolean {
  return graph.declarations.get(foldId(node.step.id))?.[0] === node;
}

/** A second declaration of a resource may differ from the first in a value that only Radius could tell. */
export async function checkAgreement(
  node: ResourceNode,
  graph: Graph,
  { resolver }: DeployContext,
): Promise<void> {
  const [writer = node] = graph.declarations.get(foldId(node.step.id)) ?? [];
  await resolver.resolve(() => [writer.step.body(), node.step.body()]);
  const failure = disagreement(writer, node);
  if (failure) throw failure;
}

async function decide({ step, deployment }: ResourceNode, context: DeployContext): Promise<Action> {
  const { observer, resolver, inventory, ownership } = context;
  const live = await observer.read(step.id, step.apiVersion);
  if (live && deployment.onlyIfAbsent && ownerOf(live.record) !== ownership.owner) return 'use';
  if (live) await checkOwnership(step.id, live.record, inventory.get(step.id), ownership);

  const body = await resolver.resolve(() => step.body());
  const isPending = (id: string): boolean => resolver.isPending(id);
  const wanted = hasUnknown(body)
    ? undefined
    : await fingerprint(
        context.fingerprintKey,
        step,
        withOwnerTag(reveal(body) as JsonObject, ownership.owner),
        { observer, isPending },
      );
  if (live === undefined) return 'create';
  return isDeployed(live.record, wanted, inventory.get(step.id)?.fingerprint, ownership.owner)
    ? 'unchanged'
    : 'update';
}

export function isDeployed(
  record: JsonObject,
  wanted: string | undefined,
  stored: string | undefined,
  owner: string,
): boolean {
  const succeeded = /^Succeeded$/i.test(provisioningState(record) ?? 'Succeeded');
  return wanted !== undefined && wanted === stored && succeeded && ownerOf(record) === owner;
}
