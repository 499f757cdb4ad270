import { timestamp } from '../../pkg/base/time.ts';
import type { Plan } from '../../pkg/deploy/plan/plan.ts';
import type { PlannedChange } from '../../pkg/deploy/preview/describe.ts';
import { shortId } from '../../pkg/radius/ids.ts';
import { writeApprovers } from '../../release/policy/approvals.ts';
import type { Policies } from '../../release/policy/policies.ts';

/** Why the policies would make these changes wait, if they were due now. */
export function policyHolds(
  plan: Pick<Plan, 'actions'>,
  changes: Pick<PlannedChange, 'id' | 'action'>[],
  policies: Policies,
  now: number,
): string[] {
  const writers = writeApprovers(plan, policies);
  const approvals = changes.flatMap(({ id, action }) => {
    const approver = action === 'delete' ? policies.approverOf('Delete', { id }) : writers.get(id);
    return approver === undefined
      ? []
      : `the policy ${approver} asks for an approval to ${action} ${shortId(id)}`;
  });
  const freeze = changes.some(({ action }) => action !== 'let go') ? policies.freezeAt(now) : undefined;
  if (freeze === undefined) return approvals;
  const { policies: names, thaw } = freeze;
  let end = 'until its freeze is mended, which does not compile';
  if (thaw) end = thaw.isEnd ? `until ${timestamp(new Date(thaw.time))}` : 'with no end in sight';
  return [`new changes are frozen by the policy ${names.join(' and ')} ${end}`, ...approvals];
}
