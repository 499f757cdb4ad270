import { foreseeable, type ResourceStep, type Step } from '../../arm/expand.ts';
import type { Facts } from '../../arm/facts.ts';
import { leaves, mask, Secret, type Value } from '../../arm/value.ts';
import { foldId, parseResourceId } from '../../radius/ids.ts';
import type { Deployment } from '../../render/deployment.ts';
import type { Delegation } from '../../render/delegation.ts';
import { type Failure, stalled } from '../../base/failure.ts';
import { usedNamespaces } from '../../radius/namespaces.ts';
import { packsOf } from '../../radius/recipes/packs.ts';
import { digObject } from '../../base/json/json.ts';

/** Why one node waits for another. Where waits form a circle, the weakest is given up. */
const MENTIONS = 0;
const READS = 1;
const DECLARED = 2;

export interface Node<S extends Step = Step> {
  deployment: Deployment;
  step: S;
  after: Map<Node, number>;
}

export type ResourceNode = Node<ResourceStep>;

/** Submits a file to Radius's engine. The file's resource nodes only stand for what that writes. */
export interface DelegationNode extends Node {
  deployment: Deployment & { path: string; delegation: Delegation };
}

const DELEGATION_KEY = '#delegation';

export interface Graph {
  /** Each comes after all that it waits for. */
  nodes: Node[];
  /** By folded ID. The first declaration writes the resource, and any other only has to agree. */
  declarations: Map<string, [ResourceNode, ...ResourceNode[]]>;
  /** Deployments that could not be expanded, and are left out. */
  failures: Map<Deployment, Failure>;
}

export function isResourceNode(node: Node): node is ResourceNode {
  return node.step.kind === 'resource';
}

export function isDelegationNode(node: Node): node is DelegationNode {
  return node.step.key === DELEGATION_KEY;
}

export function declaringFiles({ declarations }: Graph, id: string): string[] {
  return [
    ...new Set(declarations.get(foldId(id))?.flatMap(({ deployment }) => deployment.path ?? [])),
  ].sort();
}

/** Orders the steps of all deployments by what they declare and refer to, whatever files they are in. */
export function buildGraph(deployments: Deployment[], facts: Facts): Graph {
  const failures = new Map<Deployment, Failure>();
  const references = new Map<Node, Map<string, number>>();
  const nodes = deployments.flatMap((deployment) => {
    try {
      if (deployment.delegation) return delegationNodes(deployment, facts, references);
      const own = inOrder(nodesOf(deployment));
      for (const node of own) references.set(node, referencesOf(node.step, facts));
      return own;
    } catch (error) {
      failures.set(deployment, deployment.explain(error));
      return [];
    }
  });

  const declarations: Graph['declarations'] = new Map();
  for (const node of nodes.filter(isResourceNode)) {
    const earlier = declarations.get(foldId(node.step.id));
    if (earlier) {
      node.after.set(earlier[0], DECLARED);
      earlier.push(node);
    } else declarations.set(foldId(node.step.id), [node]);
  }
  for (const node of nodes) {
    for (const [id, strength] of references.get(node) ?? []) {
      const writer = declarations.get(id)?.[0];
      if (isDelegationNode(node) && writer?.deployment === node.deployment) continue;
      if (writer && writer !== node && !node.after.has(writer)) node.after.set(writer, strength);
    }
  }
  return { nodes: inOrder(nodes), declarations, failures };
}

/** Visits every node once all that it waits for have been visited, and as many at once as that allows. */
export async function walk<T>(nodes: Node[], visit: (node: Node, earlier: T[]) => Promise<T>): Promise<void> {
  const visits = new Map<Node, Promise<T>>();
  for (const node of nodes) {
    const earlier = [...node.after.keys()].flatMap((other) => visits.get(other) ?? []);
    visits.set(
      node,
      Promise.all(earlier).then((results) => visit(node, results)),
    );
  }
  await Promise.all(visits.values());
}

/** The folded ID of every resource that a value names. */
export function mentionedIds(value: Value): string[] {
  return [...leaves(value)].flatMap((leaf) => {
    if (leaf instanceof Secret) return mentionedIds(leaf.reveal());
    return typeof leaf === 'string' && parseResourceId(leaf) ? [foldId(leaf)] : [];
  });
}

function nodesOf(deployment: Deployment): Node[] {
  const byKey = new Map(
    deployment.expand().map((step): [string, Node] => [step.key, { deployment, step, after: new Map() }]),
  );
  for (const node of byKey.values()) {
    for (const key of node.step.after) {
      const other = byKey.get(key);
      if (other) node.after.set(other, DECLARED);
    }
  }
  return [...byKey.values()];
}

/** The engine writes a file all at once, so its submission waits for whatever any part of it refers to. */
function delegationNodes(
  deployment: Deployment,
  facts: Facts,
  references: Map<Node, Map<string, number>>,
): Node[] {
  const origin = { modules: [], kind: 'resource' as const, name: '' };
  const submission: Node = {
    deployment,
    step: { kind: 'order', key: DELEGATION_KEY, after: [], origin },
    after: new Map(),
  };
  const steps = deployment.expand();
  const resources = steps.filter((step) => step.kind === 'resource');
  const { value, questions } = facts.collect(() => steps.map(foreseeable));
  const needed = [
    deployment.delegation?.environment,
    ...resources.flatMap((step) => [step.id, ...impliedIds(step.id, step.body())]),
    ...steps.map((step) => (step.kind === 'order' ? step.existingId : undefined)),
    ...questions.map(({ id }) => id),
  ].filter((id) => id !== undefined);
  references.set(
    submission,
    new Map([
      ...mentionedIds(value).map((id): [string, number] => [id, MENTIONS]),
      ...needed.map((id): [string, number] => [foldId(id), READS]),
    ]),
  );
  return [
    submission,
    ...resources.map((step) => ({ deployment, step, after: new Map([[submission, DECLARED]]) })),
  ];
}

function referencesOf(step: Step, facts: Facts): Map<string, number> {
  if (step.kind === 'order') {
    if (step.existingId !== undefined) return new Map([[foldId(step.existingId), MENTIONS]]);
    // A guard can be checked later, so its wait is the first to be given up.
    return new Map(facts.collect(() => step.guards?.()).questions.map(({ id }) => [foldId(id), MENTIONS]));
  }
  const { value, questions } = facts.collect(() => (step.kind === 'resource' ? step.body() : step.probe()));
  const implied = step.kind === 'resource' ? impliedIds(step.id, value) : [];
  return new Map([
    ...[...implied, ...mentionedIds(value)].map((id): [string, number] => [id, MENTIONS]),
    ...questions.map(({ id }): [string, number] => [foldId(id), READS]),
  ]);
}

/** The folded IDs of what a body names by a bare name: Namespaces and recipe packs. */
function impliedIds(id: string, value: Value): string[] {
  const body = mask(value);
  return [...usedNamespaces(id, body), ...packsOf(id, digObject(body, 'properties')).map(foldId)];
}

/** A depth-first topological sort, without recursion since a chain may be thousands long. */
function inOrder(nodes: Node[]): Node[] {
  const ordered = new Set<Node>();
  for (const root of nodes) {
    const path: { node: Node; rest: Iterator<Node, undefined> }[] = [];
    const depths = new Map<Node, number>();
    const enter = (node: Node): void => {
      depths.set(node, path.length);
      path.push({ node, rest: node.after.keys() });
    };
    enter(root);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const next = top.rest.next().value;
      if (next === undefined) {
        ordered.add(top.node);
        depths.delete(top.node);
        path.pop();
      } else if (depths.has(next)) {
        const start = depths.get(next) ?? 0;
        const cut = start + breakCircle(path.slice(start).map(({ node }) => node));
        for (const { node } of path.splice(cut + 1)) depths.delete(node);
      } else if (!ordered.has(next)) enter(next);
    }
  }
  return [...ordered];
}

/** Each node of the circle waits for the next. Returns the index of the one that no longer does. */
function breakCircle(circle: Node[]): number {
  const waits = circle.map((node, index) => {
    const target = circle[(index + 1) % circle.length] ?? node;
    return { node, target, index, strength: node.after.get(target) ?? DECLARED };
  });
  const { node, target, index, strength } = waits.reduce((weakest, wait) =>
    wait.strength <= weakest.strength ? wait : weakest,
  );
  if (strength === DECLARED) {
    const names = [...circle, circle[0] ?? node].map(({ step }) => step.key).join(' → ');
    throw stalled(
      'BuildFailed',
      `${node.deployment.locate(node.step.origin)}: dependsOn forms a circle (${names}): remove a link`,
    );
  }
  node.after.delete(target);
  return index;
}
