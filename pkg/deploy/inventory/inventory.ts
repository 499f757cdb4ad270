import { foldId } from '../../radius/ids.ts';

export interface InventoryEntry {
  id: string;
  apiVersion: string;
  /** The parameter files that declare it, or last did. */
  files?: string[];
  /** Of what was last deployed. Absent if no deployment ever succeeded, and `UNCERTAIN` while one is due. */
  fingerprint?: string;
  /** The write that may be under way. */
  attempt?: string;
  /** Digests of Radius's record and of the workloads right after that deployment, to find drift by. */
  record?: string;
  workloads?: { key: string; digest: string }[];
  /** JSON pointers of the fields that held secrets, so that no plan shows their old values. */
  secretFields?: string[];
  /** No file declares it any more. */
  departing?: boolean;
}

/** What is known of a file that Radius's engine deploys. */
export interface DelegationRecord {
  path: string;
  /** Of the last submission, if that succeeded. */
  fingerprint?: string;
  /** The name of a deployment that has not been seen to end. */
  submission?: string;
  /** The IDs that the engine has reported since its last success, and for that. */
  resources?: string[];
}

/** A write may have happened since the last success, so no fingerprint can be trusted. */
export const UNCERTAIN = 'uncertain';

/** The resources that a release may have created, and so must one day delete or let go of. */
export class Inventory {
  /** By the path of the file. */
  readonly handOffs: Map<string, DelegationRecord>;
  readonly #entries: Map<string, InventoryEntry>;

  constructor(entries: InventoryEntry[] = [], handOffs: DelegationRecord[] = []) {
    this.handOffs = new Map(handOffs.map((record) => [record.path, record]));
    this.#entries = new Map(entries.map((entry) => [foldId(entry.id), entry]));
  }

  get size(): number {
    return this.#entries.size;
  }

  get(id: string): InventoryEntry | undefined {
    return this.#entries.get(foldId(id));
  }

  set(entry: InventoryEntry): void {
    this.#entries.set(foldId(entry.id), entry);
  }

  update(id: string, change: Partial<InventoryEntry>): void {
    const entry = this.get(id);
    if (entry) this.set({ ...entry, ...change });
  }

  remove(id: string): void {
    this.#entries.delete(foldId(id));
  }

  /** In a steady order, so that an unchanged inventory is stored unchanged. */
  entries(): InventoryEntry[] {
    return [...this.#entries].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry);
  }
}
