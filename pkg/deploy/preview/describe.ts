// Puts one action of a plan into words, with every secret masked.
import type { Json } from '../../base/json/json.ts';
import { shortId } from '../../radius/ids.ts';
import { ownerOf } from '../../radius/tags.ts';
import { UNCERTAIN } from '../inventory/inventory.ts';
import { knownBody } from '../plan/compare/assess.ts';
import { type FieldChange, fieldChanges } from '../plan/compare/field-changes.ts';
import { connectionSources, type Part } from '../plan/compare/fingerprint.ts';
import { recordChanges, shownBody } from '../plan/compare/record-changes.ts';
import type { Round } from '../plan/context.ts';
import type { Action, Delegate, Register, Write } from '../plan/plan.ts';

/** One thing that a reconcile would do. Nothing in it is secret. */
export interface PlannedChange {
  /** For a file that Radius's engine deploys, its path. */
  id: string;
  /**
   * A redeploy sends the same body, because something around the resource has changed.
   * Users read "hand off" for delegating a file, and "let go" for orphaning a resource.
   */
  action: 'create' | 'update' | 'redeploy' | 'hand off' | 'delete' | 'let go';
  /** It depends on what an earlier change turns out to give. */
  isUncertain?: boolean;
  causes: string[];
  fields: FieldChange[];
  /** For a create. */
  body?: Json;
}

const CAUSES: Record<Exclude<Part, 'body'>, string> = {
  application: 'its application changed',
  environment: 'its environment changed',
  recipe: 'its recipe changed',
  connections: 'what it connects to changed',
};

export function describeAction(action: Action, round: Round, byRecord: boolean): PlannedChange {
  switch (action.kind) {
    case 'register':
      return describeType(action);
    case 'prepare':
      return { id: action.id, action: 'create', causes: [], fields: [] };
    case 'delegate':
      return describeDelegation(action, byRecord);
    default:
      return describeWrite(action, round);
  }
}

function describeType({ id, type: { definition, stored } }: Register): PlannedChange {
  if (stored === undefined) return { id, action: 'create', causes: [], fields: [], body: definition };
  const kept = { ...definition, apiVersions: { ...stored.apiVersions, ...definition.apiVersions } };
  const fields = fieldChanges(kept, stored, { secretFields: [], mayHaveBeenDeclared: () => true });
  return { id, action: 'update', causes: [], fields };
}

function describeDelegation({ id, node, assessment }: Delegate, byRecord: boolean): PlannedChange {
  return {
    id,
    action: 'hand off',
    // Only its fingerprint can tell that a delegated file is unchanged.
    isUncertain: byRecord || assessment.fingerprint === undefined || undefined,
    causes: [node.deployment.delegation.reason, ...assessment.drift.found],
    fields: [],
  };
}

function describeWrite({ id, assessment }: Write, { inventory, resolver, ownership }: Round): PlannedChange {
  const { value, body, live, changed, keepsRecipes } = assessment;
  const drift = assessment.drift.found;
  if (live === undefined)
    return { id, action: 'create', causes: drift, fields: [], body: shownBody(id, value) };

  const entry = inventory.get(id);
  const fields = recordChanges(id, assessment, live.record, entry);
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
