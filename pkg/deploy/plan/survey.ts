// How a plan learns the state of many resources without reading each one.
import { digString, type JsonObject } from '../../base/json/json.ts';
import type { Address } from '../../radius/api.ts';
import { foldId, parseResourceId } from '../../radius/ids.ts';
import type { Workload, WorkloadKey } from '../../workloads/workload.ts';
import type { DeployContext } from './context.ts';
import { type Graph, isDelegationNode } from '../graph/graph.ts';

/** What an earlier run saw. */
export interface Recollection {
  /** By folded ID. */
  records: Map<string, JsonObject>;
  workloads: Map<WorkloadKey, Workload>;
}

/** Fewer resources than this are read as quickly one by one. */
export const MANY_RESOURCES = 10;
/** How many items of a list cost Radius as much as one read. */
const ITEMS_PER_READ = 4;

/** Starts to read all that the graph declares: from memory, in lists, or else one by one. */
export async function survey(graph: Graph, context: DeployContext): Promise<void> {
  const { observer, resolver } = context;
  const writers = [...graph.declarations.values()].flatMap(([writer]) =>
    resolver.isSettled(writer.step.id) ? [] : writer,
  );
  // The engine's writes are not conditional, so what it would write over is always read.
  const direct = writers.flatMap(({ deployment, step }) => (deployment.delegation ? [] : step));
  const unknown = (): Address[] => direct.filter(({ id }) => parseResourceId(id) && !observer.knows(id));

  // Before a delete, everything is checked.
  if (context.undeclared.length === 0 && !graph.nodes.some(isDelegationNode)) recall(unknown(), context);
  context.recollection = undefined;

  const collections = Map.groupBy(unknown(), ({ id, apiVersion }) =>
    foldId(`${id.slice(0, id.lastIndexOf('/'))} ${apiVersion}`),
  );
  const large = [...collections.values()].filter(({ length }) => length >= MANY_RESOURCES);
  await Promise.all(large.map((addresses) => readAsList(addresses, context)));
  for (const { step } of writers) observer.readAhead(step.id, step.apiVersion);
}

function recall(addresses: Address[], { recollection, observer, workloads, findings }: DeployContext): void {
  if (recollection === undefined) return;
  findings.isPartial = true;
  for (const address of addresses) {
    const record = recollection.records.get(foldId(address.id));
    if (record) observer.assume(address, record);
  }
  for (const [key, workload] of recollection.workloads) workloads.assume(key, workload);
}

async function readAsList(addresses: Address[], { observer, inventory }: DeployContext): Promise<void> {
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
    // Radius's paging can skip an item, so a list never proves that one of ours has gone.
    if (record || !inventory.get(address.id)) observer.assume(address, record);
  }
}
