import type { Permit } from '../../../pkg/deploy/access/permit.ts';
import type { PrunePlan } from '../../../pkg/deploy/prune/plan-prune.ts';
import type { Policies } from '../../../release/policy/policies.ts';
import type { Run } from '../run.ts';
import { type ApprovedInputs, seekApproval } from './approval.ts';
import type { Freeze } from './freeze.ts';
import { approvalReasons } from '../../../release/policy/approvals.ts';

export interface DeleteGates {
  policies: Policies;
  freeze: Freeze | undefined;
  inputs: ApprovedInputs;
}

/** Which deletes of a prune the policies let happen now. */
export function permitDeletes(run: Run, plan: PrunePlan, { policies, freeze, inputs }: DeleteGates): Permit {
  const { inputWatch, outcome } = run;
  const ids = plan.waves.flat().map(({ id }) => id);
  const frozen = ids.length > 0 ? freeze?.check() : undefined;
  if (frozen) return { allows: () => false, refusal: freeze?.refuse(frozen), inputWatch };

  const approverOf = (id: string): string | undefined => policies.approverOf('Delete', { id });
  const gated = ids.filter((id) => approverOf(id) !== undefined);
  const changes = gated.map((id) => ({ id, action: 'delete' as const, causes: [], fields: [] }));
  const reasons = approvalReasons(gated.flatMap((id) => approverOf(id) ?? []));
  const approval = seekApproval(
    run,
    { changes, fileFailures: [], pruneFailures: plan.failures },
    inputs,
    reasons,
  );
  outcome.pendingPlan = approval.pendingPlan;
  return {
    allows: (kind, id) => kind === 'delete' && (approverOf(id) === undefined || approval.allows(kind, id)),
    refusal: approval.failure,
    inputWatch,
  };
}
