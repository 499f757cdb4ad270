import { digString, type JsonObject } from '../../base/json/json.ts';
import type { Address, LiveResource } from '../../radius/api.ts';
import { RadiusError } from '../../radius/errors.ts';
import { CORE_API_VERSION, foldedType, foldId, parseResourceId, shortId } from '../../radius/ids.ts';
import type { Observer } from '../../radius/observer.ts';
import { asFailure, waiting } from '../../base/failure.ts';
import { workloadsOf } from '../../workloads/workload.ts';
import { assess, type Assessment } from '../plan/assess.ts';
import { attemptOf, hasArrived } from './attempt.ts';
import type { Change, DeployContext } from '../plan/context.ts';
import { DEFAULT_PACK, usesDefaultPack } from '../../radius/default-pack.ts';
import { ignoredInWorkload, takeBaseline } from '../plan/drift.ts';
import { secretPointers } from '../plan/changes/field-changes.ts';
import type { ResourceNode } from '../graph/graph.ts';
import { createIfAbsent, groupAddress } from '../plan/group.ts';
import { checkOwnership } from '../inventory/ownership.ts';
import { redactFailure, secretTexts } from '../../secrets/redact.ts';

export interface WriteRequest {
  node: ResourceNode;
  /** The fingerprint from before this run marked it as uncertain. */
  stored: string | undefined;
  /** An attempt that replaces another must be saved, or the old one could be taken for this write. */
  saveAttempt: (replacesOne: boolean) => Promise<void>;
  /** Called before Radius is asked to change anything. */
  onAttempt: () => void;
  onChange: (change: Change) => void;
}

/** Deploys one resource unless it proves unchanged. False means that its body still cannot be evaluated. */
export async function writeResource(
  { node, stored, saveAttempt, onAttempt, onChange }: WriteRequest,
  context: DeployContext,
): Promise<boolean> {
  const { step } = node;
  const { observer, resolver, inventory, findings } = context;
  // Whatever is still pending comes after this resource, so Radius will read it as it is now.
  const assessment = await assess(node, stored, () => false, context);
  const { value, body, live, fingerprint, drift, isDue, keepsRecipes } = assessment;
  if (body === undefined) return false;
  findings.keepsRecipes ||= keepsRecipes;

  if (isDue) {
    if (live === undefined) await checkWorkloadIsFree(step.id, body, context);
    if (usesDefaultPack(body)) await createDefaultPack(observer);
    onAttempt();
    // A failed deployment leaves its body in Radius too, where a later plan would find the secret.
    inventory.update(step.id, { secretFields: secretPointers(value, inventory.get(step.id)?.secretFields) });
    await put(step, { ...assessment, body }, context, saveAttempt).catch((error: unknown) => {
      throw redactFailure(asFailure(error, 'DeploymentFailed'), secretTexts(value));
    });
    inventory.update(step.id, {
      fingerprint,
      attempt: undefined,
      record: undefined,
      secretFields: secretPointers(value),
    });
    onChange({
      id: step.id,
      action: live ? 'updated' : 'created',
      cause: drift.length > 0 ? drift.join(', ') : undefined,
    });
    await takeBaseline(step, context);
  } else findings.drift.push(...drift);
  resolver.settle(step.id);
  return true;
}

export async function createDefaultPack(observer: Observer): Promise<void> {
  await createIfAbsent(groupAddress(DEFAULT_PACK.group), { location: 'global' }, observer);
  await createIfAbsent(DEFAULT_PACK, DEFAULT_PACK.body, observer);
}

/** Radius cannot write over a field that someone else has changed since. */
export async function reclaimWorkloads(
  id: string,
  live: LiveResource | undefined,
  context: DeployContext,
): Promise<void> {
  const { inventory, workloads } = context;
  const entry = inventory.get(id);
  for (const key of new Set([
    ...workloadsOf(live?.record),
    ...(entry?.workloads ?? []).map((each) => each.key),
  ])) {
    await workloads.reclaim(key, ignoredInWorkload(key, context.drift));
  }
}

async function put(
  address: Address,
  assessment: Assessment & { body: JsonObject },
  context: DeployContext,
  saveAttempt: WriteRequest['saveAttempt'],
): Promise<void> {
  const { observer, inventory, ownership } = context;
  for (let isRetry = false; ; isRetry = true) {
    const live = await observer.readIdle(address);
    const entry = inventory.get(address.id);
    if (live) await checkOwnership(address.id, live.record, entry, ownership);
    if (!isRetry && hasArrived(address.id, assessment, live, context)) return;
    const attempt = attemptOf(address.id, assessment.fingerprint, live, context);
    if (!isRetry && attempt !== entry?.attempt) {
      inventory.update(address.id, { attempt });
      await saveAttempt(entry?.attempt !== undefined);
    }
    await reclaimWorkloads(address.id, live, context);
    const [workload] = workloadsOf(live?.record);
    using rollout = workload === undefined ? undefined : context.rollouts?.expect(workload);
    try {
      await observer.write(address, assessment.body, live, rollout?.ended);
      return;
    } catch (error) {
      // Radius fails the PUT that mends a broken container, judging it by the old pods. The next one succeeds.
      const operationFailed = error instanceof RadiusError && error.status === undefined;
      if (isRetry || !operationFailed) throw error;
    }
  }
}

/** Radius keeps namespaces apart only within a group, so containers of two groups can name one Deployment. */
async function checkWorkloadIsFree(
  id: string,
  body: JsonObject,
  { observer, workloads }: DeployContext,
): Promise<void> {
  const [name, application] = [parseResourceId(id), digString(body, 'properties', 'application') ?? ''];
  if (
    name === undefined ||
    foldedType(id) !== 'applications.core/containers' ||
    !parseResourceId(application)
  )
    return;
  const namespace = digString(
    (await observer.read(application))?.record,
    'properties',
    'status',
    'compute',
    'namespace',
  );
  const key = `Deployment/${namespace ?? ''}/${name.name.toLowerCase()}`;
  if (namespace === undefined || (await workloads.read(key)) === undefined) return;

  const containers = await observer.radius.list(
    { type: name.type, apiVersion: CORE_API_VERSION },
    undefined,
    observer.signal,
  );
  const other = digString(
    containers.find((record) => workloadsOf(record).includes(key)),
    'id',
  );
  if (other === undefined || foldId(other) === foldId(id)) return;
  throw waiting(
    'OwnershipConflict',
    `${shortId(id)} would overwrite ${key}, which ${shortId(other, '')} runs: use another namespace or name`,
  );
}
