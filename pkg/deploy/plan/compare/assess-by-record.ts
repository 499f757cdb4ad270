import type { Facts } from '../../../arm/facts.ts';
import { digObject } from '../../../base/json/json.ts';
import { expires } from '../../../objects/job.ts';
import { assess, type Assessment, knownBody } from './assess.ts';
import type { Round } from '../context.ts';
import {
  changedParts,
  closesCircle,
  connectionSources,
  fingerprint,
  formatFingerprint,
} from './fingerprint.ts';
import type { ResourceNode } from '../../graph/graph.ts';
import { UNCERTAIN } from '../../inventory/inventory.ts';
import { recordChanges } from './record-changes.ts';

/**
 * Like `assess`, for a preview that cannot compute the stored fingerprints. It takes each resource to be
 * deployed against what surrounds it now, and a field that it cannot see to be unchanged.
 */
export async function assessByRecord(
  facts: Facts,
  node: ResourceNode,
  stored: string | undefined,
  isPending: (id: string) => boolean,
  context: Round,
): Promise<Assessment> {
  const { step } = node;
  const { observer, inventory, predicted, fingerprintKey } = context;
  // With every source pending, no connection's secrets are asked for.
  const declared = await assess(node, undefined, () => true, context);
  const { live } = declared;
  if ((stored ?? UNCERTAIN) === UNCERTAIN) return declared;
  if (live === undefined)
    return expires(step.id, knownBody(declared)) ? { ...declared, changed: [], isDue: false } : declared;

  const fields = recordChanges(step.id, declared, live.record, inventory.get(step.id));
  if (fields.some(({ isUncertain }) => !isUncertain)) return { ...declared, changed: ['body'] };

  const body = knownBody(declared);
  const { connections, ...properties } = digObject(body, 'properties');
  const [present, next] = await Promise.all([
    fingerprint(fingerprintKey, step, { properties }, { observer, isPending: () => false }),
    fingerprint(fingerprintKey, step, { properties }, { observer, isPending, predicted }),
  ]);
  const changed = changedParts(next, formatFingerprint(present));
  const mayChange =
    next.includes(undefined) ||
    connectionSources(body).some((source) => !closesCircle(source, context) && isPending(source)) ||
    facts.collect(() => step.body()).questions.some(({ id }) => isPending(id));
  return { ...declared, changed, isDue: changed.length > 0 || mayChange };
}
