// How a plan learns the state of many resources without reading each one.
import { digString } from '../../base/json/json.ts';
import type { Address } from '../../radius/api.ts';
import { foldId, isEnvironmentId, parseResourceId } from '../../radius/ids.ts';
import type { ResourceNode } from '../graph/graph.ts';
import { isHiddenKey } from '../inventory/workload-keys.ts';
import type { Context } from './context.ts';

/** Fewer resources than this are read as quickly one by one. */
export const MANY_RESOURCES = 10;
/** How many items of a list cost Radius as much as one read. */
const ITEMS_PER_READ = 4;

/** Starts to read the resources of the nodes, and their workloads: in lists where they are many, and otherwise one by one. */
export async function survey(nodes: ResourceNode[], context: Context): Promise<void> {
  const { observer, inventory, workloads } = context;
  const keys = nodes
    .flatMap(({ step }) => inventory.get(step.id)?.workloads ?? [])
    .flatMap(({ key }) => (isHiddenKey(key) ? [] : key));
  if (keys.length >= MANY_RESOURCES) workloads?.readAsLists(keys);

  // Every fingerprint needs its environment, so one that an earlier round has read is asked for again at once.
  for (const [key, record] of observer.recordsRead)
    if (isEnvironmentId(key)) observer.readAhead(digString(record, 'id') ?? key);

  // The engine's writes are not conditional, so what it would write over is always read singly.
  const listable = nodes
    .filter(
      ({ deployment, step }) =>
        !deployment.delegation && parseResourceId(step.id) && !observer.knows(step.id),
    )
    .map(({ step }) => step);
  const collections = Map.groupBy(listable, ({ id, apiVersion }) =>
    foldId(`${id.slice(0, id.lastIndexOf('/'))} ${apiVersion}`),
  );
  const large = [...collections.values()].filter(({ length }) => length >= MANY_RESOURCES);
  await Promise.all(large.map((addresses) => readAsList(addresses, context)));
  for (const { step } of nodes) observer.readAhead(step.id, step.apiVersion);
}

async function readAsList(addresses: Address[], { observer, inventory }: Context): Promise<void> {
  const [{ id, apiVersion } = { id: '', apiVersion: '' }] = addresses;
  const { type = '', group = '' } = parseResourceId(id) ?? {};
  const items = await observer.radius
    .listUpTo(addresses.length * ITEMS_PER_READ, { type, apiVersion }, group, observer.signal)
    // The single reads will say what is wrong, each for its own file.
    .catch(() => undefined);
  if (items === undefined) return;

  const records = new Map(items.map((record) => [foldId(digString(record, 'id') ?? ''), record]));
  for (const address of addresses) {
    const record = records.get(foldId(address.id));
    // A resource of ours that the list lacks is read singly, so that only a 404 makes it count as deleted.
    if (record || !inventory.get(address.id)) observer.learnFromList(address.id, record);
  }
}
