import { digObject, type JsonObject } from '../../base/json/json.ts';
import { foldedType, foldId, groupId, idOf, parseResourceId, traitsOf, typeId } from '../../radius/ids.ts';
import { isFailedAndEmpty, managedSecretAddress } from '../../radius/recipes/managed-secrets.ts';
import { mentionedIds } from '../graph/graph.ts';
import { usedNamespaces } from '../../radius/namespaces.ts';
import { managedOutputs } from '../../radius/recipes/outputs.ts';

/** A resource that stands in the way of deleting another. */
export interface Dependent {
  id: string;
  record: JsonObject;
  relation: 'refers to it' | 'shares its workload' | 'is in it' | 'uses it' | 'has that type';
}

/** Who depends on whom among some records. Radius itself deletes whatever it is asked to. */
export class Dependents {
  readonly #dependents = new Map<string, Dependent[]>();
  readonly #producers = new Map<string, { id: string; record: JsonObject }[]>();
  readonly #outputs = new Map<string, string[]>();

  /** Radius knows nothing of the Kubernetes objects among `ownIds`, which would go with their Namespace. */
  constructor(records: JsonObject[], ownIds: string[]) {
    const owners = secretOwners(records, ownIds);
    for (const listed of records) {
      const { status, referencedBy, ...properties } = digObject(listed, 'properties');
      // A managed secret comes and goes with its owner, so what holds for one holds for the other.
      const owner = owners.get(foldId(idOf(listed)));
      const [id, record] = [owner?.id ?? idOf(listed), owner?.record ?? listed];
      for (const target of owner || !isFailedAndEmpty(listed) ? new Set(mentionedIds(properties)) : [])
        append(this.#dependents, foldId(owners.get(target)?.id ?? target), {
          id,
          record,
          relation: 'refers to it',
        });
      append(this.#dependents, foldId(groupId(parseResourceId(id)?.group ?? '')), {
        id,
        record,
        relation: 'is in it',
      });
      if (owner) continue;
      append(this.#dependents, foldId(typeId(foldedType(id))), { id, record, relation: 'has that type' });
      for (const namespace of usedNamespaces(id, record))
        append(this.#dependents, namespace, { id, record, relation: 'uses it' });
      const outputs = managedOutputs(record).map(foldId);
      this.#outputs.set(foldId(id), outputs);
      for (const output of outputs) append(this.#producers, output, { id, record });
    }
    for (const id of ownIds) {
      for (const namespace of usedNamespaces(id))
        append(this.#dependents, namespace, { id, record: {}, relation: 'is in it' });
    }
  }

  of(id: string): Dependent[] {
    const sharers = (this.#outputs.get(foldId(id)) ?? [])
      .flatMap((output) => this.#producers.get(output) ?? [])
      .map((producer): Dependent => ({ ...producer, relation: 'shares its workload' }));
    return [...(this.#dependents.get(foldId(id)) ?? []), ...sharers].filter(
      (other) => foldId(other.id) !== foldId(id),
    );
  }
}

/** By the folded ID that its managed secret would have, each resource that is listed or in the inventory. */
function secretOwners(
  records: JsonObject[],
  ownIds: string[],
): Map<string, { id: string; record?: JsonObject }> {
  if (!records.some((record) => traitsOf(idOf(record)).role === 'secret')) return new Map();
  return new Map(
    [...ownIds.map((id) => ({ id })), ...records.map((record) => ({ id: idOf(record), record }))]
      .filter(({ id }) => traitsOf(id).family === 'dynamic')
      .map((owner) => [foldId(managedSecretAddress(owner.id).id), owner]),
  );
}

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  list.push(item);
}
