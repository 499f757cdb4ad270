// Radius's engine puts no owner tag on an AWS resource or a Kubernetes object. So one is a release's only if it
// was absent before the release first wrote it.
import { revealKnown, UNKNOWN_MASK } from '../../arm/value.ts';
import { asFailure, waiting } from '../../base/failure.ts';
import { digObject } from '../../base/json/json.ts';
import { MissingAccountError } from '../../objects/account.ts';
import type { Address } from '../../radius/api.ts';
import { findAwsResource } from '../../radius/aws.ts';
import { ownerOf } from '../../radius/tags.ts';
import type { Context } from '../plan/context.ts';
import type { Delegate } from '../plan/plan.ts';

/** Returns the IDs that become the release's if the submission writes them. Throws if one is someone else's. */
export async function claimAwsResources(
  { node, assessment: { values, awsScope } }: Pick<Delegate, 'node' | 'assessment'>,
  { observer, inventory, ownership }: Context,
): Promise<string[]> {
  const claimed = inventory.delegations.get(node.deployment.path)?.claimed ?? [];
  const claims = [...values].map(async ([step, value]): Promise<string[]> => {
    const type = step.kind === 'order' ? step.foreign?.type : undefined;
    if (awsScope === undefined || type === undefined || !/^aws\./i.test(type)) return [];
    const known = Object.entries(digObject(revealKnown(value), 'properties')).filter(
      ([, each]) => each !== UNKNOWN_MASK,
    );
    const collection = `${awsScope}/providers/${type}`;
    const found = await findAwsResource(
      observer.radius,
      collection,
      Object.fromEntries(known),
      observer.signal,
    );
    if (found === undefined) return [];
    if (!found.exists || ownership.takeOwnership || claimed.includes(found.id)) return [found.id];
    if (inventory.get(found.id)) return [];
    throw waiting(
      'OwnershipConflict',
      `${node.deployment.locate(step.origin)}: ${found.id} exists and this release has not made it: set takeOwnership to overwrite it, or refer to it as existing`,
    );
  });
  return (await Promise.all(claims)).flat();
}

/** Returns the IDs of the objects that become the release's. One that its account may not read never does. */
export async function claimObjects(objects: Address[], { observer, ownership }: Context): Promise<string[]> {
  const claims = objects.map(async ({ id, apiVersion }) => {
    try {
      const live = await observer.read(id, apiVersion);
      return live === undefined || (ownership.takeOwnership && ownerOf(live.record) === undefined) ? id : [];
    } catch (error) {
      if (error instanceof MissingAccountError || asFailure(error).reason === 'AccessDenied') return [];
      throw error;
    }
  });
  return (await Promise.all(claims)).flat();
}
