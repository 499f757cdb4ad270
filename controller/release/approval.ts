import { hash } from 'node:crypto';
import { forecastRelease, type Rendered } from '../../release/plan.ts';
import type { ReleaseStatus } from '../../api/release-status.ts';
import type { Ledger } from '../../pkg/deploy/apply/apply.ts';
import { keyedDigest } from '../../pkg/deploy/inventory/digest.ts';
import type { PlannedChange } from '../../pkg/deploy/preview/preview.ts';
import { foldId, shortId } from '../../pkg/radius/ids.ts';
import { waiting } from '../../pkg/base/failure.ts';
import { listing } from './status/listing.ts';
import type { Run } from './run.ts';

/** Either the ledger of a plan that has to wait, or which deletes may follow the writes. */
export type Approval = { held: Ledger } | { mayDelete: (id: string) => boolean };

/** `digest` sums up the files and values. An approval covers those, and the changes that were listed for them. */
export async function seekApproval(
  { release, services, outcome }: Run,
  rendered: Rendered,
  digest: string,
): Promise<Approval> {
  const { approvePlan = 'auto' } = release.spec;
  const earlier = outcome.pendingPlan;
  if (approvePlan === 'auto') {
    outcome.pendingPlan = undefined;
    return { mayDelete: () => true };
  }

  const { ledger, ...planned } = await forecastRelease(rendered, services);
  // Letting go changes nothing in Radius.
  const changes = planned.changes.filter(({ action }) => action !== 'let go');
  const inputs = keyedDigest(services.identity.key, [digest, rendered.inputs.secrets]);
  const covers = changes.map(({ id, action }) => changeKey(id, action)).sort();
  const isCovered = earlier?.inputs === inputs && covers.every((key) => earlier.covers.includes(key));

  // An approved plan stays until it is complete, so that a retry needs no new approval.
  outcome.pendingPlan = isCovered && approvePlan === earlier.id ? earlier : undefined;
  if (outcome.pendingPlan !== undefined || changes.length === 0) {
    const approved = new Set(outcome.pendingPlan?.covers);
    return { mayDelete: (id) => approved.has(changeKey(id, 'delete')) };
  }

  // Salted, so that the same plan on another day does not find its approval waiting.
  const id = `plan-${hash('sha256', JSON.stringify([inputs, covers, release.metadata.resourceVersion])).slice(0, 12)}`;
  const isSame = isCovered && covers.length === earlier.covers.length;
  const plan: ReleaseStatus['pendingPlan'] = isSame
    ? earlier
    : { id, inputs, covers, summary: summarise(changes) };
  outcome.pendingPlan = plan;
  const command = `flux radius approve ${release.metadata.name} -n ${release.metadata.namespace}`;
  outcome.failures.push(
    waiting('ApprovalRequired', `${plan.id} waits for approval: run ${command}\n${plan.summary}`),
  );
  return { held: ledger };
}

/** A create that failed is an update at its retry, so all writes count as one kind. */
function changeKey(id: string, action: PlannedChange['action']): string {
  return hash('sha256', `${action === 'delete' ? action : 'write'} ${foldId(id)}`, 'base64url').slice(0, 8);
}

function summarise(changes: PlannedChange[]): string {
  // Deletes first, so that they are never among those that do not fit.
  const lines = changes
    .toSorted((a, b) => Number(b.action === 'delete') - Number(a.action === 'delete'))
    .map(({ id, action, isUncertain }) => `${isUncertain ? 'may ' : ''}${action} ${shortId(id)}`);
  return listing(lines);
}
