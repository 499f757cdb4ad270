import { foldId } from '../../radius/ids.ts';

/** Digests of Radius's record and of the workloads right after a deployment. Drift is a difference from them. */
export interface Baseline {
  record?: string;
  workloads?: { key: string; digest: string }[];
}

export interface InventoryEntry extends Baseline {
  id: string;
  apiVersion: string;
  /** The parameter files that declare it, or last did. */
  files?: string[];
  /** Of what was last deployed. Absent if no deployment ever succeeded, and `UNCERTAIN` while a change is intended. */
  fingerprint?: string;
  /** A random text that the writes carry until one is seen to succeed, so that a later run can recognise them. */
  attempt?: string;
  /** A keyed hash of an unfinished write and of what it has started in Kubernetes. The same body is not sent again for that. */
  started?: string;
  /** The write whose wait in Radius the release has tried to end, which it tries only once. */
  interrupted?: string;
  /** For a Job: the occasion on which it was last written, until it has completed. */
  occasion?: string;
  /** For a Job: a keyed hash of the spec that has completed last. */
  completed?: string;
  /** For each workload whose pods read Secrets as they start: keyed hashes of its name, its template and the values. */
  secretsRead?: string[];
  /** JSON pointers of the fields that held secrets, so that no plan shows their old values. */
  secretFields?: string[];
  /** No file declares it any more. */
  departing?: boolean;
  /** The owner tag that it still carries, if the release has taken it over without being able to write it. */
  formerOwner?: string;
  /** For a resource type that did not exist before the release registered it: the API versions that the release added. */
  addedVersions?: string[];
  /** For what Radius's engine writes without an owner tag: whether the release has made it, or was told to take it over. */
  owned?: boolean;
}

/** What is known of a file that Radius's engine deploys. */
export interface DelegationRecord {
  path: string;
  /** Of the last submission, if that succeeded. */
  fingerprint?: string;
  /** The name of a deployment that has not been seen to end. */
  submission?: string;
  /** The IDs that the last successful submission wrote, and those that later ones have reported. */
  resources?: string[];
  /** The AWS resources and Kubernetes objects that are the release's once the engine reports them. It is dropped at the next success. */
  claimed?: string[];
}

/** The inputs for which the entries and claims are all that the release declares. */
export interface RenderedInputs {
  generation: number;
  digests: string[];
}

export interface StoredInventory {
  entries: InventoryEntry[];
  handOffs?: DelegationRecord[];
  /** IDs that are declared and have no entry yet. */
  claims?: string[];
  rendered?: RenderedInputs;
}

/** A write or delete may have happened since the last success, so no fingerprint can be trusted. */
export const UNCERTAIN = 'uncertain';

/** A person has asked for it to be deployed again, so no fingerprint matches. Unlike `UNCERTAIN`, its last write did succeed. */
export const FORCED = 'forced';

/** The resources that a release may have created, and so must one day delete or orphan. Only a `Journal` changes it. */
export class Inventory {
  protected readonly byId: Map<string, InventoryEntry>;
  protected readonly byPath: Map<string, DelegationRecord>;

  constructor({ entries = [], handOffs = [] }: Partial<StoredInventory> = {}) {
    this.byId = new Map(entries.map((entry) => [foldId(entry.id), entry]));
    this.byPath = new Map(handOffs.map((record) => [record.path, record]));
  }

  get size(): number {
    return this.byId.size;
  }

  /** By the path of the file. */
  get delegations(): ReadonlyMap<string, Readonly<DelegationRecord>> {
    return this.byPath;
  }

  get(id: string): Readonly<InventoryEntry> | undefined {
    return this.byId.get(foldId(id));
  }

  /** In a steady order, so that an unchanged inventory is stored unchanged. */
  entries(): Readonly<InventoryEntry>[] {
    return [...this.byId].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry);
  }
}
