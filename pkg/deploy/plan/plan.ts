// What a release declares, and what has to happen for Radius to match that. Both are only data.
import type { JsonObject } from '../../base/json/json.ts';
import type { Address } from '../../radius/api.ts';
import type { TypeDeclaration } from '../../radius/resource-types/manifest.ts';
import type { Deployment } from '../../render/deployment.ts';
import type { Rendering } from '../../render/render.ts';
import type { DelegationNode, Graph, Node, ResourceNode } from '../graph/graph.ts';
import type { Declarations } from '../inventory/journal.ts';
import type { Assessment } from './compare/assess.ts';
import type { Drift } from './compare/drift.ts';
import type { DelegationAssessment } from './delegation.ts';
import type { FileFailures } from './failures.ts';
import type { DueType } from './resource-types.ts';

export interface Desired {
  rendering: Rendering;
  types: TypeDeclaration[];
  /** The rendering is an old one, so what it lacks has not left the sources. */
  isRollback: boolean;
}

/** Registers a resource type, or a new version of one. */
export interface Register {
  kind: 'register';
  id: string;
  type: DueType;
}

/** Creates what no file declares and releases share: a group, or the default recipe pack. */
export interface Prepare extends Address {
  kind: 'prepare';
  body: JsonObject;
}

/** Creates or updates a resource. A deferred write rests on an earlier one, so it is planned again after that. */
export interface Write {
  kind: 'write' | 'deferred';
  id: string;
  node: ResourceNode;
  assessment: Assessment;
}

/** Has Radius's engine deploy a file. The ID is the file's path. */
export interface Delegate {
  kind: 'delegate';
  id: string;
  node: DelegationNode;
  assessment: DelegationAssessment;
}

export type Action = Register | Prepare | Write | Delegate;

export interface Plan {
  graph: Graph;
  /** Each comes after those that it needs. A node that has failed, or waits for one that has, has no action. */
  actions: Action[];
  /** The nodes that have failed or wait for one that has, each with the file that is to blame. */
  blocked: Map<Node, Deployment>;
  /** The nodes that a head start has left for the next round. */
  skipped: Set<Node>;
  /** The IDs that have changed since a template read them in an earlier round. Such a plan is not applied. */
  outdated: string[];
  /** The resources that need no write. */
  unchanged: Write[];
  /** What differs from its baseline and is left as it is, and the baselines to store. */
  drift: Drift;
  declarations: Declarations;
  /** Whether the inventory should list the release's group. Undefined if the plan did not have to look. */
  ownsGroup: boolean | undefined;
  failures: FileFailures;
}
