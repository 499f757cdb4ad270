// Which changes a policy wants approved.
import { subjectOf } from '../../pkg/deploy/plan/admit.ts';
import type { Action, Plan } from '../../pkg/deploy/plan/plan.ts';
import type { Policies } from './policies.ts';

/** The policy that asks, by the ID of each action that needs an approval. */
export function writeApprovers({ actions }: Pick<Plan, 'actions'>, policies: Policies): Map<string, string> {
  return new Map(
    actions.flatMap((action) => {
      const approver = approverOf(action, policies);
      return approver === undefined ? [] : [[action.id, approver]];
    }),
  );
}

function approverOf(action: Action, policies: Policies): string | undefined {
  const { id } = action;
  if (action.kind === 'prepare') return policies.approverOf('Create', { id });
  if (action.kind === 'register')
    return policies.approverOf(action.type.stored ? 'Update' : 'Create', { id });
  if (action.kind !== 'delegate')
    return policies.approverOf(action.assessment.live ? 'Update' : 'Create', { id });
  // Radius's engine writes every resource of the file, and does not tell beforehand which of them exist.
  return action.assessment.values
    .entries()
    .flatMap(([step, value]) => [subjectOf(step, value)].filter((subject) => subject !== undefined))
    .map((subject) => policies.approverOf('Create', subject) ?? policies.approverOf('Update', subject))
    .find((name) => name !== undefined);
}

export function approvalReasons(approvers: Iterable<string>): string[] {
  return [...new Set(approvers)].map((name) => `the policy ${name} asks for it`);
}
