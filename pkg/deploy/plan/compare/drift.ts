// Drift is a difference from how a resource and its workloads looked right after they were deployed.
// So nothing that Radius or Kubernetes fills in by itself can count as drift.
import { hash } from 'node:crypto';
import { digObject, type Json, type JsonObject } from '../../../base/json/json.ts';
import { childPointer, omitPointers } from '../../../base/json/pointer.ts';
import { isObjectId, parseObjectId } from '../../../kube/object-id.ts';
import { parseResourceId, shortId, traitsOf } from '../../../radius/ids.ts';
import { managedSecretOf, secretFault } from '../../../radius/recipes/managed-secrets.ts';
import { hasAutoscaler } from '../../../radius/recipes/outputs.ts';
import { ownerOf, PRUNE_TAG } from '../../../radius/tags.ts';
import {
  parseWorkloadKey,
  RESTARTED_AT,
  type Workload,
  type WorkloadKey,
  workloadsOf,
} from '../../../workloads/workload.ts';
import { keyedDigest } from '../../inventory/digest.ts';
import type { Baseline, InventoryEntry } from '../../inventory/inventory.ts';
import { storedKey, trueKey } from '../../inventory/workload-keys.ts';
import type { Context, DriftPolicy } from '../context.ts';

export interface Drift {
  /** One line for each difference. */
  found: string[];
  /** By ID, for the resources that had no baseline, one that can no longer be compared, or an incomplete fingerprint. */
  baselines: [string, Baseline & { fingerprint?: string }][];
}

export const NO_DRIFT: Drift = { found: [], baselines: [] };

export function joinDrift(parts: Drift[]): Drift {
  return {
    found: parts.flatMap(({ found }) => found),
    baselines: parts.flatMap(({ baselines }) => baselines),
  };
}

/** Undoing a restart would only restart the pods again. */
const RESTART = childPointer('/spec/template/metadata/annotations', RESTARTED_AT);
const REPLICAS = '/spec/replicas';

/** `record` is that of the workload's resource. An autoscaler that its recipe has made may change the replicas. */
export function ignoredInWorkload(
  key: WorkloadKey,
  record: JsonObject | undefined,
  policy: DriftPolicy,
): string[] {
  const { kind, ...name } = parseWorkloadKey(key);
  const ignored = [RESTART, ...policy.ignored({ kind: kind.kind, ...name })];
  return !ignored.includes(REPLICAS) && hasAutoscaler(record) ? [...ignored, REPLICAS] : ignored;
}

/** A workload that does not exist is left out: it is in another cluster, or in a simulated environment. */
export async function readBaseline(
  id: string,
  record: JsonObject | undefined,
  context: Context,
  wasEdited: (key: WorkloadKey, workload: Workload) => boolean = () => false,
): Promise<Baseline> {
  const workloads: NonNullable<Baseline['workloads']> = [];
  for (const key of workloadsOf(record)) {
    const workload = await context.workloads?.read(key);
    if (workload === undefined) continue;
    const digest = workloadDigest(id, record, key, workload, context);
    workloads.push({
      key: storedKey(key, context),
      digest: wasEdited(key, workload) ? markEdited(digest) : digest,
    });
  }
  return {
    record: record ? recordDigest(id, record, context) : markEdited(recordDigest(id, {}, context)),
    workloads: workloads.length > 0 ? workloads : undefined,
  };
}

/** Makes a digest that nothing matches. Someone has changed the thing during its deployment, and that is drift too. */
export function markEdited(digest: string): string {
  return `${rulesOf(digest)}.edited`;
}

/** What has happened to a deployed resource behind the release's back. */
export async function findDrift(
  entry: InventoryEntry,
  record: JsonObject | undefined,
  context: Context,
): Promise<Drift> {
  const { id } = entry;
  // The baseline also says whose health counts, so it is needed even where drift is not looked for.
  if (record && entry.record === undefined)
    return { found: [], baselines: [[id, await readBaseline(id, record, context)]] };
  if (context.drift.mode === 'disabled') return NO_DRIFT;
  if (!record || entry.record === undefined) return { found: [`${shortId(id)} was deleted`], baselines: [] };

  const found: string[] = [];
  const replaced: string[] = [];
  const compare = (stored: string, current: string | undefined, subject: string): string => {
    if (current !== undefined && rulesOf(current) !== rulesOf(stored)) {
      // The ignored fields have changed, so the two cannot be compared and the present state is accepted.
      replaced.push(subject);
      return current;
    }
    if (current !== stored) found.push(`${subject} was ${current === undefined ? 'deleted' : 'changed'}`);
    return stored;
  };
  const workloads = entry.workloads?.map(async (stored) => {
    const key = trueKey(stored.key, record, context.fingerprintKey);
    if (key === undefined) return stored;
    const workload = await context.workloads?.read(key);
    const current = workload && workloadDigest(id, record, key, workload, context);
    const hidden = stored.key === key ? storedKey(key, context) : stored.key;
    if (hidden !== stored.key) replaced.push(key);
    return { key: hidden, digest: compare(stored.digest, current, `${key} of ${shortId(id)}`) };
  });
  const digest = recordDigest(id, record, context);
  const isNewlyProtected = digest !== entry.record && hasOnlyGainedPruneTag(entry, record, context);
  if (isNewlyProtected) replaced.push(shortId(id));
  const baseline = {
    record: isNewlyProtected ? digest : compare(entry.record, digest, shortId(id)),
    workloads: workloads && (await Promise.all(workloads)),
  };
  const secret = managedSecretOf(id, record);
  const fault = secret && secretFault(secret, await context.observer.read(secret.id, secret.apiVersion));
  if (fault !== undefined) found.push(`${shortId(id)}: ${fault}`);
  return { found: found.sort(), baselines: replaced.length > 0 ? [[id, baseline]] : [] };
}

/** No template can give a dynamic type that tag, so setting it by hand is no drift. */
function hasOnlyGainedPruneTag(entry: InventoryEntry, record: JsonObject, context: Context): boolean {
  const { [PRUNE_TAG]: gained, ...tags } = digObject(record, 'tags');
  return (
    traitsOf(entry.id).family === 'dynamic' &&
    recordDigest(entry.id, { ...record, tags }, context) === entry.record
  );
}

function recordDigest(id: string, record: JsonObject, { fingerprintKey, drift }: Context): string {
  const object = parseObjectId(id);
  if (object) {
    const applied = { ...digObject(record, 'applied'), owner: ownerOf(record) ?? null };
    return digestWithout(
      fingerprintKey,
      applied,
      drift.ignored({ ...object, namespace: object.namespace ?? '' }),
    );
  }
  const { type = '', group = '', name = '' } = parseResourceId(id) ?? {};
  const { status, referencedBy, ...properties } = digObject(record, 'properties');
  return digestWithout(
    fingerprintKey,
    { tags: record.tags ?? null, properties },
    drift.ignored({ kind: type, namespace: group, name }),
  );
}

function workloadDigest(
  id: string,
  record: JsonObject | undefined,
  key: WorkloadKey,
  workload: Workload,
  { fingerprintKey, drift }: Context,
): string {
  // The record of a declared workload covers its declared fields, and no others count.
  const spec = isObjectId(id) ? null : (workload.spec ?? null);
  return digestWithout(fingerprintKey, { spec }, ignoredInWorkload(key, record, drift));
}

/** A digest has two parts: a hash of the ignored fields, and a keyed hash of the rest of the value. */
function digestWithout(key: Buffer, value: Json, ignored: string[]): string {
  return `${hash('sha256', JSON.stringify(ignored), 'base64url').slice(0, 4)}.${keyedDigest(key, omitPointers(value, ignored), 8)}`;
}

function rulesOf(digest: string): string {
  return digest.slice(0, digest.indexOf('.'));
}
