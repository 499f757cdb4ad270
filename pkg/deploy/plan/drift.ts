import { hash } from 'node:crypto';
import { digObject, type Json, type JsonObject } from '../../base/json/json.ts';
import { omitPointers } from '../../base/json/pointer.ts';
import { isObjectId, parseObjectId } from '../../kube/object-id.ts';
import type { Address } from '../../radius/api.ts';
import { parseResourceId, shortId } from '../../radius/ids.ts';
import { parseWorkloadKey, type WorkloadKey, workloadsOf } from '../../workloads/workload.ts';
import type { DeployContext } from './context.ts';
import { keyedDigest } from '../inventory/digest.ts';
import type { InventoryEntry } from '../inventory/inventory.ts';
import { ownerOf } from '../inventory/ownership.ts';

export interface DriftPolicy {
  mode: 'enabled' | 'warn' | 'disabled';
  /** JSON pointers into a workload, or into a Radius resource, whose kind is its type. */
  ignored(target: { kind: string; namespace: string; name: string }): string[];
}

/** What `kubectl rollout restart` writes. Undoing it would only restart the pods again. */
const RESTARTED_AT = '/spec/template/metadata/annotations/kubectl.kubernetes.io~1restartedAt';

export function ignoredInWorkload(key: WorkloadKey, policy: DriftPolicy): string[] {
  const { kind, ...name } = parseWorkloadKey(key);
  return [RESTARTED_AT, ...policy.ignored({ kind: kind.kind, ...name })];
}

/**
 * Notes how a resource and its workloads look right after a deployment. Drift is a difference from
 * that, so nothing that Radius or Kubernetes fills in by itself can count as drift.
 */
export async function takeBaseline({ id, apiVersion }: Address, context: DeployContext): Promise<void> {
  const record = (await context.observer.read(id, apiVersion))?.record;
  const workloads: NonNullable<InventoryEntry['workloads']> = [];
  for (const key of workloadsOf(record)) {
    context.workloads.forget(key);
    const digest = await workloadDigest(id, key, context);
    // One that is not there now is in another cluster, or in a simulated environment.
    if (digest !== undefined) workloads.push({ key, digest });
  }
  context.inventory.update(id, {
    record: record && recordDigest(id, record, context),
    workloads: workloads.length > 0 ? workloads : undefined,
  });
}

/** What has happened to a deployed resource behind the release's back. */
export async function findDrift(
  entry: InventoryEntry,
  record: JsonObject | undefined,
  context: DeployContext,
): Promise<string[]> {
  const name = shortId(entry.id);
  if (context.drift.mode === 'disabled') return [];
  if (record === undefined) return [`${name} was deleted`];
  if (entry.record === undefined) return takeBaseline(entry, context).then(() => []);

  const found: string[] = [];
  const compare = (stored: string, current: string | undefined, subject: string): string => {
    // The ignored fields have changed, so the two cannot be compared and the present state is accepted.
    if (current !== undefined && current.split('.')[0] !== stored.split('.')[0]) return current;
    if (current !== stored) found.push(`${subject} was ${current === undefined ? 'deleted' : 'changed'}`);
    return stored;
  };
  const workloads = entry.workloads?.map(async ({ key, digest }) => ({
    key,
    digest: compare(digest, await workloadDigest(entry.id, key, context), `${key} of ${name}`),
  }));
  context.inventory.update(entry.id, {
    record: compare(entry.record, recordDigest(entry.id, record, context), name),
    workloads: workloads && (await Promise.all(workloads)),
  });
  return found.sort();
}

function recordDigest(id: string, record: JsonObject, { fingerprintKey, drift }: DeployContext): string {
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

async function workloadDigest(
  id: string,
  key: WorkloadKey,
  { workloads, fingerprintKey, drift }: DeployContext,
): Promise<string | undefined> {
  const workload = await workloads.read(key);
  // The record of a declared workload covers its declared fields, and no others count.
  const spec = isObjectId(id) ? null : (workload?.spec ?? null);
  return workload && digestWithout(fingerprintKey, { spec }, ignoredInWorkload(key, drift));
}

function digestWithout(key: Buffer, value: Json, ignored: string[]): string {
  return `${hash('sha256', JSON.stringify(ignored), 'base64url').slice(0, 4)}.${keyedDigest(key, omitPointers(value, ignored), 8)}`;
}
