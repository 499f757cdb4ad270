import { dig, digArray, digObject, digString, type JsonObject } from '../../base/json/json.ts';
import { foldedType, foldId, groupId, parseResourceId, typeId } from '../../radius/ids.ts';
import type { Observer } from '../../radius/observer.ts';
import { mentionedIds } from '../graph/graph.ts';
import { usedNamespaces } from '../../radius/namespaces.ts';

/** A resource that stands in the way of deleting another. */
export interface Dependent {
  id: string;
  record: JsonObject;
  relation: 'refers to it' | 'shares its workload' | 'is in it' | 'uses it' | 'has that type';
}

/** Who depends on whom, over all of Radius, which itself deletes whatever it is asked to. */
export class Census {
  readonly #dependents = new Map<string, Dependent[]>();
  readonly #producers = new Map<string, { id: string; record: JsonObject }[]>();
  readonly #outputs = new Map<string, string[]>();

  /** Fails unless every type can be listed: a partial census would make a delete look safe. */
  static async take(observer: Observer): Promise<Census> {
    const lists = (await observer.types()).map((type) =>
      observer.radius.list(type, undefined, observer.signal),
    );
    return new Census((await Promise.all(lists)).flat());
  }

  constructor(records: JsonObject[]) {
    for (const record of records) {
      const id = digString(record, 'id') ?? '';
      const { status, referencedBy, ...properties } = digObject(record, 'properties');
      for (const target of new Set(mentionedIds(properties))) {
        append(this.#dependents, target, { id, record, relation: 'refers to it' });
      }
      append(this.#dependents, foldId(groupId(parseResourceId(id)?.group ?? '')), {
        id,
        record,
        relation: 'is in it',
      });
      append(this.#dependents, foldId(typeId(foldedType(id))), { id, record, relation: 'has that type' });
      for (const namespace of usedNamespaces(id, record))
        append(this.#dependents, namespace, { id, record, relation: 'uses it' });
      this.#outputs.set(foldId(id), managedOutputs(record));
      for (const output of managedOutputs(record)) append(this.#producers, output, { id, record });
    }
  }

  /** Radius knows nothing of a release's Kubernetes objects, which would go with their Namespace. */
  addObjects(ids: string[]): void {
    for (const id of ids) {
      for (const namespace of usedNamespaces(id))
        append(this.#dependents, namespace, { id, record: {}, relation: 'is in it' });
    }
  }

  dependentsOf(id: string): Dependent[] {
    const sharers = (this.#outputs.get(foldId(id)) ?? [])
      .flatMap((output) => this.#producers.get(output) ?? [])
      .map((producer): Dependent => ({ ...producer, relation: 'shares its workload' }));
    return [...(this.#dependents.get(foldId(id)) ?? []), ...sharers].filter(
      (other) => foldId(other.id) !== foldId(id),
    );
  }
}

/** What Radius deletes along with a resource. */
export function managedOutputs(record: JsonObject): string[] {
  return digArray(record, 'properties', 'status', 'outputResources')
    .filter((output) => dig(output, 'radiusManaged') !== false)
    .flatMap((output) => digString(output, 'id') ?? [])
    .map(foldId);
}

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  list.push(item);
}
