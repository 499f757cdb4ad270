import { mask, UNKNOWN_MASK } from '../../arm/value.ts';
import { digObject, digString, type Json, type JsonObject } from '../../base/json/json.ts';
import type { RadiusApi } from '../../radius/api.ts';
import { foldedType, foldId, parseResourceId, shortId } from '../../radius/ids.ts';
import { Observer } from '../../radius/observer.ts';
import type { Failure } from '../../base/failure.ts';
import { blockedNodes } from '../apply/apply.ts';
import { assessByRecord } from '../plan/assess-by-record.ts';
import { type Assessment, knownBody } from '../plan/assess.ts';
import type { Change, Context, DeployContext } from '../plan/context.ts';
import { DEFAULT_PACK, usesDefaultPack } from '../../radius/default-pack.ts';
import { deployContext, planAll, type PlanRequest } from '../deploy.ts';
import { type FieldChange, fieldChanges } from '../plan/changes/field-changes.ts';
import { connectionSources, type Part } from '../plan/fingerprint.ts';
import { type Graph, type DelegationNode, isDelegationNode, type ResourceNode } from '../graph/graph.ts';
import { groupAddress } from '../plan/group.ts';
import type { DelegationAssessment } from '../plan/delegation.ts';
import { Inventory, UNCERTAIN } from '../inventory/inventory.ts';
import { ownerOf } from '../inventory/ownership.ts';
import type { Plan } from '../plan/plan.ts';
import { recordChanges, shownBody } from '../plan/changes/record-changes.ts';
import { type DueType, planTypes } from '../plan/resource-types.ts';

/** One thing that a reconcile would do. Nothing in it is secret. */
export interface PlannedChange {
  /** For a hand-off to Radius's engine, the path of the file. */
  id: string;
  /** A redeploy sends the same body, because something around the resource has changed. */
  action: 'create' | 'update' | 'redeploy' | 'hand off' | 'delete' | 'let go';
  /** It depends on what an earlier change turns out to give. */
  isUncertain?: boolean;
  causes: string[];
  fields: FieldChange[];
  /** For a create. */
  body?: Json;
}

export interface Forecast {
  changes: PlannedChange[];
  /** Of the prune. Those of the files are in the request's ledger. */
  failures: Failure[];
  drift: string[];
  /** The fields that could not be compared, in resources that otherwise look unchanged. */
  unseen: { id: string; paths: string[] }[];
}

export interface ForecastRequest extends Omit<PlanRequest, 'onDeclared'> {
  /** Compare with Radius's records, for want of the key or of a value that the fingerprints cover. */
  byRecord?: boolean;
  /** Prunes in the given context, where a delete is only pretended. */
  prune: (context: Context & { changes: Change[] }) => Promise<Failure[]>;
}

const CAUSES: Record<Exclude<Part, 'body'>, string> = {
  application: 'its application changed',
  environment: 'its environment changed',
  recipe: 'its recipe changed',
  connections: 'what it connects to changed',
};

/** What deploying and pruning would do, found by the code that does it. It changes nothing, not even the inventory. */
export async function forecast(original: ForecastRequest): Promise<Forecast> {
  const request: PlanRequest = {
    ...original,
    inventory: new Inventory(original.inventory.entries(), [...original.inventory.handOffs.values()]),
    onDeclared: () => undefined,
  };
  const context = deployContext(request);
  if (original.byRecord) context.assess = assessByRecord.bind(undefined, request.rendering.facts);
  const types = await planTypes(request);
  const plan = await planAll(request, context);
  const blocked = blockedNodes(plan, context, request.ledger);

  const changes: PlannedChange[] = [];
  const bodies = new Map<string, JsonObject>();
  for (const node of plan.graph.nodes.filter((each) => !blocked.has(each))) {
    if (node.step.kind === 'undecided') {
      const cause = `${node.deployment.locate(node.step.origin)}: "${node.step.origin.name}" depends on an earlier change`;
      changes.push({ id: UNKNOWN_MASK, action: 'create', isUncertain: true, causes: [cause], fields: [] });
    }
    if (isDelegationNode(node)) {
      const delegation = plan.handOffs.get(node);
      if (delegation === undefined) continue;
      // Only its fingerprint can tell that a handed-off file is unchanged.
      changes.push({
        ...describeDelegation(node, delegation),
        ...(original.byRecord && { isUncertain: true }),
      });
      for (const step of delegation.own)
        bodies.set(foldId(step.id), digObject(mask(delegation.values.get(step) ?? null)));
      expectDepartures(node, plan.graph, request.inventory);
    }
    const assessment = plan.assessments.get(node as ResourceNode);
    if (assessment === undefined || !(assessment.isDue || assessment.keepsRecipes)) continue;
    const change = describe(node as ResourceNode, assessment, context);
    changes.push(change);
    bodies.set(foldId(change.id), knownBody(assessment));
  }

  changes.unshift(...types.map(describeType), ...(await prerequisites(changes, bodies, context)));

  const known = {
    drift: context.findings.drift,
    unseen: original.byRecord ? unseenFields(plan, context) : [],
  };
  const isWhole =
    request.ledger.failures.size === 0 && request.rendering.files.every(({ failure }) => !failure);
  if (!isWhole || request.isRollback) return { ...known, changes, failures: [] };
  // What an undecided resource turns out not to be will be pruned in the same reconcile.
  for (const { id } of plan.isComplete ? [] : context.undeclared)
    request.inventory.update(id, { departing: true });
  const pruned: Change[] = [];
  const observer = new Observer(pretending(request.observer.radius, bodies), request.observer.signal);
  const failures = await original.prune({ ...request, observer, changes: pruned });
  for (const { id, action, cause } of pruned) {
    changes.push({
      id,
      action: action === 'deleted' ? 'delete' : 'let go',
      // The engine may yet report it.
      isUncertain: !plan.isComplete || plan.handOffs.size > 0 || undefined,
      causes: cause ? [cause] : [],
      fields: [],
    });
  }
  return { ...known, changes, failures };
}

/** What a deployment makes first if it is absent, though no file declares it. */
async function prerequisites(
  changes: PlannedChange[],
  bodies: Map<string, JsonObject>,
  { observer, group }: DeployContext,
): Promise<PlannedChange[]> {
  const needed = [
    ...(changes.some(({ action }) => action === 'create') ? [groupAddress(group)] : []),
    ...(bodies.values().some(usesDefaultPack) ? [groupAddress(DEFAULT_PACK.group), DEFAULT_PACK] : []),
  ];
  const absent = new Map<string, PlannedChange>();
  for (const { id, apiVersion } of needed) {
    if (!(await observer.read(id, apiVersion)))
      absent.set(foldId(id), { id, action: 'create', causes: [], fields: [] });
  }
  return [...absent.values()];
}

function unseenFields({ assessments }: Plan, { inventory }: DeployContext): Forecast['unseen'] {
  return [...assessments].flatMap(([node, { isDue, value, live }]) => {
    const { id } = node.step;
    const fields = isDue || !live ? [] : recordChanges(id, value, live.record, inventory.get(id));
    return fields.length > 0 ? [{ id, paths: fields.map(({ path }) => path) }] : [];
  });
}

function describeType({ id, definition, stored }: DueType): PlannedChange {
  if (stored === undefined) return { id, action: 'create', causes: [], fields: [], body: definition };
  const kept = { ...definition, apiVersions: { ...stored.apiVersions, ...definition.apiVersions } };
  const fields = fieldChanges(kept, stored, { secretFields: [], mayHaveBeenDeclared: () => true });
  return { id, action: 'update', causes: [], fields };
}

function describeDelegation(
  { deployment }: DelegationNode,
  { fingerprint, drift }: DelegationAssessment,
): PlannedChange {
  const { path, delegation } = deployment;
  return {
    id: path,
    action: 'hand off',
    isUncertain: fingerprint === undefined || undefined,
    causes: [delegation.reason, ...drift],
    fields: [],
  };
}

/** The Radius resources that the engine wrote last time, and that the file no longer seems to declare. */
function expectDepartures(
  { deployment }: DelegationNode,
  { declarations }: Graph,
  inventory: Inventory,
): void {
  for (const id of inventory.handOffs.get(deployment.path)?.resources ?? []) {
    if (parseResourceId(id) && !declarations.has(foldId(id))) inventory.update(id, { departing: true });
  }
}

function describe(
  { step: { id } }: ResourceNode,
  assessment: Assessment,
  { inventory, resolver, ownership }: DeployContext,
): PlannedChange {
  const { value, body, live, changed, drift, keepsRecipes } = assessment;
  if (live === undefined)
    return { id, action: 'create', causes: drift, fields: [], body: shownBody(id, value) };

  const entry = inventory.get(id);
  const fields = recordChanges(id, value, live.record, entry);
  const isUpdate =
    changed.includes('body') ||
    keepsRecipes ||
    (body === undefined && fields.some(({ isUncertain }) => !isUncertain));
  const waitsFor = connectionSources(knownBody(assessment)).filter((source) => resolver.isPending(source));
  const causes = [
    ...(ownerOf(live.record) === ownership.owner || entry?.fingerprint ? [] : ['this release takes it over']),
    ...(entry && (entry.fingerprint ?? UNCERTAIN) === UNCERTAIN
      ? ['its last deployment did not succeed']
      : []),
    ...changed.filter((part) => part !== 'body').map((part) => CAUSES[part]),
    ...waitsFor.map((source) => `it connects to ${shortId(source)}`),
    ...drift,
  ];
  const isUncertain = !isUpdate && changed.length === 0 && drift.length === 0;
  const showsFields = isUpdate || body === undefined || drift.length > 0;
  return {
    id,
    action: isUpdate || body === undefined ? 'update' : 'redeploy',
    isUncertain: isUncertain || undefined,
    causes,
    fields: showsFields ? fields : [],
  };
}

/** A Radius that deletes nothing, and lists its resources as they will be once the changes are written. */
function pretending(radius: RadiusApi, bodies: Map<string, JsonObject>): RadiusApi {
  const refuse = (): Promise<never> => Promise.reject(new Error('a forecast writes nothing'));
  return {
    get: (...args) => radius.get(...args),
    types: (...args) => radius.types(...args),
    items: (...args) => radius.items(...args),
    listUpTo: () => Promise.resolve(undefined),
    put: refuse,
    submit: refuse,
    invoke: refuse,
    delete: () => Promise.resolve(),
    async list(type, group, signal) {
      const stored = new Map(
        (await radius.list(type, group, signal)).map((record) => [
          foldId(digString(record, 'id') ?? ''),
          record,
        ]),
      );
      for (const [id, body] of [...bodies].filter(([each]) => foldedType(each) === type.type.toLowerCase())) {
        const status = digObject(stored.get(id), 'properties', 'status');
        stored.set(id, { id, ...stored.get(id), properties: { ...digObject(body, 'properties'), status } });
      }
      return [...stored.values()];
    },
  };
}
