import pLimit from 'p-limit';
import { digString, type JsonObject } from '../../base/json/json.ts';
import { isNamespaceId, isObjectId, objectType } from '../../kube/object-id.ts';
import { MissingAccountError } from '../../objects/account.ts';
import {
  foldedType,
  foldId,
  isApplicationId,
  isAwsId,
  isEnvironmentId,
  isGroupId,
  parseResourceId,
  registeredType,
  shortId,
} from '../../radius/ids.ts';
import { asFailure, failed, type Failure, stalled, waiting } from '../../base/failure.ts';
import { errorMessage } from '../../base/thrown.ts';
import { authorizeChange } from '../access/access.ts';
import { CONCURRENT_OPERATIONS } from '../apply/apply.ts';
import { Census, type Dependent, managedOutputs } from './dependents.ts';
import type { Change, Context } from '../plan/context.ts';
import type { InventoryEntry } from '../inventory/inventory.ts';
import { usedNamespaces } from '../../radius/namespaces.ts';
import { ownerOf, PRUNE_TAG } from '../inventory/ownership.ts';

export interface PruneRequest extends Context {
  /** Why a departing resource is to be let go rather than deleted, if it is. */
  spare: (entry: InventoryEntry) => Promise<string | undefined> | string | undefined;
  /** The other release that declares a resource, if one does. */
  heir: (id: string) => string | undefined;
  /** Why none of these may be deleted yet, if that is so. */
  hold: (ids: string[]) => string | undefined;
  /** The release itself is going, so what its kept resources need is let go with them instead of being held. */
  isFinal: boolean;
  /** Filled as things happen. */
  changes: Change[];
}

/** Deletes or lets go of the departing entries of the inventory, which is all that it needs. */
export async function prune(request: PruneRequest): Promise<Failure[]> {
  return new Pruning(request).run();
}

/** Lower ranks go first, where references do not decide. Deleting a resource loads all those above it. */
function rank(id: string): number {
  if (isNamespaceId(id)) return 5;
  if (isGroupId(id) || registeredType(id)) return 4;
  if (objectType(id) === 'apiextensions.k8s.io/CustomResourceDefinition') return 3;
  if (/^radius\.core\/(recipepacks|\w+settings)$/.test(foldedType(id))) return 3;
  return isEnvironmentId(id) ? 2 : isApplicationId(id) || isAwsId(id) ? 1 : 0;
}

/** What Radius can delete, though it has no owner tag. */
function isUntagged(id: string): boolean {
  return isAwsId(id) || registeredType(id) !== undefined;
}

class Pruning {
  readonly #request: PruneRequest;
  /** Still to be deleted, by folded ID. */
  readonly #doomed = new Map<string, InventoryEntry>();
  readonly #deleted = new Set<string>();
  readonly #failures: Failure[] = [];

  constructor(request: PruneRequest) {
    this.#request = request;
  }

  async run(): Promise<Failure[]> {
    const { inventory, observer } = this.#request;
    await this.#each(
      inventory.entries().filter(({ departing }) => departing),
      (entry) => this.#examine(entry),
    );
    this.#spareNamespacesOfKeptObjects();
    if (this.#doomed.size === 0) return this.#failures;
    const hold = this.#request.hold([...this.#doomed.keys()].filter((id) => !isGroupId(id)));
    if (hold !== undefined)
      return [...this.#failures, waiting('PruneHeld', `nothing is deleted while ${hold}`)];

    const census = await Census.take(observer).catch((error: unknown) => {
      throw asFailure(error, 'PruneFailed');
    });
    census.addObjects(inventory.entries().map(({ id }) => id));
    while (this.#doomed.size > 0) {
      this.#holdWhatIsNeeded(census);
      const wave = this.#nextWave(census);
      for (const { id } of wave) this.#doomed.delete(foldId(id));
      await this.#each(wave, (entry) => this.#delete(entry));
    }
    return this.#failures;
  }

  async #examine(entry: InventoryEntry): Promise<void> {
    const holder = await this.#request.ownership.radiusHolder(entry.id);
    const cause =
      holder === undefined
        ? await this.#request.spare(entry)
        : `Radius's own controller holds it, through ${holder}`;
    if (cause !== undefined) {
      this.#letGo(entry, cause);
      return;
    }
    if (!isGroupId(entry.id) && !isObjectId(entry.id) && parseResourceId(entry.id) === undefined) {
      await this.#examineForeign(entry);
      return;
    }
    // It may have been read ahead, before the writes.
    this.#request.observer.forget(entry.id);
    const live = await this.#request.observer.read(entry.id, entry.apiVersion);
    if (!this.#isOursToDelete(entry, live?.record)) return;
    const heir = this.#request.heir(entry.id);
    if (heir === undefined) await this.#doom(entry);
    // Otherwise the entry stays until the heir has taken over. If that never happens, it is still ours to delete.
    else if (this.#request.isFinal || isGroupId(entry.id)) this.#letGo(entry, `the release ${heir} uses it`);
  }

  /** A cloud resource or a type has no owner tag, so being in an inventory is what makes it a release's. */
  async #examineForeign(entry: InventoryEntry): Promise<void> {
    const heir = this.#request.heir(entry.id);
    if (heir !== undefined) this.#letGo(entry, `the release ${heir} uses it`);
    else if (isUntagged(entry.id)) await this.#doom(entry);
    else this.#letGo(entry, 'it is left behind, since Radius cannot delete it: delete it yourself', true);
  }

  async #doom(entry: InventoryEntry): Promise<void> {
    // What carries a release's tag goes with it even if its account and bindings went first, as a preview's do.
    if (!this.#request.isFinal || isUntagged(entry.id)) await authorizeChange(entry.id, this.#request);
    this.#doomed.set(foldId(entry.id), entry);
  }

  /** Where the answer is no, the entry leaves the inventory. */
  #isOursToDelete(entry: InventoryEntry, record: JsonObject | undefined): boolean {
    if (record === undefined) this.#forget(entry);
    else if (ownerOf(record) !== this.#request.ownership.owner)
      this.#letGo(entry, 'this release no longer owns it');
    else if (digString(record, 'tags', PRUNE_TAG) === 'disabled')
      this.#letGo(entry, `it is tagged ${PRUNE_TAG}: disabled`);
    else return true;
    return false;
  }

  /** A hold would not do: the next run knows nothing of an object that was let go. */
  #spareNamespacesOfKeptObjects(): void {
    for (const { id } of this.#request.changes.filter(({ action }) => action === 'let go')) {
      for (const namespace of usedNamespaces(id)) {
        const entry = this.#doomed.get(namespace);
        if (entry) this.#letGo(entry, `${shortId(id)} is in it and is kept`);
        this.#doomed.delete(namespace);
      }
    }
  }

  /** A resource that stays keeps what it depends on, and so on from there. */
  #holdWhatIsNeeded(census: Census): void {
    for (let size = Infinity; this.#doomed.size < size;) {
      size = this.#doomed.size;
      for (const [key, entry] of this.#doomed) {
        const staying = this.#remainingDependents(census, entry).filter(
          ({ id }) => !this.#doomed.has(foldId(id)),
        );
        if (staying.length === 0) continue;
        this.#doomed.delete(key);
        this.#hold(entry, staying);
      }
    }
  }

  #hold(entry: InventoryEntry, staying: Dependent[]): void {
    const { inventory, ownership, isFinal, group } = this.#request;
    const isKept = ({ id, record }: Dependent): boolean =>
      !inventory.get(id) && ownerOf(record) === ownership.owner;
    const mayYetGo = ({ id }: Dependent): boolean => inventory.get(id) !== undefined;
    const dependent = staying.find((each) => !isKept(each)) ?? staying[0];
    const cause = `${shortId(dependent?.id ?? '', group)} ${dependent?.relation ?? ''}`;

    // The release's own application has no file, so no commit could ever free it from what is kept.
    if (isGroupId(entry.id)) {
      // A group waits for our own resources, whose failures are reported already, but not for others'.
      if (!staying.some(mayYetGo)) this.#letGo(entry, 'it is not empty');
    } else if ((isFinal || !entry.files?.length) && staying.every(isKept))
      this.#letGo(entry, `${cause} and is kept`);
    else {
      const message = `${shortId(entry.id)} is not deleted while ${cause}: remove that first, or keep this with retain`;
      this.#failures.push(waiting('PruneHeld', message));
    }
  }

  #nextWave(census: Census): InventoryEntry[] {
    const doomed = [...this.#doomed.values()];
    const free = doomed.filter((entry) =>
      this.#remainingDependents(census, entry).every(({ relation }) => relation === 'shares its workload'),
    );
    // None is free where resources refer to each other.
    const candidates = free.length > 0 ? free : doomed;
    const lowest = Math.min(...candidates.map(({ id }) => rank(id)));
    return candidates.filter(({ id }) => rank(id) === lowest);
  }

  #remainingDependents(census: Census, { id }: InventoryEntry): Dependent[] {
    return census.dependentsOf(id).filter((dependent) => !this.#deleted.has(foldId(dependent.id)));
  }

  async #delete(entry: InventoryEntry): Promise<void> {
    const { observer, changes } = this.#request;
    if (isUntagged(entry.id)) {
      const stored = isAwsId(entry.id)
        ? { record: {}, etag: undefined }
        : await observer.read(entry.id, entry.apiVersion);
      if (stored) await observer.radius.delete(entry, stored, observer.signal);
      this.#forget(entry);
      if (stored) changes.push({ id: entry.id, action: 'deleted' });
      return;
    }
    // Earlier waves may have taken long, so the owner is checked afresh.
    observer.forget(entry.id);
    const live = await observer.readIdle(entry);
    if (!this.#isOursToDelete(entry, live?.record) || live === undefined) return;
    try {
      await observer.radius.delete(entry, live, observer.signal);
    } catch (error) {
      const neverDeployed = entry.fingerprint === undefined && managedOutputs(live.record).length === 0;
      if (!neverDeployed || !errorMessage(error).includes('RecipeNotFoundFailure')) throw error;
      this.#letGo(entry, 'it never had a recipe, and Radius cannot delete it without one', true);
      return;
    }
    this.#forget(entry);
    changes.push({ id: entry.id, action: 'deleted' });
  }

  #forget({ id }: InventoryEntry): void {
    this.#request.inventory.remove(id);
    this.#deleted.add(foldId(id));
  }

  #letGo({ id }: InventoryEntry, cause: string, isUnwanted?: boolean): void {
    this.#request.inventory.remove(id);
    this.#request.changes.push({ id, action: 'let go', cause, isUnwanted });
  }

  async #each(entries: InventoryEntry[], work: (entry: InventoryEntry) => Promise<void>): Promise<void> {
    await pLimit(CONCURRENT_OPERATIONS).map(entries, async (entry) => {
      try {
        await work(entry);
      } catch (error) {
        if (error instanceof MissingAccountError) return this.#letGo(entry, error.message, true);
        const failure = asFailure(error, 'PruneFailed');
        const cause = this.#request.observer.signal.aborted ? 'the timeout passed' : failure.message;
        const message = `${shortId(entry.id)} could not be deleted (${cause}): mend that, or keep it with retain`;
        this.#failures.push(
          ['RadiusUnavailable', 'OperationInProgress'].includes(failure.reason)
            ? failure
            : failure.reason === 'AccessDenied'
              ? stalled('AccessDenied', message)
              : failed('PruneFailed', message),
        );
      }
    });
  }
}
