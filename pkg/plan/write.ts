import { hasUnknown, reveal } from '../arm/value.ts';
import type { JsonObject } from '../json/json.ts';
import type { Address } from '../radius/api.ts';
import { RadiusError } from '../radius/errors.ts';
import { asFailure } from '../runtime/failure.ts';
import type { Change, DeployContext } from './context.ts';
import { fingerprint } from './fingerprint.ts';
import type { ResourceNode } from './graph.ts';
import { checkOwnership, withOwnerTag } from './ownership.ts';
import { isDeployed } from './plan.ts';
import { redactFailure, secretTexts } from './redact.ts';

export interface WriteRequest {
  node: ResourceNode;
  /** The fingerprint from before this run marked it as uncertain. */
  stored: string | undefined;
  /** Called before Radius is asked to change anything. */
  onAttempt: () => void;
}

/** Deploys one resource unless it proves unchanged. `unknown` means that its body still cannot be evaluated. */
export async function writeResource(
  { node: { step }, stored, onAttempt }: WriteRequest,
  context: DeployContext,
): Promise<Change['action'] | 'unchanged' | 'unknown'> {
  const { observer, resolver, inventory, ownership } = context;
  const value = await resolver.resolve(() => step.body());
  if (hasUnknown(value)) return 'unknown';
  const body = withOwnerTag(reveal(value) as JsonObject, ownership.owner);
  // Whatever is still pending comes after this resource, so Radius will read it as it is now.
  const wanted = await fingerprint(context.fingerprintKey, step, body, { observer, isPending: () => false });

  const live = await observer.read(step.id, step.apiVersion);
  const isUnchanged = live !== undefined && isDeployed(live.record, wanted, stored, ownership.owner);
  if (!isUnchanged) {
    onAttempt();
    try {
      await put(step, body, context);
    } catch (error) {
      throw redactFailure(asFailure(error, 'DeploymentFailed'), secretTexts(value));
    }
  }
  inventory.update(step.id, { fingerprint: wanted });
  resolver.settle(step.id);
  return isUnchanged ? 'unchanged' : live ? 'updated' : 'created';
}

async function put(
  address: Address,
  body: JsonObject,
  { observer, inventory, ownership }: DeployContext,
): Promise<void> {
  for (let isRetry = false; ; isRetry = true) {
    const live = await observer.readIdle(address);
    if (live) await checkOwnership(address.id, live.record, inventory.get(address.id), ownership);
    try {
      return await observer.radius.put(address, body, live, observer.signal);
    } catch (error) {
      // Radius fails the PUT that mends a broken container, judging it by the old pods. The next one succeeds.
      const operationFailed = error instanceof RadiusError && error.status === undefined;
      if (isRetry || !operationFailed) throw error;
    } finally {
      observer.forget(address.id);
    }
  }
}
