// Which lists a prune has to read in order to find all that depends on what it deletes.
import { asFailure, failed, type Failure } from '../../base/failure.ts';
import { digString, type JsonObject } from '../../base/json/json.ts';
import { memo } from '../../base/memo.ts';
import { isNamespaceId } from '../../kube/object-id.ts';
import type { ResourceType } from '../../radius/api.ts';
import {
  CORE_API_VERSION,
  foldedType,
  foldId,
  groupId,
  groupNamedBy,
  isGroupId,
  parseResourceId,
  PLANE,
  registeredType,
  shortId,
} from '../../radius/ids.ts';
import type { Observer } from '../../radius/observer.ts';
import { isBuiltInNamespace, type Role, traitsOfType } from '../../radius/resource-types/traits.ts';

/** A resource of any type, in any group, may belong to one of these. */
const isFoundation = hasRole('application', 'environment', 'recipePack', 'settings');
/** These exist to refer to other resources, and commonly do so across groups. */
const isConsumer = hasRole('container', 'route');

export interface Listing {
  records: JsonObject[];
  /** By folded ID, the resources whose dependents could not all be listed. */
  unknown: Map<string, Failure>;
}

/** The resources of one type in one group or, without a group, in all. */
interface Collection extends ResourceType {
  group?: string;
}

/** `inventoried` has the folded types that are in the inventory of any release. */
export async function listAround(
  ids: string[],
  inventoried: Set<string>,
  observer: Observer,
): Promise<Listing> {
  const search = new Search(inventoried, observer);
  const wanted = await Promise.all(ids.map(async (id) => [id, await search.collectionsFor(id)] as const));
  const planeWide = new Set(
    wanted.flatMap(([, all]) => all.flatMap(({ type, group }) => (group ? [] : type))),
  );

  const records = new Map<string, JsonObject>();
  const lists = new Map<string, Promise<Failure | undefined>>();
  const read = (collection: Collection): Promise<Failure | undefined> => {
    const group = planeWide.has(collection.type) ? undefined : collection.group;
    return memo(lists, `${collection.type} ${group ?? ''}`, async () => {
      try {
        for (const record of await observer.radius.list(collection, group, observer.signal))
          records.set(foldId(digString(record, 'id') ?? ''), record);
        return undefined;
      } catch (error) {
        return search.obstacle(collection.type, error);
      }
    });
  };

  const unknown = new Map<string, Failure>();
  await Promise.all(
    wanted.map(async ([id, collections]) => {
      const cause = (await Promise.all(collections.map(read))).find((each) => each !== undefined);
      if (cause === undefined) return;
      const isOutage = cause.reason === 'RadiusUnavailable';
      unknown.set(
        foldId(id),
        isOutage ? cause : failed('PruneFailed', `${shortId(id)} is not deleted ${cause.message}`),
      );
    }),
  );
  return { records: [...records.values()], unknown };
}

class Search {
  readonly #inventoried: Set<string>;
  readonly #observer: Observer;
  readonly #tracked = new Map<string, Promise<Set<string>>>();
  #groupNames: Promise<string[]> | undefined;

  constructor(inventoried: Set<string>, observer: Observer) {
    this.#inventoried = inventoried;
    this.#observer = observer;
  }

  /** Where something that depends on the resource could be. */
  async collectionsFor(id: string): Promise<Collection[]> {
    const matching = async (test: (type: string) => boolean): Promise<Collection[]> =>
      (await this.#observer.types()).filter(({ type }) => test(type.toLowerCase()));
    const [own, group = ''] = [foldedType(id), groupNamedBy(id)];
    if (isNamespaceId(id)) return matching(hasRole('application', 'environment'));
    if (registeredType(id)) return matching((type) => type === registeredType(id)?.toLowerCase());
    if (isGroupId(id)) return (await matching(() => true)).map((type) => ({ ...type, group }));
    // Radius cannot refer to any other Kubernetes object, nor to a cloud resource.
    if (!parseResourceId(id)) return [];
    if (isFoundation(own)) return matching(() => true);

    // A container holds no data and gives no value to others, so beyond its group only consumers are looked at.
    if (traitsOfType(own).role === 'container') {
      const [tracked] = await Promise.all([this.#trackedIn(group), this.#observer.types()]);
      const isInUse = (type: string): boolean => tracked.has(type) || this.#inventoried.has(type);
      const nearby = await matching((type) => isInUse(type) && !isConsumer(type));
      return [...(await matching(isConsumer)), ...nearby.map((type) => ({ ...type, group }))];
    }
    const [all, groups] = await Promise.all([matching(() => true), this.#groups()]);
    // Asking each group which types it holds saves lists only where the groups are fewer than the types.
    if (groups.length >= all.length) return all;
    const tracked = await Promise.all(groups.map((name) => this.#trackedIn(name)));
    const isInUse = (type: string): boolean =>
      this.#inventoried.has(type) || tracked.some((types) => types.has(type));
    return matching((type) => type === own || isInUse(type) || isConsumer(type) || isFoundation(type));
  }

  /** Why a list that failed stands in the way. It does not, if the type is someone's own and has no known resource. */
  async obstacle(type: string, error: unknown): Promise<Failure | undefined> {
    const failure = asFailure(error, 'PruneFailed');
    const isBuiltIn = isBuiltInNamespace(type.slice(0, type.indexOf('/')));
    if (isBuiltIn && failure.reason === 'RadiusUnavailable') return failure;
    // If Radius cannot say either, the type has to count as used.
    if (!isBuiltIn && !(await this.#hasResources(type.toLowerCase()).catch(() => true))) return undefined;
    return failed(
      'PruneFailed',
      `while the provider of ${type} cannot list its resources, which may refer to it (${failure.message}): mend that provider`,
    );
  }

  async #hasResources(type: string): Promise<boolean> {
    if (this.#inventoried.has(type)) return true;
    const tracked = await Promise.all((await this.#groups()).map((name) => this.#trackedIn(name)));
    return tracked.some((types) => types.has(type));
  }

  #groups(): Promise<string[]> {
    const { radius, signal } = this.#observer;
    return (this.#groupNames ??= radius
      .items({ id: `${PLANE}/resourcegroups`, apiVersion: CORE_API_VERSION }, signal)
      .then((groups) => groups.map((group) => digString(group, 'name') ?? '')));
  }

  /** Radius keeps an index of what is in each group, which needs no provider to answer. */
  #trackedIn(group: string): Promise<Set<string>> {
    const { radius, signal } = this.#observer;
    return memo(this.#tracked, foldId(group), async () => {
      const items = await radius.items(
        { id: `${groupId(group)}/resources`, apiVersion: CORE_API_VERSION },
        signal,
      );
      return new Set(items.map((item) => foldedType(digString(item, 'id') ?? '')));
    });
  }
}

function hasRole(...roles: (Role | undefined)[]): (type: string) => boolean {
  return (type) => roles.includes(traitsOfType(type).role);
}
