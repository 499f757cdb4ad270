import { dig, digObject, type JsonObject } from '../base/json/json.ts';
import { omitPointers } from '../base/json/pointer.ts';
import { objectType } from '../kube/object-id.ts';

export function isJobId(id: string): boolean {
  return objectType(id) === 'batch/Job';
}

/** Whether it is a Job that Kubernetes removes some time after its end. */
export function expires(id: string, manifest: JsonObject): boolean {
  return isJobId(id) && (dig(manifest, 'spec', 'ttlSecondsAfterFinished') ?? null) !== null;
}

export function withoutExpiry(job: JsonObject): JsonObject {
  return digObject(omitPointers(job, ['/spec/ttlSecondsAfterFinished']));
}
