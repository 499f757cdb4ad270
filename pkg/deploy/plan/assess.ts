import { hasUnknown, mask, reveal, type ValueObject } from '../../arm/value.ts';
import { digObject, type JsonObject } from '../../base/json/json.ts';
import type { LiveResource } from '../../radius/api.ts';
import { foldedType, foldId } from '../../radius/ids.ts';
import { authorizeResource } from '../access/access.ts';
import type { DeployContext } from './context.ts';
import { withDefaultPack } from '../../radius/default-pack.ts';
import { keepDepartingRecipes } from './departing-recipes.ts';
import { findDrift } from './drift.ts';
import { changedParts, fingerprint, formatFingerprint, type Part } from './fingerprint.ts';
import type { ResourceNode } from '../graph/graph.ts';
import { withOwnerTag } from '../inventory/ownership.ts';
import { secretTexts } from '../../secrets/redact.ts';

/** How a declared resource compares with Radius. */
export interface Assessment {
  /** As evaluated, with its secrets marked and perhaps with unknown parts. */
  value: ValueObject;
  /** What would be sent. Undefined while part of it is unknown. */
  body: JsonObject | undefined;
  live: LiveResource | undefined;
  /** Undefined while it waits for another resource's deployment. */
  fingerprint: string | undefined;
  changed: Part[];
  drift: string[];
  /** It keeps recipes for the prune, and loses them in a later write. */
  keepsRecipes: boolean;
  /** It has to be written or, where `fingerprint` is unknown and nothing has `changed`, may have to be. */
  isDue: boolean;
}

/** `stored` is the fingerprint of its last deployment. `isPending` says whose records cannot be trusted yet. */
export async function assess(
  { step }: ResourceNode,
  stored: string | undefined,
  isPending: (id: string) => boolean,
  context: DeployContext,
): Promise<Assessment> {
  const { observer, resolver, inventory, predicted } = context;
  const live = await observer.read(step.id, step.apiVersion);
  const value = await resolver.resolve(() => step.body());
  for (const secret of secretTexts(value)) context.secrets.add(secret);
  await authorizeResource(step, value, live !== undefined, context);
  if (hasUnknown(value))
    return {
      value,
      body: undefined,
      live,
      fingerprint: undefined,
      changed: [],
      drift: [],
      keepsRecipes: false,
      isDue: true,
    };

  const declared = withOwnerTag(
    withDefaultPack(step.id, reveal(value) as JsonObject),
    context.ownership.owner,
  );
  const departingTypes = new Set(context.undeclared.map(({ id }) => foldedType(id)));
  const keeping = live && keepDepartingRecipes(step.id, declared, live.record, departingTypes);
  const body = keeping ?? declared;
  predicted.set(foldId(step.id), digObject(body, 'properties'));

  const parts = await fingerprint(context.fingerprintKey, step, body, { observer, isPending, predicted });
  const [wanted, entry] = [formatFingerprint(parts), inventory.get(step.id)];
  const isAsDeployed = wanted !== undefined && wanted === stored;
  const drift = isAsDeployed && entry ? await findDrift(entry, live?.record, context) : [];
  const isDue = !isAsDeployed || (drift.length > 0 && context.drift.mode === 'enabled');
  return {
    value,
    body,
    live,
    fingerprint: wanted,
    changed: changedParts(parts, stored),
    drift,
    keepsRecipes: keeping !== undefined,
    isDue,
  };
}

/** The body as far as it is known, for checks that look at a few plain fields. */
export function knownBody({ body, value }: Assessment): JsonObject {
  return body ?? (mask(value) as JsonObject);
}
