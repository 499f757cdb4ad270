import { hash } from 'node:crypto';
import { APPROVED_PLAN } from '../../../api/names.ts';
import type { ReleaseStatus } from '../../../api/release-status.ts';
import { type Failure, waiting } from '../../../pkg/base/failure.ts';
import type { Permit } from '../../../pkg/deploy/access/permit.ts';
import { keyedDigest } from '../../../pkg/deploy/inventory/digest.ts';
import type { PlannedChange } from '../../../pkg/deploy/preview/describe.ts';
import type { Preview } from '../../../pkg/deploy/preview/preview.ts';
import { foldId, shortId } from '../../../pkg/radius/ids.ts';
import type { Run } from '../run.ts';
import { listing } from '../status/listing.ts';

type PendingPlan = ReleaseStatus['pendingPlan'];

export interface Approval extends Pick<Permit, 'allows'> {
  /** The plan that waits, or that is approved and not yet complete. */
  pendingPlan: PendingPlan;
  /** Present while the plan waits. */
  failure?: Failure;
}

/** The files and values that a plan was made from. */
export interface ApprovedInputs {
  digest: string;
  secrets: string[];
}

/** An approval covers certain files and values, and the changes that were listed for them. */
export function seekApproval(
  run: Run,
  preview: Pick<Preview, 'changes' | 'fileFailures' | 'pruneFailures'>,
  version: ApprovedInputs,
  doubts: string[],
): Approval {
  const { release, outcome } = run;
  const earlier = outcome.pendingPlan;
  // Orphaning changes nothing in Radius.
  const changes = preview.changes.filter(({ action }) => action !== 'let go');
  const inputs = digestOf(run, version);
  const covers = changes
    .map(({ id, action }) => changeKey(action === 'delete' ? action : 'write', id))
    .sort();
  const listed = new Set(earlier?.covers);
  const isCovered = earlier?.inputs === inputs && covers.every((key) => listed.has(key));

  // An approved plan stays until it is complete, so that a retry needs no new approval.
  const approved = [release.spec.approvePlan, release.metadata.annotations?.[APPROVED_PLAN]];
  if (isCovered && approved.includes(earlier.id))
    return { pendingPlan: earlier, allows: (kind, id) => listed.has(changeKey(kind, id)) };

  // A plan that has only lost a part to a failed read keeps its ID, since someone may be about to approve it.
  const isPartial = [...preview.fileFailures, ...preview.pruneFailures].some(({ kind }) => kind === 'failed');
  const isSame = isCovered && (covers.length === earlier.covers.length || isPartial);
  const allows = (): boolean => false;
  if (changes.length === 0) return { pendingPlan: isSame ? earlier : undefined, allows };

  // It is salted, so that the same plan on another day does not find its approval waiting.
  const id = `plan-${hash('sha256', JSON.stringify([inputs, covers, release.metadata.resourceVersion])).slice(0, 12)}`;
  const pendingPlan = isSame ? earlier : { id, inputs, covers, summary: summarise(changes) };
  const command = `flux radius approve ${release.metadata.name} -n ${release.metadata.namespace}`;
  const message = [
    `${pendingPlan.id} waits for approval: run ${command}`,
    ...(doubts.length > 0 ? [listing(doubts)] : []),
    pendingPlan.summary,
  ].join('\n');
  return { pendingPlan, allows, failure: waiting('ApprovalRequired', message) };
}

/** Whether the pending plan was made from these inputs. */
export function isPlanFor(run: Run, version: ApprovedInputs): boolean {
  return run.outcome.pendingPlan?.inputs === digestOf(run, version);
}

function digestOf({ services }: Run, { digest, secrets }: ApprovedInputs): string {
  return keyedDigest(services.identity.key, [digest, secrets]);
}

/** A create that failed is an update at its retry, so all writes count as one kind. */
function changeKey(kind: 'write' | 'delete', id: string): string {
  return hash('sha256', `${kind} ${foldId(id)}`, 'base64url').slice(0, 8);
}

function summarise(changes: PlannedChange[]): string {
  // Deletes go first, so that they are never among the lines that do not fit.
  const lines = changes
    .toSorted((a, b) => Number(b.action === 'delete') - Number(a.action === 'delete'))
    .map(({ id, action, isUncertain }) => `${isUncertain ? 'may ' : ''}${action} ${shortId(id)}`);
  return listing(lines);
}
