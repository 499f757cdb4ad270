// Whether a file that Radius's engine deploys has to be submitted. All of this only reads.
import { hash } from 'node:crypto';
import { foreseeable, type ResourceStep, type Step } from '../../arm/expand.ts';
import { hasUnknown, revealKnown, Secret, type Value } from '../../arm/value.ts';
import { editRadiusResources } from './engine-request/edit-template.ts';
import {
  type CloudScopes,
  cloudScopes,
  deploymentRequest,
  withoutGenerators,
} from './engine-request/request.ts';
import { withTag } from './engine-request/tags.ts';
import { digObject, digString, type Json, type JsonObject } from '../../base/json/json.ts';
import { foldId } from '../../radius/ids.ts';
import { Failure, stalled } from '../../base/failure.ts';
import { authorizeReferences, authorizeResource } from '../access/access.ts';
import { admit } from './admit.ts';
import type { Round } from './context.ts';
import { withDefaultPackInTemplate } from '../../radius/default-pack.ts';
import { keyedDigest } from '../inventory/digest.ts';
import { type Drift, findDrift, joinDrift, NO_DRIFT } from './compare/drift.ts';
import { fingerprint, formatFingerprint, withoutSupplements } from './compare/fingerprint.ts';
import type { DelegationNode, Graph } from '../graph/graph.ts';
import { checkOwnership } from '../inventory/ownership.ts';
import { withPackIds } from '../../radius/recipes/packs.ts';
import { OWNER_TAG } from '../../radius/tags.ts';
import { secretTexts } from '../../secrets/redact.ts';
import { replacementNeed, replacementRequired } from './compare/replacement.ts';
import { checkRecipeIsKept, checkTagIsKept } from './compare/retention.ts';
import { missingDependency, type Resolver } from '../graph/resolver.ts';

/** How a delegated file compares with its last submission. */
export interface DelegationAssessment {
  request: JsonObject;
  needsDefaultPack: boolean;
  /** The account and region that its AWS resources go to. */
  awsScope: string | undefined;
  /** What each step comes to, with whatever it reads from outside the file. */
  values: Map<Step, Value>;
  /** The Radius resources whose IDs are known, unless another file writes them first. */
  own: ResourceStep[];
  /** Undefined while something that the file reads has yet to be written. */
  fingerprint: string | undefined;
  drift: Drift;
  isDue: boolean;
}

type IsPending = (id: string) => boolean;

/** Throws if one of the known resources may not be written. `isPending` says whose records cannot be trusted yet. */
export async function assessDelegation(
  node: DelegationNode,
  graph: Graph,
  isPending: IsPending,
  context: Round,
): Promise<DelegationAssessment> {
  const { inventory, ownership, group } = context;
  const { deployment } = node;
  const { path, delegation } = deployment;
  await context.authority?.demandOnGroup(
    'administer',
    group,
    `Radius's engine, which runs it because ${delegation.reason},`,
  );
  const values = await evaluate(node, context);
  for (const secret of secretTexts([...delegation.values(), ...values.values()])) context.secrets.add(secret);
  await authorizeSteps(node, values, context);
  const resources = [...values.keys()].filter((step) => step.kind === 'resource');
  await Promise.all(resources.map((step) => checkWritable(node, step, values.get(step) ?? null, context)));

  const own = resources.filter(
    ({ id }) => (graph.declarations.get(foldId(id))?.[0].deployment ?? deployment) === deployment,
  );
  const bodies = new Map(
    own.map((step) => [foldId(step.id), digObject(revealKnown(values.get(step) ?? null))]),
  );
  const scopes = await scopesOf(delegation.environment, bodies, isPending, context);
  let needsDefaultPack = false;
  const template = editRadiusResources(
    withTag(delegation.template, OWNER_TAG, ownership.owner),
    (body, type) => {
      const edited = withDefaultPackInTemplate(type, body);
      needsDefaultPack ||= edited !== body;
      return edited;
    },
  );
  const request = deploymentRequest({
    group,
    template,
    parameters: delegation.parameters(),
    scopes: scopes ?? {},
  });

  const reads = await sumUpReads(values, bodies, isPending, context);
  const digestOf = (each: Json, read = reads): string | undefined =>
    read && scopes && keyedDigest(context.fingerprintKey, [each, read], 22);
  const [wanted, stored] = [
    digestOf(withoutGenerators(request)),
    inventory.delegations.get(path)?.fingerprint,
  ];
  // An older inventory has a digest without supplements, and one of the first release has that of the whole request.
  const isAsSubmitted =
    stored !== undefined &&
    (stored === wanted ||
      [withoutGenerators(request), request].some(
        (each) => stored === digestOf(each, reads?.map(withoutSupplements)),
      ));
  const drift = isAsSubmitted ? await driftOf(own, context) : NO_DRIFT;
  const isDue = !isAsSubmitted || (drift.found.length > 0 && context.drift.mode === 'enabled');
  for (const [step, value] of values) await admit({ deployment, step }, { value, isDue }, context);
  for (const { id, apiVersion, origin } of isDue ? own : []) {
    const record = (await context.observer.read(id, apiVersion))?.record;
    const update = {
      locate: () => deployment.locate(origin),
      id,
      body: bodies.get(foldId(id)) ?? {},
      record,
    };
    checkRecipeIsKept(update, context);
    checkTagIsKept(update, context);
  }
  return { request, needsDefaultPack, awsScope: scopes?.aws, values, own, fingerprint: wanted, drift, isDue };
}

/** Stands for a delegated file among the IDs that a round has settled. It is a hash since those ignore letter case, and paths do not. */
export function delegationKey({ deployment }: DelegationNode): string {
  return hash('sha256', deployment.path);
}

export function settleDelegation(
  node: DelegationNode,
  { own }: DelegationAssessment,
  resolver: Resolver,
): void {
  resolver.settle(delegationKey(node));
  for (const { id } of own) resolver.settle(id);
}

/** The file's own resources stay unknown, so the result is the same before and after a submission. */
async function evaluate({ deployment }: DelegationNode, { resolver }: Round): Promise<Map<Step, Value>> {
  for (;;) {
    const steps = deployment.expand();
    for (const step of steps) if (step.kind === 'resource') resolver.declare(step.id);
    const before = resolver.answered;
    const values = await resolver.resolve(() => steps.map(foreseeable));
    // What has been read may decide more steps.
    if (resolver.answered === before)
      return new Map(steps.map((step, index) => [step, values[index] ?? null]));
  }
}

/** The engine could do anything, so this only stops mistakes. */
async function authorizeSteps(
  { deployment }: DelegationNode,
  values: Map<Step, Value>,
  context: Round,
): Promise<void> {
  const { authority, observer } = context;
  for (const [step, value] of authority ? values : []) {
    try {
      const scope = step.kind === 'order' ? step.foreign?.group?.() : undefined;
      if (typeof scope === 'string' || scope instanceof Secret)
        await authority?.demandOnGroup('deploy', scope, "this module's scope");
      if (step.kind !== 'resource') await authorizeReferences(value, context);
      else
        await authorizeResource(step, value, Boolean(await observer.read(step.id, step.apiVersion)), context);
    } catch (error) {
      if (!(error instanceof Failure) || error.reason !== 'AccessDenied') throw error;
      throw stalled(error.reason, `${deployment.locate(step.origin)}: ${error.message}`);
    }
  }
}

async function checkWritable(
  { deployment }: DelegationNode,
  { id, apiVersion, origin }: ResourceStep,
  value: Value,
  context: Round,
): Promise<void> {
  const live = await context.observer.read(id, apiVersion);
  if (live) await checkOwnership(id, live.record, context.inventory.get(id), context.ownership);
  if (hasUnknown(value)) return;
  const body = digObject(revealKnown(value));
  context.predicted.set(foldId(id), withPackIds(id, digObject(body, 'properties')));
  const need = await replacementNeed({ id, apiVersion }, body, live?.record, context);
  if (need !== undefined) throw replacementRequired(deployment.locate(origin), id, need);
}

async function scopesOf(
  environment: string | undefined,
  bodies: Map<string, JsonObject>,
  isPending: IsPending,
  { observer, predicted }: Round,
): Promise<CloudScopes | undefined> {
  if (environment === undefined) return {};
  const declared = bodies.get(foldId(environment));
  if (declared) return cloudScopes(declared);
  if (isPending(environment)) {
    const properties = predicted.get(foldId(environment));
    return properties && cloudScopes({ properties });
  }
  const live = await observer.read(environment);
  if (live === undefined) throw missingDependency(environment);
  return cloudScopes(live.record);
}

/** Of the file's own resources only the declarations count, since a change to their records is drift. */
async function sumUpReads(
  values: Map<Step, Value>,
  bodies: Map<string, JsonObject>,
  isPending: IsPending,
  { observer, predicted, fingerprintKey }: Round,
): Promise<string[] | undefined> {
  const declared = [...bodies].map(([id, body]) => [id, digObject(body, 'properties')] as const);
  const surroundings = {
    observer,
    isPending: (id: string) => bodies.has(foldId(id)) || isPending(id),
    predicted: new Map([...predicted, ...declared]),
  };
  const parts = await Promise.all(
    [...values].map(async ([step, value]) => {
      const known = revealKnown(value);
      if (step.kind !== 'resource') return keyedDigest(fingerprintKey, known);
      const properties = digObject(known, 'properties');
      const outward = Object.entries(digObject(properties, 'connections')).filter(
        ([, connection]) => !bodies.has(foldId(digString(connection, 'source') ?? '')),
      );
      const body = { known, properties: { ...properties, connections: Object.fromEntries(outward) } };
      return formatFingerprint(await fingerprint(fingerprintKey, step, body, surroundings));
    }),
  );
  return parts.every((part) => part !== undefined) ? parts : undefined;
}

async function driftOf(own: ResourceStep[], context: Round): Promise<Drift> {
  const found = own.map(async ({ id, apiVersion }) => {
    const live = await context.observer.read(id, apiVersion);
    return findDrift(context.inventory.get(id) ?? { id, apiVersion }, live?.record, context);
  });
  return joinDrift(await Promise.all(found));
}
