// Radius deletes only the workloads that its record lists, and a deployment that failed may have left it listing none.
import { digString, type JsonObject } from '../../base/json/json.ts';
import { hasStatus } from '../../kube/client.ts';
import { namespaceId, objectId } from '../../kube/object-id.ts';
import { foldedName, foldId, parseResourceId, shortId, traitsOf } from '../../radius/ids.ts';
import { usedNamespaces } from '../../radius/namespaces.ts';
import { isFailedState, provisioningState } from '../../radius/polling.ts';
import { managedOutputs } from '../../radius/recipes/outputs.ts';
import { parseWorkloadKey, type Workload, type WorkloadKey, workloadsOf } from '../../workloads/workload.ts';
import type { InventoryEntry } from '../inventory/inventory.ts';
import { isHiddenKey } from '../inventory/workload-keys.ts';
import { containerWorkload } from '../plan/container-workload.ts';
import type { Context } from '../plan/context.ts';
import type { Writer } from '../writer.ts';

/**
 * Deletes the workloads that a resource has made and that Radius would leave running. It has to come before Radius's
 * delete, since nothing leads to them afterwards. Returns those that could not be proved to be the resource's.
 */
export async function deleteLeftovers(
  entry: InventoryEntry,
  record: JsonObject,
  { context, writer }: { context: Context; writer: Writer },
): Promise<WorkloadKey[]> {
  const name = parseResourceId(entry.id);
  if (name === undefined) return [];
  const unproved: WorkloadKey[] = [];
  for (const key of await unlistedWorkloads(entry, record, context)) {
    const workload = await context.workloads?.read(key);
    if (workload === undefined) continue;
    const type = { type: name.type, apiVersion: entry.apiVersion };
    const others = await context.observer.radius.list(type, undefined, context.observer.signal);
    if (others.some((other) => workloadsOf(other).includes(key))) continue;
    try {
      const isOwn = isLabelledFor(workload, entry.id, record) && (await runsBeside(key, record, context));
      if (isOwn) await writer.workloads?.delete(key, workload);
      else unproved.push(key);
    } catch (error) {
      // A remote cluster's credentials may not go so far.
      if (!hasStatus(error, 403)) throw error;
      unproved.push(key);
    }
  }
  return unproved;
}

/** Names those of the workloads that have outlasted their resource. */
export async function reportLeftovers(
  id: string,
  keys: WorkloadKey[],
  { context, writer }: { context: Context; writer: Writer },
): Promise<void> {
  for (const key of keys) {
    context.workloads?.forget(key);
    if ((await context.workloads?.read(key).catch(() => true)) === undefined) continue;
    const { kind, ...name } = parseWorkloadKey(key);
    writer.journal.report({
      id: objectId({ group: 'apps', kind: kind.kind, ...name }),
      action: 'let go',
      cause: `it is left running, and may belong to ${shortId(id)}: delete it yourself if so`,
      isUnwanted: true,
    });
  }
}

/** A warning for a resource that has been deleted, if its record had lost the outputs that Radius deletes along with it. */
export function forgottenOutputs(
  { id, fingerprint }: InventoryEntry,
  { observer }: Context,
): string | undefined {
  const record = observer.recordsRead.get(foldId(id));
  const hasLostThem =
    traitsOf(id).family === 'dynamic' &&
    fingerprint !== undefined &&
    isFailedState(provisioningState(record));
  return hasLostThem && managedOutputs(record).length === 0
    ? 'its last deployment had failed, so Radius has left what a Bicep recipe made for it: look for that, and delete it yourself'
    : undefined;
}

/** Those of its last successful deployment, and the one that a container is known to make, unless the record has them. */
async function unlistedWorkloads(
  { id, workloads = [] }: InventoryEntry,
  record: JsonObject,
  { observer }: Context,
): Promise<Set<WorkloadKey>> {
  const listed = workloadsOf(record);
  const keys = workloads.flatMap(({ key }) => (isHiddenKey(key) ? [] : key));
  const known = listed.length === 0 ? await containerWorkload(id, record, observer) : undefined;
  if (known !== undefined) keys.push(known);
  return new Set(keys.filter((key) => !listed.includes(key)));
}

/** Radius and its own recipes put these labels on what they make. */
function isLabelledFor({ metadata: { labels = {} } }: Workload, id: string, record: JsonObject): boolean {
  return (
    labels['radapp.io/resource']?.toLowerCase() === foldedName(id) &&
    labels['radapp.io/application']?.toLowerCase() ===
      foldedName(digString(record, 'properties', 'application') ?? '')
  );
}

/** Whether it is in a namespace of the resource's application or environment. A tenant can write any key into its inventory. */
async function runsBeside(key: WorkloadKey, record: JsonObject, { observer }: Context): Promise<boolean> {
  const namespace = foldId(namespaceId(parseWorkloadKey(key).namespace));
  for (const field of ['application', 'environment']) {
    const id = digString(record, 'properties', field) ?? '';
    const owner = parseResourceId(id) && (await observer.read(id))?.record;
    if (owner && usedNamespaces(id, owner).includes(namespace)) return true;
  }
  return false;
}
