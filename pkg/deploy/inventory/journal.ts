import { randomBytes } from 'node:crypto';
import type { Address } from '../../radius/api.ts';
import { foldId, parseResourceId } from '../../radius/ids.ts';
import {
  type Baseline,
  FORCED,
  Inventory,
  type InventoryEntry,
  type RenderedInputs,
  type StoredInventory,
  UNCERTAIN,
} from './inventory.ts';

/** Something that happened to a resource. */
export interface Change {
  id: string;
  /** Events and metrics call an orphaned resource "let go". */
  action: 'created' | 'updated' | 'deleted' | 'let go';
  /** Why it was orphaned, what a delete has left, or the drift that it repairs. */
  cause?: string;
  /** It, or a part of it, stays although it should have been deleted. */
  isUnwanted?: boolean;
}

/** What a plan has learnt about the resources that a release declares. */
export interface Declarations {
  /** Each declared ID, with the files that declare it. */
  files: Map<string, string[]>;
  /** The IDs that the release keeps though no file names them: its group, and what Radius's engine has reported. */
  implied: string[];
  /** Declared resources that exist, are someone else's, and are used as they are. */
  used: string[];
  /** Declared resources that the release wants and someone else holds. */
  conflicts: string[];
  /** Resources that the release takes over, although it cannot write them. */
  adopted: InventoryEntry[];
  /** Every file is evaluated in full, apart from what is left to Radius's engine. */
  isComplete: boolean;
  /** Radius's engine has no file left to deploy, so it will report no more resources. */
  isAllSubmitted: boolean;
}

/** The part of an entry that is stored before a write. */
export type Intent = Pick<InventoryEntry, 'id' | 'apiVersion' | 'files' | 'secretFields'>;

/** The only writer of the inventory. Each method is one step in the life of an entry: see docs/architecture.md. */
export class Journal extends Inventory {
  /** It is filled as things happen, so it is whole even if the run is cut short. */
  readonly changes: Change[] = [];
  /** Makes the inventory durable. */
  readonly save: () => Promise<void>;
  /** What the entries said before an intent, for as long as no request has followed it. */
  readonly #beforeIntent = new Map<string, Pick<InventoryEntry, 'fingerprint' | 'attempt'>>();
  /** The folded IDs that no rendered file declares, while another file has not rendered. */
  readonly #unplaced = new Set<string>();
  #declared: string[];
  /** What an earlier version declares, if this run has planned one. */
  #earlier: Declarations | undefined;
  #rendered: RenderedInputs | undefined;

  constructor(stored: StoredInventory | undefined, save: () => Promise<void>) {
    super(stored);
    this.save = save;
    this.#declared = stored?.claims ?? [];
    this.#rendered = stored?.rendered;
  }

  get stored(): StoredInventory {
    const claims = [...new Set(this.#declared.filter((id) => !this.get(id)))].sort();
    return {
      entries: this.entries(),
      handOffs: this.byPath.size > 0 ? [...this.byPath.values()] : undefined,
      claims: claims.length > 0 ? claims : undefined,
      rendered: this.#rendered,
    };
  }

  /**
   * `inputs` is absent for an earlier version. That says nothing about what the sources declare now, so then no
   * entry departs and no claim ends.
   */
  declare(declarations: Declarations, inputs: RenderedInputs | undefined): void {
    const { files, implied, used, conflicts, adopted } = declarations;
    const isComplete = declarations.isComplete && inputs !== undefined;
    for (const id of used) this.forget(id);
    for (const id of conflicts) this.#disown(id);
    for (const entry of adopted) this.#set({ ...this.get(entry.id), ...entry });

    const declared = new Map([...files].map(([id, paths]) => [foldId(id), paths]));
    const kept = new Set(implied.map(foldId));
    this.#unplaced.clear();
    for (const [key, entry] of this.byId) {
      const paths = declared.get(key);
      if (paths) {
        // A file that did not render may still declare it.
        const all = union(isComplete ? [] : entry.files, paths);
        this.#set({ ...entry, files: all, departing: undefined });
      } else if (kept.has(key)) this.#set({ ...entry, departing: undefined });
      else if (isComplete) this.#set({ ...entry, departing: true });
      else this.#unplaced.add(key);
    }
    if (inputs) return this.#publish([declarations], inputs);
    this.#earlier = declarations;
    this.#declared = [...this.#declared, ...files.keys()];
  }

  /** Whether only a file that has not rendered could still declare it. */
  isUnplaced(id: string): boolean {
    return this.#unplaced.has(foldId(id));
  }

  /** Like `declare`, but what an earlier version needs stays, both in the entries and in the claims. */
  claim(declarations: Declarations, inputs: RenderedInputs): void {
    this.#publish(this.#earlier ? [this.#earlier, declarations] : [declarations], inputs);
  }

  /** The release is being deleted. */
  declareNothing(): void {
    for (const { id } of this.entries()) this.#update(id, { departing: true });
    this.#declared = [];
  }

  /** Makes all that is deployed due again. */
  force(): void {
    for (const { id, fingerprint = UNCERTAIN } of this.entries())
      this.#update(id, fingerprint === UNCERTAIN ? { started: undefined } : { fingerprint: FORCED });
    for (const [path, record] of this.byPath) this.byPath.set(path, { ...record, fingerprint: undefined });
  }

  /** Enters a group or a resource type, which has no fingerprint. */
  enter(entry: InventoryEntry): void {
    this.#set(entry);
  }

  /** Call `save` before the request. */
  intendWrite(intent: Intent): void {
    const entry = this.get(intent.id);
    this.#doubt(intent.id);
    this.#set({
      ...this.get(intent.id),
      ...intent,
      files: union(entry?.files, intent.files),
      // A failed deployment leaves its body in Radius too, where a later plan would find the secret.
      secretFields: union(entry?.secretFields, intent.secretFields),
      // The write gives it an owner tag, which decides from then on.
      owned: undefined,
      attempt: entry?.attempt ?? randomBytes(6).toString('base64url'),
    });
  }

  /** Call `save` before the request. If the delete is cut short and the resource is declared again, it is then written. */
  intendDelete(id: string): void {
    this.#doubt(id);
    this.#update(id, { attempt: undefined });
  }

  /** The intended request is about to be sent. A body that was only partly known at the intent may hold more secrets. */
  async begin(id: string, secretFields?: string[]): Promise<void> {
    const known = this.get(id)?.secretFields ?? [];
    if (secretFields?.some((field) => !known.includes(field))) {
      this.#update(id, { secretFields: union(known, secretFields) });
      await this.save();
    }
    this.#beforeIntent.delete(foldId(id));
  }

  /** Takes back each intent that no request has followed. */
  withdrawIntents(): void {
    for (const [id, before] of this.#beforeIntent) this.#update(id, before);
    this.#beforeIntent.clear();
  }

  /** The fingerprint and the baseline are stored together, so that no deployed resource lacks its workloads. */
  written(id: string, result: Baseline & Pick<InventoryEntry, 'fingerprint' | 'secretFields'>): void {
    this.#beforeIntent.delete(foldId(id));
    this.#update(id, {
      ...result,
      attempt: undefined,
      started: undefined,
      interrupted: undefined,
      occasion: undefined,
      formerOwner: undefined,
    });
  }

  /** Notes what has become of a resource's pods. */
  progressed(
    id: string,
    progress: Pick<InventoryEntry, 'started' | 'interrupted' | 'occasion' | 'completed' | 'secretsRead'>,
  ): void {
    this.#update(id, progress);
  }

  /** Gives a baseline to a deployed resource that had none, or whose ignored fields have changed, or completes its fingerprint. */
  rebase(id: string, baseline: Baseline & Pick<InventoryEntry, 'fingerprint'>): void {
    this.#update(id, baseline);
  }

  report(change: Change): void {
    this.changes.push(change);
  }

  /** `warning` says what of it may remain. */
  deleted(id: string, warning?: string): void {
    this.forget(id);
    this.report({
      id,
      action: 'deleted',
      ...(warning !== undefined && { cause: warning, isUnwanted: true }),
    });
  }

  orphaned(id: string, cause: string, isUnwanted?: boolean): void {
    this.forget(id);
    this.report({ id, action: 'let go', cause, isUnwanted });
  }

  /** The resource is gone already, or is someone else's. */
  forget(id: string): void {
    this.byId.delete(foldId(id));
  }

  /** Call `save` before the file is sent to Radius's engine. */
  intendSubmission(path: string, submission: string, claimed: string[]): void {
    const { resources, claimed: earlier } = this.byPath.get(path) ?? {};
    this.byPath.set(path, { path, submission, resources, claimed: union(earlier, claimed) });
  }

  /** Enters resources that the engine has reported for a file. Returns whether any was new to the inventory. */
  engineReported(path: string, addresses: Address[], departing?: boolean): boolean {
    const isAnyNew = addresses.some(({ id }) => !this.get(id));
    const record = this.byPath.get(path);
    const claimed = new Set(record?.claimed?.map(foldId));
    for (const address of addresses) {
      const entry: InventoryEntry = this.get(address.id) ?? {
        ...address,
        departing,
        owned: parseResourceId(address.id) ? undefined : false,
      };
      const owned = claimed.has(foldId(address.id)) || entry.owned;
      this.#set({ ...entry, files: union(entry.files, [path]), owned });
    }
    const known = new Set(record?.resources?.map(foldId));
    const fresh = addresses.map(({ id }) => id).filter((id) => !known.has(foldId(id)));
    this.byPath.set(path, { ...record, path, resources: [...(record?.resources ?? []), ...fresh] });
    return isAnyNew;
  }

  /** After a success, the resources that it wrote replace all that were reported before. */
  submissionEnded(path: string, success?: { fingerprint: string | undefined; resources: string[] }): void {
    const { resources, claimed } = this.byPath.get(path) ?? {};
    this.byPath.set(path, success ? { path, ...success } : { path, resources, claimed });
  }

  delegationClosed(path: string): void {
    this.byPath.delete(path);
  }

  /** A claim is given up only once it is known that none of these declares it. */
  #publish(all: Declarations[], inputs: RenderedInputs): void {
    const isWhole = all.every(({ isComplete, isAllSubmitted }) => isComplete && isAllSubmitted);
    this.#declared = [...(isWhole ? [] : this.#declared), ...all.flatMap(({ files }) => [...files.keys()])];
    this.#rendered = isWhole ? inputs : undefined;
  }

  /** Of someone else's resource, only the intent of a write stays, since that write may yet arrive and take it over. */
  #disown(id: string): void {
    const entry = this.get(id);
    if (entry?.attempt === undefined) return this.forget(id);
    const { apiVersion, files, secretFields, attempt } = entry;
    this.#set({ id: entry.id, apiVersion, files, secretFields, attempt });
  }

  #doubt(id: string): void {
    const { fingerprint, attempt } = this.get(id) ?? {};
    if (!this.#beforeIntent.has(foldId(id))) this.#beforeIntent.set(foldId(id), { fingerprint, attempt });
    this.#update(id, { fingerprint: fingerprint && UNCERTAIN });
  }

  #set(entry: InventoryEntry): void {
    this.byId.set(foldId(entry.id), entry);
  }

  #update(id: string, change: Partial<InventoryEntry>): void {
    const entry = this.get(id);
    if (entry) this.#set({ ...entry, ...change });
  }
}

function union(one: string[] = [], other: string[] = []): string[] | undefined {
  const all = [...new Set([...one, ...other])].sort();
  return all.length > 0 ? all : undefined;
}
