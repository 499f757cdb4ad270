import { hasUnknown, mask, reveal, type ValueObject } from '../../../arm/value.ts';
import { digObject, type JsonObject } from '../../../base/json/json.ts';
import { expires } from '../../../objects/job.ts';
import type { LiveResource } from '../../../radius/api.ts';
import { foldId } from '../../../radius/ids.ts';
import { withPackIds } from '../../../radius/recipes/packs.ts';
import { authorizeResource } from '../../access/access.ts';
import type { Round } from '../context.ts';
import { withDefaultPack } from '../../../radius/default-pack.ts';
import { withCommonMetadata } from './common-metadata.ts';
import { keepDepartingRecipes } from './departing-recipes.ts';
import { type Drift, findDrift, NO_DRIFT } from './drift.ts';
import {
  changedParts,
  connectsToUnfinished,
  fingerprint,
  formatFingerprint,
  type Part,
} from './fingerprint.ts';
import type { ResourceNode } from '../../graph/graph.ts';
import { concealSensitive } from './sensitive.ts';
import type { TypeSchema } from '../../../radius/resource-types/schema.ts';
import { withOwnerTag } from '../../../radius/tags.ts';
import { secretTexts } from '../../../secrets/redact.ts';

/** How a declared resource compares with Radius. */
export interface Assessment {
  /** As evaluated, with its secrets marked and perhaps with unknown parts. */
  value: ValueObject;
  /** Of a dynamic type, if the resource is due. `value` then has its sensitive fields marked too. */
  schema?: TypeSchema;
  /** What would be sent. Undefined while part of it is unknown. */
  body: JsonObject | undefined;
  live: LiveResource | undefined;
  /** Undefined while it waits for another resource's deployment. */
  fingerprint: string | undefined;
  /** The fingerprint that the inventory had. */
  stored: string | undefined;
  changed: Part[];
  drift: Drift;
  /** It keeps recipes for the prune, and loses them in a later write. */
  keepsRecipes: boolean;
  /** It has to be written or, where `fingerprint` is unknown and nothing has `changed`, may have to be. */
  isDue: boolean;
}

/** `stored` is the fingerprint of its last deployment. `isPending` says whose records cannot be trusted yet. */
export async function assess(
  node: ResourceNode,
  stored: string | undefined,
  isPending: (id: string) => boolean,
  context: Round,
): Promise<Assessment> {
  const assessment = await compare(node, stored, isPending, context);
  const schema = assessment.isDue ? await context.observer.schemas.of(node.step) : undefined;
  return schema ? { ...assessment, schema, value: concealSensitive(assessment.value, schema) } : assessment;
}

async function compare(
  { step }: ResourceNode,
  stored: string | undefined,
  isPending: (id: string) => boolean,
  context: Round,
): Promise<Assessment> {
  const { observer, resolver, inventory, predicted } = context;
  const live = await observer.read(step.id, step.apiVersion);
  const value = withCommonMetadata(
    step.id,
    await resolver.resolve(() => step.body()),
    context.commonMetadata,
  );
  for (const secret of secretTexts(value)) context.secrets.add(secret);
  await authorizeResource(step, value, live !== undefined, context);
  if (hasUnknown(value))
    return {
      value,
      body: undefined,
      live,
      fingerprint: undefined,
      stored,
      changed: [],
      drift: NO_DRIFT,
      keepsRecipes: false,
      isDue: true,
    };

  const declared = declaredBody(step.id, value, context.ownership.owner);
  const keeping = live && (await keepDepartingRecipes(step.id, declared, live.record, context));
  const body = keeping ?? declared;
  predicted.set(foldId(step.id), withPackIds(step.id, digObject(body, 'properties')));

  const parts = await fingerprint(context.fingerprintKey, step, body, { observer, isPending, predicted });
  const [wanted, entry, changed] = [
    formatFingerprint(parts),
    inventory.get(step.id),
    changedParts(parts, stored),
  ];
  // A source that is being deployed, or has failed, has no outputs for now. A write would take them from this resource too.
  const awaitsSource =
    wanted !== undefined && changed.join() === 'connections' && (await connectsToUnfinished(body, observer));
  const isAsDeployed = wanted !== undefined && (changed.length === 0 || awaitsSource);
  // A Job counts as deployed only once it has completed, so its absence is what its time to live asks for.
  const hasExpired = live === undefined && expires(step.id, body);
  let drift = isAsDeployed && entry && !hasExpired ? await findDrift(entry, live?.record, context) : NO_DRIFT;
  if (isAsDeployed && !awaitsSource && wanted !== stored)
    drift = { ...drift, baselines: [...drift.baselines, [step.id, { fingerprint: wanted }]] };
  const isDue = !isAsDeployed || (drift.found.length > 0 && context.drift.mode === 'enabled');
  return {
    value,
    body,
    live,
    fingerprint: wanted,
    stored,
    changed: awaitsSource ? [] : changed,
    drift,
    keepsRecipes: keeping !== undefined,
    isDue,
  };
}

/** What is sent for a value that is known in full. */
export function declaredBody(id: string, value: ValueObject, owner: string): JsonObject {
  return withOwnerTag(withDefaultPack(id, reveal(value) as JsonObject), owner);
}

/** The body as far as it is known, for checks that look at a few plain fields. */
export function knownBody({ body, value }: Assessment): JsonObject {
  return body ?? (mask(value) as JsonObject);
}
