import type { Failure } from '../../base/failure.ts';
import { digObject, type JsonObject } from '../../base/json/json.ts';
import { foldId, registeredType } from '../../radius/ids.ts';
import { ownerOf } from '../../radius/tags.ts';
import { disagreement } from '../../render/duplicates.ts';
import { authorizeChange, authorizeReferences, authorizeType } from '../access/access.ts';
import { admit } from './admit.ts';
import {
  buildGraph,
  type DelegationNode,
  type Graph,
  isDelegationNode,
  isResourceNode,
  type Node,
  type ResourceNode,
  walk,
} from '../graph/graph.ts';
import { Resolver } from '../graph/resolver.ts';
import { type InventoryEntry, UNCERTAIN } from '../inventory/inventory.ts';
import { checkOwnership } from '../inventory/ownership.ts';
import { assess } from './compare/assess.ts';
import { assessByRecord } from './compare/assess-by-record.ts';
import { type Drift, joinDrift } from './compare/drift.ts';
import { adoptableEntry, checkReplacement } from './adoption.ts';
import type { Context, Round } from './context.ts';
import { declarationsOf, isDeclared } from './declarations.ts';
import { assessDelegation, delegationKey, settleDelegation } from './delegation.ts';
import { addFailure, addWait, blockedNodes, type FileFailures, stepFailure } from './failures.ts';
import type { Delegate, Desired, Plan, Write } from './plan.ts';
import { standingOf } from './only-if-absent.ts';
import { planPrerequisites } from './prerequisites.ts';
import { planTypes } from './resource-types.ts';
import { concealRecord } from './secrets-seen.ts';
import { survey } from './survey.ts';

export interface PlanOptions {
  /** Plans only these nodes of `graph`. The others get no action, and count as pending. */
  only?: Set<Node>;
  /** What has failed earlier in the run, by `writeKey`. It is not tried again. */
  earlierFailures?: ReadonlyMap<string, Failure>;
  /** Compare with Radius's records, for want of the key or of a value that the fingerprints cover. */
  byRecord?: boolean;
}

/** What a round has found about the nodes that it has visited. */
interface Findings {
  actions: Map<Node, Write | Delegate>;
  failures: Map<Node, Failure>;
  /** The declared resources that exist, and that the release may enter in its inventory without writing them. */
  adoptable: InventoryEntry[];
  /** This is kept when the graph is built again, since a resource that was found to match is not compared twice. */
  settled: { unchanged: Write[]; drift: Drift[]; used: string[] };
}

/** Compares one rendering with Radius, once for each round. It only reads. */
export class Planner {
  readonly round: Round;
  readonly #desired: Desired;
  #graph: Graph | undefined;

  constructor(desired: Desired, context: Context) {
    const resolver = new Resolver(desired.rendering.facts, context.observer, {
      authorize: (id) => authorizeReferences(id, context),
      conceal: (id, record) => concealRecord(id, record, context),
    });
    this.#desired = desired;
    const predicted = new Map<string, JsonObject>();
    const propertiesOf = async (id: string): Promise<JsonObject | undefined> =>
      resolver.isPending(id)
        ? predicted.get(foldId(id))
        : digObject((await context.observer.read(id))?.record, 'properties');
    this.round = { ...context, resolver, predicted, propertiesOf, undeclared: [] };
  }

  /** It is built again only while what Radius answers could add resources to it. */
  get graph(): Graph {
    if (this.#graph) return this.#graph;
    const { deployments, facts } = this.#desired.rendering;
    const graph = buildGraph(deployments, facts);
    if (!graph.nodes.some((node) => isUndecided(node) || isDelegationNode(node))) this.#graph = graph;
    return graph;
  }

  async plan(options: PlanOptions = {}): Promise<Plan> {
    const { resolver, predicted } = this.round;
    resolver.startRound();
    predicted.clear();
    const outdated = await resolver.outdatedAnswers();
    const types = await planTypes(this.#desired.types, this.round);
    const settled: Findings['settled'] = { unchanged: [], drift: [], used: [] };
    for (;;) {
      const [graph, answered] = [this.graph, resolver.answered];
      const findings: Findings = { actions: new Map(), failures: new Map(), adoptable: [], settled };
      await this.#compare(graph, findings, options);
      // What has been read may decide a name, a condition or a loop.
      if (graph.nodes.some(isUndecided) && resolver.answered > answered) continue;
      const plan = await this.#conclude(graph, findings);
      const registrations = types.map((type) => ({ kind: 'register', id: type.id, type }) as const);
      const skipped = new Set(graph.nodes.filter((node) => options.only?.has(node) === false));
      return { ...plan, actions: [...registrations, ...plan.actions], skipped, outdated };
    }
  }

  /** Plans a deferred write again. Whatever is still pending comes after it, so Radius will read that as it is now. */
  async planAgain({ id, node, assessment }: Write): Promise<Write> {
    const again = await assess(node, assessment.stored, () => false, this.round);
    if (again.isDue) await admit(node, again, this.round);
    if (again.isDue && again.body) await checkReplacement(node, again.body, again.live?.record, this.round);
    return { kind: again.body ? 'write' : 'deferred', id, node, assessment: again };
  }

  /** Whether the node's resource, or its delegated file, is as it should be. */
  isSettled(node: Node, graph: Graph): boolean {
    const key = writeKey(node);
    const isSecondDeclaration = isResourceNode(node) && !isWriter(node, graph);
    return key !== undefined && !isSecondDeclaration && this.round.resolver.isSettled(key);
  }

  /** Checks a node that writes nothing itself, as far as it can be evaluated. */
  async check(node: Node, graph: Graph, checksGuards = true): Promise<void> {
    const { step } = node;
    const { resolver, authority } = this.round;
    if (step.kind === 'undecided') {
      await authorizeType(step.type, this.round);
      await resolver.resolve(() => step.probe());
      if (authority) await authorizeReferences(await resolver.resolve(() => step.preview()), this.round);
    } else if (step.kind === 'order') {
      await authorizeReferences(step.existingId ?? null, this.round);
      if (checksGuards) await resolver.resolve(() => step.guards?.() ?? null);
    } else if (isResourceNode(node) && !isWriter(node, graph)) {
      // A second declaration may differ from the first in a value that only Radius can tell.
      const [writer = node] = graph.declarations.get(foldId(step.id)) ?? [];
      await resolver.resolve(() => [writer.step.body(), step.body()]);
      const failure = disagreement(writer, node);
      if (failure) throw failure;
    }
  }

  async #compare(graph: Graph, findings: Findings, options: PlanOptions): Promise<void> {
    const { round } = this;
    const nodes = graph.nodes.filter((node) => options.only?.has(node) ?? true);
    round.undeclared = round.inventory
      .entries()
      .filter(({ id }) => !isDeclared(graph, id) && !registeredType(id));
    for (const id of graph.declarations.keys()) round.resolver.declare(id);
    const isOpenWriter = (node: ResourceNode): boolean =>
      isWriter(node, graph) && !this.isSettled(node, graph);
    await survey(nodes.filter(isResourceNode).filter(isOpenWriter), round);

    await walk(nodes, async (node): Promise<void> => {
      if (this.isSettled(node, graph)) return;
      const earlier = options.earlierFailures?.get(writeKey(node) ?? '');
      const isDirect = isResourceNode(node) && isWriter(node, graph) && !node.deployment.delegation;
      try {
        if (earlier && (isDirect || isDelegationNode(node))) findings.failures.set(node, earlier);
        else if (isDelegationNode(node)) await this.#compareDelegation(node, graph, findings);
        else if (isDirect) await this.#compareResource(node, findings, options);
        // Whoever lacks the key may not read secrets either, and an output may ask for those.
        else await this.check(node, graph, !options.byRecord);
      } catch (error) {
        findings.failures.set(node, stepFailure(node, error, round.observer.signal));
      }
    });
  }

  async #compareDelegation(node: DelegationNode, graph: Graph, findings: Findings): Promise<void> {
    const { resolver } = this.round;
    const assessment = await assessDelegation(node, graph, (id) => resolver.isPending(id), this.round);
    if (assessment.isDue) {
      findings.actions.set(node, { kind: 'delegate', id: node.deployment.path, node, assessment });
      return;
    }
    findings.settled.drift.push(assessment.drift);
    settleDelegation(node, assessment, resolver);
  }

  async #compareResource(node: ResourceNode, findings: Findings, options: PlanOptions): Promise<void> {
    const { round } = this;
    const { observer, resolver, inventory, ownership } = round;
    const { id, apiVersion } = node.step;
    const live = await observer.read(id, apiVersion);
    if (live && node.deployment.onlyIfAbsent && ownerOf(live.record) !== ownership.owner) {
      findings.settled.used.push(id);
      resolver.settle(id);
      return;
    }
    const entry = inventory.get(id);
    const standing = live && node.step.onlyIfAbsent && standingOf(live.record, entry, ownership.owner);
    if (standing === 'found' || standing === 'created') {
      if (standing === 'found') findings.settled.used.push(id);
      resolver.settle(id);
      return;
    }
    await authorizeChange(id, round);
    if (live) await checkOwnership(id, live.record, entry, ownership);

    // What another owner has written since is no drift that a release could leave: it has to be taken back.
    const isOthers = live !== undefined && (ownerOf(live.record) ?? ownership.owner) !== ownership.owner;
    const stored = isOthers ? entry?.fingerprint && UNCERTAIN : entry?.fingerprint;
    const awaited = new Set<string>();
    const isPending = (other: string): boolean => {
      if (resolver.isPending(other)) awaited.add(other);
      return resolver.isPending(other);
    };
    const assessment = options.byRecord
      ? await assessByRecord(this.#desired.rendering.facts, node, stored, isPending, round)
      : await assess(node, stored, isPending, round);
    const { body, isDue, drift } = assessment;
    // A list may be out of date and gives no ETag, so the resource is read singly before it is written or called drifted.
    if ((isDue || drift.found.length > 0) && observer.forgetIfListed(id))
      return this.#compareResource(node, findings, options);

    await admit(node, assessment, round);
    if (live) findings.adoptable.push(...adoptableEntry(node.step, live.record, round));
    if (isDue && body) await checkReplacement(node, body, live?.record, round);

    const write: Write = { kind: body && awaited.size === 0 ? 'write' : 'deferred', id, node, assessment };
    if (isDue) findings.actions.set(node, write);
    else {
      findings.settled.unchanged.push(write);
      findings.settled.drift.push(drift);
      resolver.settle(id);
    }
  }

  async #conclude(graph: Graph, findings: Findings): Promise<Omit<Plan, 'skipped' | 'outdated'>> {
    const failures: FileFailures = new Map();
    for (const [deployment, failure] of graph.failures) addFailure(failures, deployment, failure);
    for (const [{ deployment }, failure] of findings.failures) addFailure(failures, deployment, failure);
    const blocked = blockedNodes(graph.nodes, findings.failures, failures, (node) =>
      this.isSettled(node, graph),
    );
    for (const [{ deployment }, blocker] of blocked) addWait(failures, deployment, blocker);

    const actions = graph.nodes.flatMap((node) =>
      blocked.has(node) ? [] : (findings.actions.get(node) ?? []),
    );
    const { prepare, ownsGroup } = await planPrerequisites(actions, this.round);
    const conflicts = [...findings.failures].flatMap(([node, { reason }]) =>
      reason === 'OwnershipConflict' && isResourceNode(node) ? node.step.id : [],
    );
    const { used, unchanged, drift } = findings.settled;
    // Replacing a resource means removing it with all that refers to it, and a removal deletes only what the inventory has.
    const needsReplacement = findings.failures
      .values()
      .some(({ reason }) => reason === 'ReplacementRequired');
    const adopted = needsReplacement ? findings.adoptable : [];
    const owners = { used, conflicts, adopted, written: actions.map(({ id }) => id) };
    return {
      graph,
      actions: [...prepare, ...actions],
      blocked,
      unchanged,
      drift: joinDrift(drift),
      declarations: declarationsOf(this.#desired, graph, owners, this.round),
      ownsGroup,
      failures,
    };
  }
}

export function isUndecided({ step }: Node): boolean {
  return step.kind === 'undecided';
}

/** The first declaration of a resource writes it. */
export function isWriter(node: ResourceNode, graph: Graph): boolean {
  return graph.declarations.get(foldId(node.step.id))?.[0] === node;
}

/** Names what a node writes, in the same way in every round. */
export function writeKey(node: Node): string | undefined {
  if (isDelegationNode(node)) return delegationKey(node);
  return isResourceNode(node) ? foldId(node.step.id) : undefined;
}
