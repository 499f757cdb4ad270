import { foldId } from '../../radius/ids.ts';
import { disagreement } from '../../render/duplicates.ts';
import type { Failure } from '../../base/failure.ts';
import { authorizeChange, authorizeReferences, authorizeType } from '../access/access.ts';
import { assess, type Assessment } from './assess.ts';
import { type DeployContext, stepFailure } from './context.ts';
import {
  type Graph,
  type DelegationNode,
  isDelegationNode,
  isResourceNode,
  mentionedIds,
  type Node,
  type ResourceNode,
  walk,
} from '../graph/graph.ts';
import {
  assessDelegation,
  type DelegationAssessment,
  delegationKey,
  settleDelegation,
} from './delegation.ts';
import { checkOwnership, ownerOf } from '../inventory/ownership.ts';
import { replacementNeed, replacementRequired } from './replacement.ts';
import { survey } from './survey.ts';

export interface Plan {
  graph: Graph;
  /** For the node that writes each resource, unless it failed or an earlier round has settled it. */
  assessments: Map<ResourceNode, Assessment>;
  /** The files that are due for Radius's engine. Their resources have no assessment of their own. */
  handOffs: Map<DelegationNode, DelegationAssessment>;
  /** Resources that exist, are not ours, and are used as they are. */
  used: Set<ResourceNode>;
  failures: Map<Node, Failure>;
}

/** Compares the graph with Radius. It only reads. */
export async function makePlan(graph: Graph, context: DeployContext): Promise<Plan> {
  const { observer, resolver } = context;
  const plan: Plan = {
    graph,
    assessments: new Map(),
    handOffs: new Map(),
    used: new Set(),
    failures: new Map(),
  };
  for (const [{ step }] of graph.declarations.values()) resolver.declare(step.id);
  await survey(graph, context);

  await walk(graph.nodes, async (node): Promise<void> => {
    const { step } = node;
    try {
      if (step.kind === 'undecided') {
        await authorizeType(step.type, context);
        await resolver.resolve(() => step.probe());
        if (context.authority)
          await authorizeReferences(await resolver.resolve(() => step.preview()), context);
      }
      if (step.kind === 'order') await authorizeReferences(step.existingId ?? null, context);
      if (isDelegationNode(node) && !resolver.isSettled(delegationKey(node)))
        await planDelegation(node, plan, context);
      if (!isResourceNode(node)) return;
      if (!isWriter(node, graph)) await checkAgreement(node, graph, context);
      else if (!resolver.isSettled(node.step.id) && !node.deployment.delegation)
        await planResource(node, plan, context);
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

async function planDelegation(node: DelegationNode, plan: Plan, context: DeployContext): Promise<void> {
  const assessment = await assessDelegation(
    node,
    plan.graph,
    (id) => context.resolver.isPending(id),
    context,
  );
  if (assessment.isDue) plan.handOffs.set(node, assessment);
  else settleDelegation(node, assessment, context);
}

async function planResource(node: ResourceNode, plan: Plan, context: DeployContext): Promise<void> {
  const { step, deployment } = node;
  const { observer, resolver, inventory, ownership, findings } = context;
  const live = await observer.read(step.id, step.apiVersion);
  if (live && deployment.onlyIfAbsent && ownerOf(live.record) !== ownership.owner) {
    plan.used.add(node);
    resolver.settle(step.id);
    return;
  }
  await authorizeChange(step.id, context);
  const entry = inventory.get(step.id);
  if (live) await checkOwnership(step.id, live.record, entry, ownership);

  const assessment = await (context.assess ?? assess)(
    node,
    entry?.fingerprint,
    (id) => resolver.isPending(id),
    context,
  );
  const { value, body, isDue, drift, keepsRecipes } = assessment;
  // Nothing is written or reported on an assumption.
  if ((isDue || drift.length > 0) && observer.doubt([step.id, ...mentionedIds(value)]))
    return planResource(node, plan, context);
  const need = isDue && body ? await replacementNeed(step.id, body, live?.record, context) : undefined;
  if (need !== undefined) throw replacementRequired(deployment.locate(step.origin), step.id, need);

  plan.assessments.set(node, assessment);
  findings.keepsRecipes ||= keepsRecipes;
  if (isDue) return;
  findings.drift.push(...drift);
  resolver.settle(step.id);
}
