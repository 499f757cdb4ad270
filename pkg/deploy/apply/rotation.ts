// A container reads a Secret into its environment only when it starts, and Radius restarts no pod for a new value.
// Which Secrets a pod reads is taken from its workload, so this holds for every type and recipe alike.
import { dig, digArray, digObject, digString, type Json, type JsonObject } from '../../base/json/json.ts';
import { hasStatus } from '../../kube/client.ts';
import { isObjectId } from '../../kube/object-id.ts';
import type { DataObject } from '../../kube/objects.ts';
import { foldId, traitsOf } from '../../radius/ids.ts';
import { outputObjects } from '../../radius/recipes/outputs.ts';
import { ownerOf } from '../../radius/tags.ts';
import { secretsReadAtStart } from '../../workloads/secret-references.ts';
import { type Workload, type WorkloadKey, workloadsOf } from '../../workloads/workload.ts';
import { keyedDigest } from '../inventory/digest.ts';
import type { InventoryEntry } from '../inventory/inventory.ts';
import type { Context } from '../plan/context.ts';
import type { Applying } from './applying.ts';

/** The values that a workload's pods would get if they started now. */
interface SecretValues {
  values: Json[];
  secrets: DataObject[];
}

/** Restarts each workload of the release whose pods have started with other values than their Secrets have now. */
export async function restartForSecrets(applying: Applying): Promise<void> {
  const { inventory, observer, ownership } = applying.round;
  const checks = inventory.entries().map(async (entry) => {
    const { family, role } = traitsOf(entry.id);
    // Which workloads are the release's is never taken from its status, nor from a list that a template has given.
    const record = observer.recordsRead.get(foldId(entry.id));
    const makesWorkloads = isObjectId(entry.id) || family === 'dynamic' || role === 'container';
    if (
      entry.departing ||
      !entry.workloads ||
      !makesWorkloads ||
      !record ||
      ownerOf(record) !== ownership.owner
    )
      return;
    const marks = await Promise.all(
      workloadsOf(record).map((key) => checkWorkload(entry, record, key, applying)),
    );
    const secretsRead = marks.filter((mark) => mark !== undefined);
    applying.writer.journal.progressed(entry.id, {
      secretsRead: secretsRead.length > 0 ? secretsRead : undefined,
    });
  });
  await Promise.all(checks);
}

/** For pods that have not become healthy, perhaps for a wrong value that has been put right since. */
export async function restartIfOlderThanSecrets(
  id: string,
  key: WorkloadKey,
  applying: Applying,
): Promise<void> {
  const workload = await applying.round.workloads?.read(key);
  const read = workload && (await readValues(workload, [], applying.round));
  if (workload && read && (await hasOlderPods(key, read, applying.round)))
    await restart(id, key, workload, applying);
}

/** Returns the workload's mark: keyed hashes of its name, of its pod template and of the values. */
async function checkWorkload(
  { id, secretsRead }: InventoryEntry,
  record: JsonObject,
  key: WorkloadKey,
  applying: Applying,
): Promise<string | undefined> {
  const { round } = applying;
  const digest = (value: Json | undefined): string => keyedDigest(round.fingerprintKey, value ?? null, 8);
  const stored = secretsRead?.find((mark) => mark.startsWith(digest(key)));
  const workload = await round.workloads?.read(key);
  // Radius itself restarts the pods when the Secret changes in which it keeps a container's connections.
  const own = traitsOf(id).isDeployment ? outputObjects(record).filter(({ kind }) => kind === 'secret') : [];
  const read = workload && (await readValues(workload, own, round));
  if (workload === undefined || read === undefined) return stored;
  if (read.values.length === 0) return undefined;

  const markOf = ({ spec }: Workload): string => [key, spec?.template, read.values].map(digest).join('.');
  // Without a mark, as after an upgrade of the controller, the pods count as up to date.
  const [, template, values] = (stored ?? markOf(workload)).split('.');
  // A new template has started new pods, and they have the new values unless they came too early for that.
  const isStale =
    values !== digest(read.values) &&
    (template === digest(workload.spec?.template) || (await hasOlderPods(key, read, round)));
  return markOf(isStale ? await restart(id, key, workload, applying) : workload);
}

/** Undefined if that cannot be told, or if a new pod could not start for lack of a value. */
async function readValues(
  { metadata: { namespace }, spec }: Workload,
  ignored: { name: string }[],
  { workloads }: Context,
): Promise<SecretValues | undefined> {
  const references = secretsReadAtStart(dig(spec, 'template', 'spec')).filter(
    ({ name }) => !ignored.some((each) => each.name === name),
  );
  const read: SecretValues = { values: [], secrets: [] };
  for (const { name, key, isOptional } of references) {
    try {
      const secret = await workloads?.readSecret({ namespace, name });
      const value = key === undefined ? secret && (secret.data ?? {}) : dig(secret?.data, key);
      if (value === undefined && !isOptional) return undefined;
      read.values.push(value ?? null);
      if (secret) read.secrets.push(secret);
    } catch (error) {
      // A remote cluster's credentials may not go so far.
      if (hasStatus(error, 403)) return undefined;
      throw error;
    }
  }
  return read;
}

async function hasOlderPods(
  key: WorkloadKey,
  { secrets }: SecretValues,
  { workloads }: Context,
): Promise<boolean> {
  const writes = secrets
    .flatMap(({ metadata }) => digArray(metadata as unknown as JsonObject, 'managedFields'))
    .filter((manager) => 'f:data' in digObject(manager, 'fieldsV1'))
    .map((manager) => digString(manager, 'time') ?? '');
  const pods = writes.length > 0 ? await workloads?.currentPods(key) : undefined;
  return (
    pods?.some(({ metadata }) => writes.some((time) => (metadata.creationTimestamp ?? time) < time)) ?? false
  );
}

async function restart(
  id: string,
  key: WorkloadKey,
  workload: Workload,
  { writer, inputWatch }: Applying,
): Promise<Workload> {
  inputWatch.check();
  const restarted = await writer.workloads?.restart(key, workload);
  writer.journal.report({
    id,
    action: 'updated',
    cause: `${key} restarts, since a Secret that it reads has changed`,
  });
  return restarted ?? workload;
}
