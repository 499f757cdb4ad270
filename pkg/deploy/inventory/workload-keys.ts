// A workload's namespace or name may come from a secure value, which the inventory must not show.
import type { JsonObject } from '../../base/json/json.ts';
import { quotesSecret } from '../../secrets/redact.ts';
import { type WorkloadKey, workloadsOf } from '../../workloads/workload.ts';
import { keyedDigest } from './digest.ts';

/** No name in Kubernetes has this character. */
const HIDDEN = '#';

/** The key as the inventory stores it. */
export function storedKey(
  key: WorkloadKey,
  { secrets, fingerprintKey }: { secrets: Set<string>; fingerprintKey: Buffer },
): string {
  return quotesSecret(key.slice(key.indexOf('/')), secrets) ? hide(key, fingerprintKey) : key;
}

export function isHiddenKey(stored: string): boolean {
  return stored.includes(HIDDEN);
}

/** The workload that a stored key stands for. A hidden one is looked up in the record, which may no longer have it. */
export function trueKey(
  stored: string,
  record: JsonObject | undefined,
  fingerprintKey: Buffer,
): WorkloadKey | undefined {
  return isHiddenKey(stored)
    ? workloadsOf(record).find((key) => hide(key, fingerprintKey) === stored)
    : stored;
}

function hide(key: WorkloadKey, fingerprintKey: Buffer): string {
  return `${key.slice(0, key.indexOf('/'))}/${HIDDEN}/${keyedDigest(fingerprintKey, key)}`;
}
