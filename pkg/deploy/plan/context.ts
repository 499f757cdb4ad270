import type { JsonObject } from '../../base/json/json.ts';
import type { ObjectHealth } from '../../objects/health.ts';
import type { ObjectStore } from '../../objects/object-store.ts';
import type { Observer } from '../../radius/observer.ts';
import type { Workloads } from '../../workloads/workloads.ts';
import type { Authority } from '../access/access.ts';
import type { Admission } from '../access/admission.ts';
import type { Resolver } from '../graph/resolver.ts';
import type { Inventory, InventoryEntry } from '../inventory/inventory.ts';
import type { Ownership } from '../inventory/ownership.ts';
import type { CommonMetadata } from './compare/common-metadata.ts';

export interface DriftPolicy {
  mode: 'enabled' | 'warn' | 'disabled';
  /** JSON pointers into a workload, or into a Radius resource, whose kind is its type. */
  ignored(target: { kind: string; namespace: string; name: string }): string[];
}

/** What a release is compared with. Nothing in it can change Radius, the cluster or the inventory. */
export interface Context {
  observer: Observer;
  /** Absent where Radius is behind a URL and no cluster is known. Health is then Radius's word. */
  workloads?: Omit<Workloads, 'reclaim' | 'delete' | 'deletePod' | 'restart'>;
  objects: Pick<ObjectStore, 'readLog'>;
  health: ObjectHealth;
  /** What is added to each Kubernetes object that a template declares. */
  commonMetadata?: CommonMetadata;
  inventory: Inventory;
  ownership: Ownership;
  group: string;
  /** Absent for a release that may do anything. */
  authority?: Authority;
  /** The rules that each resource has to meet. */
  admission?: Admission;
  /** Why the release or a policy forbids deleting a resource, if one does. */
  retention?: (id: string) => string | undefined;
  fingerprintKey: Buffer;
  drift: DriftPolicy;
  /** Collects every secret text that the run meets, since any message may quote any of them. */
  secrets: Set<string>;
}

/** The context, with what one round has worked out so far. */
export interface Round extends Context {
  resolver: Resolver;
  /** The properties that resources will have once they are written, by folded ID. */
  predicted: Map<string, JsonObject>;
  /** The properties that a resource will have after the round, as far as they are known. */
  propertiesOf: (id: string) => Promise<JsonObject | undefined>;
  /** The entries that no rendered file declares. */
  undeclared: InventoryEntry[];
}
