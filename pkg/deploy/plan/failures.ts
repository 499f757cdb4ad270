// Whose failure it is when a step goes wrong, and which other steps it holds up.
import { TemplateError } from '../../arm/template-error.ts';
import { asFailure, failed, Failure, waiting } from '../../base/failure.ts';
import { blamesRequest } from '../../radius/errors.ts';
import { shortId } from '../../radius/ids.ts';
import type { Deployment } from '../../render/deployment.ts';
import { isDelegationNode, type Node } from '../graph/graph.ts';

/** The failures of each file that rendered. The release's own application counts as a file without a path. */
export type FileFailures = Map<Deployment, Failure[]>;

/** The run's time has passed while a write was waiting for what the message names. */
export class Overdue extends Failure {
  constructor(message: string) {
    super('failed', 'DeploymentFailed', message);
  }
}

export function addFailure(failures: FileFailures, deployment: Deployment, failure: Failure): void {
  const known = failures.get(deployment) ?? [];
  if (!known.some(({ message }) => message === failure.message))
    failures.set(deployment, [...known, failure]);
}

/** Notes that a file cannot go on because a resource of another file has failed. */
export function addWait(failures: FileFailures, deployment: Deployment, blocker: Deployment): void {
  if (blocker === deployment) return;
  const message = `${nameOf(deployment)} waits for ${nameOf(blocker)}`;
  addFailure(failures, deployment, waiting('DependencyNotReady', message));
}

/** Only what Radius holds against the request itself is the commit's fault. Anything else may pass by itself. */
export function classify(thrown: unknown): Failure {
  return asFailure(thrown, blamesRequest(thrown) ? 'DeploymentFailed' : 'ReconciliationFailed');
}

/** Says where in the user's files a step went wrong. */
export function stepFailure(node: Node, thrown: unknown, signal: AbortSignal): Failure {
  const { deployment, step } = node;
  if (thrown instanceof TemplateError) return deployment.explain(thrown);
  const { kind, reason, message } = classify(thrown);
  if (isDelegationNode(node)) {
    const prefix = `${node.deployment.path}:`;
    const isLocated = reason === 'RadiusUnavailable' || message.startsWith(prefix);
    return new Failure(kind, reason, isLocated ? message : `${prefix} ${message}`);
  }
  const at = deployment.locate(step.origin);
  const subject = step.kind === 'resource' ? shortId(step.id) : `"${step.origin.name}"`;
  if (thrown instanceof Overdue)
    return new Failure(kind, reason, `${at}: ${subject} was not deployed in time: ${message}`);
  if (signal.aborted) {
    return failed(
      reason === 'DeploymentFailed' ? reason : 'ReconciliationFailed',
      `${at}: ${subject} was not deployed in time: check its workload or recipe, or raise the timeout`,
    );
  }
  const isLocated = kind === 'stalled' && reason !== 'AccessDenied';
  if (isLocated || reason === 'RadiusUnavailable') return new Failure(kind, reason, message);
  const lacksSubject = reason === 'DeploymentFailed' || reason === 'ReconciliationFailed';
  const callers = deployment.callers?.(step.origin) ?? '';
  return new Failure(
    kind,
    reason,
    `${at}: ${lacksSubject ? `${subject} failed to deploy: ` : ''}${message}${callers}`,
  );
}

/**
 * The nodes that have failed or wait for one that has, each with the file that is to blame.
 * A node that has nothing to do is never blocked, and passes no block on.
 */
export function blockedNodes(
  nodes: Node[],
  failedNodes: { has(node: Node): boolean },
  failures: FileFailures,
  isDone: (node: Node) => boolean,
): Map<Node, Deployment> {
  // A mistake that only a new commit can mend stops its whole file before any write.
  const hasStalled = ({ deployment }: Node): boolean =>
    failures.get(deployment)?.some(({ kind }) => kind === 'stalled') ?? false;
  // The release's own application is made only for a file that can use it.
  const isApplicationUnneeded = nodes.every((node) => node.deployment.path === undefined || hasStalled(node));
  const hasFailed = (node: Node): boolean =>
    failedNodes.has(node) ||
    hasStalled(node) ||
    (isApplicationUnneeded && node.deployment.path === undefined);

  const blocked = new Map<Node, Deployment>();
  for (const node of nodes.filter((each) => !isDone(each))) {
    const blocker = hasFailed(node)
      ? node.deployment
      : node.after
          .keys()
          .map((other) => blocked.get(other))
          .find((each) => each !== undefined);
    if (blocker) blocked.set(node, blocker);
  }
  return blocked;
}

function nameOf({ path }: Deployment): string {
  return path ?? "the release's application";
}
