// An AWS resource has no owner tag, so it is a release's only if it was absent before the release first wrote it.
import { revealKnown, UNKNOWN_MASK } from '../../arm/value.ts';
import { waiting } from '../../base/failure.ts';
import { digObject } from '../../base/json/json.ts';
import { findAwsResource } from '../../radius/aws.ts';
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
