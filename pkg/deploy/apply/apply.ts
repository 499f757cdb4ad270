import pLimit from 'p-limit';
import { foldId } from '../../radius/ids.ts';
import type { Deployment } from '../../render/deployment.ts';
import { type Failure, waiting } from '../../base/failure.ts';
import { attemptOf, hasArrived } from './attempt.ts';
import { type Change, type DeployContext, stepFailure } from '../plan/context.ts';
import {
  declaringFiles,
  isDelegationNode,
  isResourceNode,
  type Node,
  type ResourceNode,
  walk,
} from '../graph/graph.ts';
import { createGroup, isInOthersGroup, recordGroup } from '../plan/group.ts';
import { delegation } from '../delegate/delegate.ts';
import { delegationKey } from '../plan/delegation.ts';
import { UNCERTAIN } from '../inventory/inventory.ts';
import { checkAgreement, isWriter, type Plan } from '../plan/plan.ts';
import { type WriteRequest, writeResource } from './write.ts';

/** What a run has done so far. It is filled as things happen, so it is whole even if the run is cut short. */
export interface Ledger {
  changes: Change[];
  /** The folded IDs of the resources that failed, which a later round does not try again. */
  failedResources: Set<string>;
  failures: Map<Deployment, Failure[]>;
}

/** Makes the inventory durable. No resource is written before this resolves. */
export type SaveIntent = () => Promise<void>;

/** `later`: it needs a value that another round may bring. Otherwise the deployment whose failure blocks it. */
type Progress = 'done' | 'later' | Deployment;

export const CONCURRENT_OPERATIONS = 20;
/** How many entries a run may store again for attempts alone. One that is not saved costs a repeated write after a crash. */
const RESAVED_ENTRIES = 10_000;

export function emptyLedger(changes: Change[] = []): Ledger {
  return { changes, failedResources: new Set(), failures: new Map() };
}

export function recordFailure({ failures }: Ledger, deployment: Deployment, failure: Failure): void {
  const known = failures.get(deployment) ?? [];
  if (!known.some(({ message }) => message === failure.message))
    failures.set(deployment, [...known, failure]);
}

/** Carries out a plan. Returns the nodes that could not be evaluated yet. */
export function applyPlan(
  plan: Plan,
  context: DeployContext,
  ledger: Ledger,
  saveIntent: SaveIntent,
): Promise<Node[]> {
  return new Application(plan, context, ledger).run(saveIntent);
}

class Application {
  readonly #plan: Plan;
  readonly #context: DeployContext;
  readonly #ledger: Ledger;
  readonly #limit = pLimit(CONCURRENT_OPERATIONS);
  readonly #failed: Set<Node>;
  /** The resources that are due and not attempted yet, each with the fingerprint that it had. */
  readonly #due = new Map<ResourceNode, string | undefined>();
  readonly #undecided: Node[] = [];
  #resaved = 0;

  constructor(plan: Plan, context: DeployContext, ledger: Ledger) {
    this.#plan = plan;
    this.#context = context;
    this.#ledger = ledger;
    this.#failed = failedNodes(plan, ledger);
    const blocked = blockedNodes(plan, context, ledger);
    for (const [node, { isDue }] of plan.assessments) {
      if (isDue && !blocked.has(node)) this.#due.set(node, context.inventory.get(node.step.id)?.fingerprint);
    }
  }

  async run(saveIntent: SaveIntent): Promise<Node[]> {
    try {
      if (this.#due.size > 0) await this.#recordIntent(saveIntent);
      await walk<Progress>(this.#plan.graph.nodes, (node, earlier) => this.#visit(node, earlier, saveIntent));
      return this.#undecided;
    } finally {
      for (const [{ step }, fingerprint] of this.#due) {
        const isCertain = (fingerprint ?? UNCERTAIN) !== UNCERTAIN;
        this.#context.inventory.update(step.id, { fingerprint, ...(isCertain && { attempt: undefined }) });
      }
    }
  }

  async #recordIntent(saveIntent: SaveIntent): Promise<void> {
    const { inventory } = this.#context;
    const isNew = (node: ResourceNode): boolean =>
      !this.#plan.assessments.get(node)?.live || !inventory.get(node.step.id);
    const isGroupMissing =
      this.#due.keys().some(isNew) && !isInOthersGroup(this.#context) && (await recordGroup(this.#context));

    for (const [node, fingerprint] of this.#due) {
      const { id, apiVersion } = node.step;
      const files = [
        ...new Set([...(inventory.get(id)?.files ?? []), ...declaringFiles(this.#plan.graph, id)]),
      ];
      inventory.set({
        ...inventory.get(id),
        id,
        apiVersion,
        files,
        fingerprint: fingerprint === undefined ? undefined : UNCERTAIN,
        attempt: this.#attempt(node),
      });
    }
    await saveIntent();
    if (isGroupMissing) await createGroup(this.#context);
  }

  /** Noted here where it is known, so that most writes need no saving of their own. */
  #attempt(node: ResourceNode): string | undefined {
    const [{ id }, assessment] = [node.step, this.#plan.assessments.get(node)];
    const earlier = this.#context.inventory.get(id)?.attempt;
    if (assessment?.fingerprint === undefined || hasArrived(id, assessment, assessment.live, this.#context))
      return earlier;
    return attemptOf(id, assessment.fingerprint, assessment.live, this.#context);
  }

  async #visit(node: Node, earlier: Progress[], saveIntent: SaveIntent): Promise<Progress> {
    const { deployment } = node;
    if (isSettled(node, this.#plan, this.#context)) return 'done';
    if (this.#failed.has(node)) return deployment;
    const blocker = earlier.find((progress) => typeof progress !== 'string');
    if (blocker) {
      const failure = waiting('DependencyNotReady', `${nameOf(deployment)} waits for ${nameOf(blocker)}`);
      if (blocker !== deployment) recordFailure(this.#ledger, deployment, failure);
      return blocker;
    }
    if (earlier.includes('later')) return 'later';

    try {
      if (await this.#perform(node, saveIntent)) return 'done';
      this.#undecided.push(node);
      return 'later';
    } catch (error) {
      const key = writeKey(node);
      if (key !== undefined) this.#ledger.failedResources.add(key);
      recordFailure(this.#ledger, deployment, stepFailure(node, error, this.#context.observer.signal));
      return deployment;
    }
  }

  /** False if the node cannot be evaluated yet. */
  async #perform(node: Node, saveIntent: SaveIntent): Promise<boolean> {
    if (isDelegationNode(node) && this.#plan.handOffs.has(node))
      this.#ledger.changes.push(...(await delegation(node, this.#plan.graph, this.#context, saveIntent)));
    if (!isResourceNode(node)) return node.step.kind === 'order';
    if (!isWriter(node, this.#plan.graph)) {
      await checkAgreement(node, this.#plan.graph, this.#context);
      return true;
    }
    if (node.deployment.delegation) {
      // The engine has written it, though its name was not known then.
      this.#context.resolver.settle(node.step.id);
      return true;
    }
    const request: WriteRequest = {
      node,
      stored: this.#due.get(node),
      saveAttempt: async (replacesOne) => {
        this.#resaved += this.#context.inventory.size;
        if (replacesOne || this.#resaved <= RESAVED_ENTRIES) await saveIntent();
      },
      onAttempt: () => this.#due.delete(node),
      onChange: (change) => this.#ledger.changes.push(change),
    };
    return this.#limit(writeResource, request, this.#context);
  }
}

/** The nodes that have failed, or wait for one that has. None of them will be written. */
export function blockedNodes(plan: Plan, context: DeployContext, ledger: Ledger): Set<Node> {
  const [failed, blocked] = [failedNodes(plan, ledger), new Set<Node>()];
  for (const node of plan.graph.nodes.filter((each) => !isSettled(each, plan, context))) {
    if (failed.has(node) || node.after.keys().some((other) => blocked.has(other))) blocked.add(node);
  }
  return blocked;
}

function failedNodes(plan: Plan, { failures, failedResources }: Ledger): Set<Node> {
  // A mistake that only a new commit can mend stops its whole file before any write.
  const hasStalled = ({ deployment }: Node): boolean =>
    failures.get(deployment)?.some(({ kind }) => kind === 'stalled') ?? false;
  // The release's own application is made only for a file that can use it.
  const isUnneeded = plan.graph.nodes.every((node) => node.deployment.path === undefined || hasStalled(node));
  const isStalled = (node: Node): boolean =>
    hasStalled(node) || (isUnneeded && node.deployment.path === undefined);
  const failedEarlier = (node: Node): boolean => failedResources.has(writeKey(node) ?? '');
  return new Set(
    plan.graph.nodes.filter((node) => plan.failures.has(node) || isStalled(node) || failedEarlier(node)),
  );
}

function writeKey(node: Node): string | undefined {
  if (isDelegationNode(node)) return delegationKey(node);
  return isResourceNode(node) ? foldId(node.step.id) : undefined;
}

function isSettled(node: Node, { graph }: Plan, { resolver }: DeployContext): boolean {
  if (isDelegationNode(node)) return resolver.isSettled(delegationKey(node));
  return isResourceNode(node) && isWriter(node, graph) && resolver.isSettled(node.step.id);
}

function nameOf({ path }: Deployment): string {
  return path ?? "the release's application";
}
