// The permit stage: it says which actions of a plan may happen now.
import type { Failure } from '../../pkg/base/failure.ts';
import type { Permit } from '../../pkg/deploy/access/permit.ts';
import type { Round } from '../../pkg/deploy/plan/context.ts';
import type { Plan } from '../../pkg/deploy/plan/plan.ts';
import { preview } from '../../pkg/deploy/preview/preview.ts';
import type { PrunePolicy } from '../../pkg/deploy/prune/plan-prune.ts';
import { type Approval, seekApproval } from './approval.ts';
import type { GeneratedValues } from './generated-values.ts';
import { possibleRenames, rendererOf } from './renderer.ts';
import type { Run } from './run.ts';
import type { Version } from './version.ts';

export interface IssuerOptions {
  round: Round;
  policy: PrunePolicy;
  generated: GeneratedValues;
  /** Whether `approvePlan` applies. An automatic rollback needs no approval, since the release has asked for it in advance. */
  heedsSpec: boolean;
}

export class PermitIssuer {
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

  get needsApproval(): boolean {
    return this.#doubts.size > 0 || (this.#isManual && this.#options.heedsSpec);
  }

  /** Present while the latest plan waits. */
  get failure(): Failure | undefined {
    return this.#approval?.failure;
  }

  /** That of the latest plan, which covers its deletes too. */
  get permit(): Permit {
    const approval = this.#approval;
    return {
      allows: (kind, id) => !this.needsApproval || (approval?.allows(kind, id) ?? false),
      inputWatch: this.#run.inputWatch,
    };
  }

  async permitFor(plan: Plan): Promise<Permit> {
    const { outcome } = this.#run;
    const { round, policy, generated } = this.#options;
    const renames = outcome.renderer === rendererOf(this.#run) ? [] : possibleRenames(plan, outcome.journal);
    for (const doubt of [...generated.doubtsAbout(plan, round), ...renames]) this.#doubts.add(doubt);
    // A head start sees only a part of the release, and a plan is approved as a whole.
    if (plan.skipped.size > 0) return this.permit;

    if (this.needsApproval) {
      const { desired, digest, recorder } = this.#version;
      const changes = await preview(plan, { desired, round, policy });
      const inputs = { digest, secrets: recorder.inputs.secrets };
      this.#approval = seekApproval(this.#run, changes, inputs, [...this.#doubts]);
      outcome.pendingPlan = this.#approval.pendingPlan;
    } else if (!this.#isManual) outcome.pendingPlan = undefined;
    return this.permit;
  }

  get #isManual(): boolean {
    return (this.#run.release.spec.approvePlan ?? 'auto') !== 'auto';
  }
}
