import { digObject } from '../../base/json/json.ts';
import { isObjectId } from '../../kube/object-id.ts';
import { objectKey } from '../../kube/objects.ts';
import { isJobId } from '../../objects/job.ts';
import type { Address } from '../../radius/api.ts';
import { foldId, shortId, traitsOf } from '../../radius/ids.ts';
import { managedSecretOf, secretFault } from '../../radius/recipes/managed-secrets.ts';
import { isFinalState, provisioningState } from '../../radius/polling.ts';
import type { Trouble } from '../../workloads/pod-trouble.ts';
import { type Route, routesOf } from '../../workloads/routes.ts';
import type { InventoryEntry } from '../inventory/inventory.ts';
import type { Declarations } from '../inventory/journal.ts';
import { isHiddenKey, trueKey } from '../inventory/workload-keys.ts';
import type { Context } from '../plan/context.ts';
import { explainJobFailure } from './job-failure.ts';

/** Its message names the resource, the workload and, where one is to blame, the pod. */
export interface UnhealthyWorkload extends Trouble {
  id: string;
  /** The parameter files of its resource. */
  files: string[];
}

/**
 * Radius's verdict on a rollout is wrong in both directions, so the workloads themselves are asked.
 * With `only`, other entries do not count: a rollback leaves what a later version added, however that fares.
 */
export async function verify(context: Context, only?: Declarations): Promise<UnhealthyWorkload[]> {
  const counted = only && new Set([...only.files.keys(), ...only.implied].map(foldId));
  const entries = context.inventory
    .entries()
    .filter(({ id, departing }) => !departing && (counted?.has(foldId(id)) ?? true));
  const keys = entries.flatMap(({ workloads = [] }) => workloads.map(({ key }) => key));
  context.workloads?.expectTroubles(keys.filter((key) => !isHiddenKey(key)));
  const checks = entries.flatMap((entry) =>
    checksOf(entry, context).map(async (check) => {
      const trouble = await check;
      if (trouble === undefined) return [];
      return [
        {
          ...trouble,
          id: entry.id,
          files: entry.files ?? [],
          message: `${shortId(entry.id)}: ${trouble.message}`,
        },
      ];
    }),
  );
  return (await Promise.all(checks)).flat();
}

function checksOf(entry: InventoryEntry, context: Context): Promise<Trouble | undefined>[] {
  if (isObjectId(entry.id)) return [checkObject(entry, context)];
  // The last plan has read the record, unless the resource's file has failed.
  const record =
    traitsOf(entry.id).family === 'dynamic' ? context.observer.recordsRead.get(foldId(entry.id)) : undefined;
  const secret = managedSecretOf(entry.id, record);
  return [
    ...(entry.workloads ?? []).map(({ key }) => checkWorkload(entry, key, context)),
    ...routesOf(record).map((route) => checkRoute(route, context)),
    ...(secret ? [checkSecret(secret, context)] : []),
  ];
}

async function checkObject(entry: InventoryEntry, context: Context): Promise<Trouble | undefined> {
  const { id, apiVersion, workloads: [workload] = [] } = entry;
  const { observer, health } = context;
  // What no plan has read belongs to a file that has failed or that the engine deploys, and the account may not see it.
  const live = observer.recordsRead.has(foldId(id)) ? await observer.read(id, apiVersion) : undefined;
  const object = live && digObject(live.record, 'object');
  // Its pods tell more than kstatus does.
  if (workload && !(object && health.hasExpressionsFor(object)))
    return checkWorkload(entry, workload.key, context);
  if (object === undefined) return undefined;
  const { state, message } = health.statusOf(object);
  if (state === 'Current') return undefined;
  // A write that has failed on a Job has told why already.
  const isUnexplained = state === 'Failed' && isJobId(id) && entry.attempt === undefined;
  return {
    message: isUnexplained ? await explainJobFailure(object, message, context) : message,
    isHopeless: state === 'Failed',
  };
}

async function checkWorkload(
  { id, apiVersion }: InventoryEntry,
  stored: string,
  { observer, workloads, fingerprintKey }: Context,
): Promise<Trouble | undefined> {
  const live = isHiddenKey(stored) ? await observer.read(id, apiVersion) : undefined;
  const key = trueKey(stored, live?.record, fingerprintKey);
  const trouble = key ? await workloads?.trouble(key) : { message: 'it does not exist', isHopeless: true };
  return trouble && { ...trouble, message: `${key ?? stored}: ${trouble.message}` };
}

async function checkRoute(route: Route, { workloads }: Context): Promise<Trouble | undefined> {
  const refusal = await workloads?.refusalOf(route);
  // A gateway also refuses a route whose Service it has not seen yet.
  return refusal === undefined
    ? undefined
    : {
        message: `${route.kind.kind}/${objectKey(route)}: its gateway refuses it: ${refusal}`,
        isHopeless: false,
      };
}

async function checkSecret(secret: Address, { observer }: Context): Promise<Trouble | undefined> {
  const live = await observer.read(secret.id, secret.apiVersion);
  const fault = secretFault(secret, live);
  if (fault !== undefined) return { message: fault, isHopeless: true };
  return isFinalState(provisioningState(live?.record))
    ? undefined
    : { message: `its secret ${shortId(secret.id)} is being deployed`, isHopeless: false };
}
