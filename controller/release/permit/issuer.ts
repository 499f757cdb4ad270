// The permit stage: it says which actions of a plan may happen now.
import type { Failure } from '../../../pkg/base/failure.ts';
import type { Permit } from '../../../pkg/deploy/access/permit.ts';
import type { Round } from '../../../pkg/deploy/plan/context.ts';
import type { Plan } from '../../../pkg/deploy/plan/plan.ts';
import { preview } from '../../../pkg/deploy/preview/preview.ts';
import type { PrunePlan, PrunePolicy } from '../../../pkg/deploy/prune/plan-prune.ts';
import type { Policies } from '../../../release/policy/policies.ts';
import type { GeneratedValues } from '../generated-values.ts';
import { possibleRenames, rendererOf } from '../renderer.ts';
import type { Run } from '../run.ts';
import type { Purpose, Version } from '../version.ts';
import { type Approval, type ApprovedInputs, isPlanFor, seekApproval } from './approval.ts';
import { permitDeletes } from './deletes.ts';
import type { Freeze } from './freeze.ts';
import { approvalReasons, writeApprovers } from '../../../release/policy/approvals.ts';
import { repairsIn } from './repairs.ts';

export interface IssuerOptions {
  round: Round;
  policy: PrunePolicy;
  generated: GeneratedValues;
  policies: Policies;
  /** Absent for a rollback, which no freeze holds. */
  freeze: Freeze | undefined;
  purpose: Purpose;
  /** Present if a repair of the running version waits for an approval. */
  repairWait: Failure | undefined;
}

export class PermitIssuer {
  /** Why writes of the latest plan wait. */
  refusals: Failure[] = [];
  readonly #run: Run;
  readonly #version: Version;
  readonly #options: IssuerOptions;
  /** Why the plan needs an approval although the spec may ask for none. */
  readonly #doubts: Set<string>;
  /** For the latest plan. */
  #approval: Approval | undefined;

  constructor(run: Run, version: Version, options: IssuerOptions) {
    this.#run = run;
    this.#version = version;
    this.#options = options;
    this.#doubts = new Set(options.generated.doubts());
  }

  /** A head start sees only a part of the release, and an approval or a freeze is about the whole. */
  get allowsHeadStart(): boolean {
    const { policies, freeze } = this.#options;
    return !this.#needsApproval && !policies.mayAskApproval('Create', 'Update') && !freeze?.check();
  }

  async permitWrites(plan: Plan): Promise<Permit> {
    const { outcome, inputWatch } = this.#run;
    const { round, generated, policies, freeze, purpose } = this.#options;
    const renames = outcome.renderer === rendererOf(this.#run) ? [] : possibleRenames(plan, outcome.journal);
    for (const doubt of [...generated.doubtsAbout(plan, round), ...renames]) this.#doubts.add(doubt);
    if (plan.skipped.size > 0) {
      const isAllowed = this.allowsHeadStart;
      return { allows: () => isAllowed, inputWatch };
    }

    const approvers = this.#heedsApprovals ? writeApprovers(plan, policies) : new Map<string, string>();
    const approval = (this.#approval = await this.#seekApproval(plan, approvers));
    const isApproved = (id: string): boolean =>
      !(this.#needsApproval || approvers.has(id)) || (approval?.allows('write', id) ?? false);

    const frozen = plan.actions.length > 0 ? freeze?.check() : undefined;
    const repairs = frozen && (await repairsIn(plan, round, purpose === 'repair'));
    const isThawed = (id: string): boolean => repairs?.has(id) ?? true;
    const isHeld = frozen !== undefined && !plan.actions.every(({ id }) => isThawed(id));
    this.refusals = [isHeld ? freeze?.refuse(frozen) : undefined, approval?.failure].filter(
      (failure) => failure !== undefined,
    );
    return { allows: (kind, id) => kind === 'write' && isApproved(id) && isThawed(id), inputWatch };
  }

  /** An approval that every change needs was sought with the latest plan, and covers its deletes too. */
  permitDeletes(plan: PrunePlan): Permit {
    const { policies, freeze } = this.#options;
    const approval = this.#approval;
    return this.#needsApproval
      ? { allows: (kind, id) => approval?.allows(kind, id) ?? false, inputWatch: this.#run.inputWatch }
      : permitDeletes(this.#run, plan, { policies, freeze, inputs: this.#inputs });
  }

  async #seekApproval(plan: Plan, approvers: Map<string, string>): Promise<Approval | undefined> {
    const { outcome } = this.#run;
    const { round, policy, policies, repairWait } = this.#options;
    // Only one plan can wait, and the repair's comes first, since it alone can go out before the thaw.
    if (repairWait) return { pendingPlan: outcome.pendingPlan, allows: () => false, failure: repairWait };
    if (!this.#needsApproval && approvers.size === 0) {
      // A plan of deletes keeps its ID until the prune asks for it again.
      const mayReturn = policies.mayAskApproval('Delete') && isPlanFor(this.#run, this.#inputs);
      if (this.#heedsApprovals && !mayReturn) outcome.pendingPlan = undefined;
      return undefined;
    }
    const whole = await preview(plan, { desired: this.#version.desired, round, policy });
    const asked = whole.changes.map((change) => {
      const { id, action } = change;
      return {
        change,
        approver: action === 'delete' ? policies.approverOf('Delete', { id }) : approvers.get(id),
      };
    });
    const changes = asked.flatMap(({ change, approver }) => (this.#needsApproval || approver ? change : []));
    const reasons = [...this.#doubts, ...approvalReasons(asked.flatMap(({ approver }) => approver ?? []))];
    const approval = seekApproval(this.#run, { ...whole, changes }, this.#inputs, reasons);
    outcome.pendingPlan = approval.pendingPlan;
    return approval;
  }

  get #inputs(): ApprovedInputs {
    return { digest: this.#version.digest, secrets: this.#version.recorder.inputs.secrets };
  }

  /** Whether every change needs one. */
  get #needsApproval(): boolean {
    const isManual = (this.#run.release.spec.approvePlan ?? 'auto') !== 'auto';
    return this.#doubts.size > 0 || (isManual && this.#heedsApprovals);
  }

  /** An automatic rollback needs no approval, since the release has asked for it in advance. */
  get #heedsApprovals(): boolean {
    return this.#options.purpose !== 'automatic rollback';
  }
}
