import { TemplateError } from '../../arm/template-error.ts';
import type { JsonObject } from '../../base/json/json.ts';
import { shortId } from '../../radius/ids.ts';
import type { Observer } from '../../radius/observer.ts';
import { asFailure, failed, Failure } from '../../base/failure.ts';
import type { Rollouts } from '../../workloads/rollouts.ts';
import type { Workloads } from '../../workloads/workloads.ts';
import type { Authority } from '../access/access.ts';
import type { assess } from './assess.ts';
import type { DriftPolicy } from './drift.ts';
import { isDelegationNode, type Node } from '../graph/graph.ts';
import type { Inventory, InventoryEntry } from '../inventory/inventory.ts';
import type { Ownership } from '../inventory/ownership.ts';
import type { Resolver } from '../graph/resolver.ts';
import type { Recollection } from './survey.ts';

/** What the stages of one reconcile share. */
export interface Context {
  observer: Observer;
  workloads: Pick<Workloads, 'read' | 'assume' | 'forget' | 'reclaim' | 'trouble' | 'lastRead'>;
  /** Absent where the workloads are not watched. */
  rollouts?: Rollouts;
  inventory: Inventory;
  ownership: Ownership;
  group: string;
  /** Absent for a release that may do anything. */
  authority?: Authority;
  /** Collects every secret text that the run meets, since any message may quote any of them. */
  secrets: Set<string>;
}

export interface DeployContext extends Context {
  resolver: Resolver;
  fingerprintKey: Buffer;
  drift: DriftPolicy;
  /** Replaces the comparison of fingerprints in a plan. */
  assess?: typeof assess;
  /** The properties that resources will have once they are written, by folded ID. */
  predicted: Map<string, JsonObject>;
  /** Stands in for Radius in the first plan, for what does not have to be written. */
  recollection?: Recollection;
  /** The entries that no rendered file declares. */
  undeclared: InventoryEntry[];
  findings: {
    /** Drift that was left as it is. */
    drift: string[];
    /** An environment or pack needs another write after the prune. */
    keepsRecipes: boolean;
    /** It relied on the recollection, so drift may have gone unseen. */
    isPartial?: boolean;
    /** The recollection proved wrong, so the plan was not carried out. */
    isMisled?: boolean;
  };
}

/** Something that happened to a resource. */
export interface Change {
  id: string;
  action: 'created' | 'updated' | 'deleted' | 'let go';
  /** Why it was let go, or the drift that it repairs. */
  cause?: string;
  /** It was let go although it should have been deleted. */
  isUnwanted?: boolean;
}

/** Says where in the user's files a step went wrong. */
export function stepFailure(node: Node, thrown: unknown, signal: AbortSignal): Failure {
  const { deployment, step } = node;
  if (thrown instanceof TemplateError) return deployment.explain(thrown);
  if (isDelegationNode(node)) {
    const { kind, reason, message } = asFailure(thrown, 'DeploymentFailed');
    return new Failure(
      kind,
      reason,
      reason === 'RadiusUnavailable' || message.startsWith(`${node.deployment.path}:`)
        ? message
        : `${node.deployment.path}: ${message}`,
    );
  }
  const at = deployment.locate(step.origin);
  const subject = step.kind === 'resource' ? shortId(step.id) : `"${step.origin.name}"`;
  if (signal.aborted) {
    return failed(
      'DeploymentFailed',
      `${at}: ${subject} was not deployed in time: check its workload or recipe, or raise the timeout`,
    );
  }
  const { kind, reason, message } = asFailure(thrown, 'DeploymentFailed');
  const isLocated = kind === 'stalled' && reason !== 'AccessDenied';
  if (isLocated || reason === 'RadiusUnavailable') return new Failure(kind, reason, message);
  const detail = reason === 'DeploymentFailed' ? `${subject} failed to deploy: ${message}` : message;
  return new Failure(kind, reason, `${at}: ${detail}`);
}
