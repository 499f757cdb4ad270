import { type Failure, stalled } from '../base/failure.ts';
import type { Permit } from './access/permit.ts';
import { type Applied, applyPlan } from './apply/apply.ts';
import { restartForSecrets } from './apply/rotation.ts';
import type { RenderedInputs } from './inventory/inventory.ts';
import { addFailure, type FileFailures } from './plan/failures.ts';
import { headStart } from './plan/head-start.ts';
import type { Plan } from './plan/plan.ts';
import type { Planner } from './plan/planner.ts';
import type { Writer } from './writer.ts';

export interface DeployRequest {
  planner: Planner;
  writer: Writer;
  /** Says which actions of a plan may happen. It is asked again in each round. */
  permit: (plan: Plan) => Promise<Permit>;
  /** Absent for a rollback. */
  inputs: RenderedInputs | undefined;
  /** Whether a permit may be asked for on a part of the release, before the rest has been read. */
  allowsHeadStart: boolean;
}

export interface Deployed {
  /** The last plan. Unless something has failed, it was made from reads after the last write. */
  plan: Plan;
  failures: FileFailures;
  /** Drift that was left as it is. */
  drift: string[];
  /** The IDs that have changed again since the run wrote or read them. Only a new run can settle those. */
  unsettled: string[];
  /** The IDs whose writes are due, and were not permitted. */
  withheld: string[];
}

/**
 * Plans and applies in rounds, until a round finds nothing to write. That last round is the proof that Radius
 * matches the files. The loop ends because each resource is written in at most one round.
 */
export async function deploy(request: DeployRequest): Promise<Deployed> {
  const { planner, writer, inputs } = request;
  const { observer, workloads, resolver } = planner.round;
  const written = new Set<string>();
  const earlierFailures = new Map<string, Failure>();

  let only = request.allowsHeadStart ? headStart(planner.graph, planner.round) : undefined;
  for (; ; only = undefined) {
    const plan = await planner.plan({ only, earlierFailures });
    writer.journal.declare(plan.declarations, inputs);
    const permit = await request.permit(plan);
    const answered = resolver.answered;
    const applied = await applyPlan(plan, permit, { planner, writer, written });
    for (const key of applied.written) written.add(key);
    for (const [key, failure] of applied.failed) earlierFailures.set(key, failure);

    if (observer.signal.aborted) {
      if (applied.failures.size === 0) observer.signal.throwIfAborted();
      return conclude(plan, applied);
    }
    if (applied.written.length + applied.failed.size > 0) {
      observer.forgetAll();
      workloads?.forgetAll();
    } else if (!only && (applied.undecided.length === 0 || resolver.answered === answered)) {
      if (applied.withheld.length === 0)
        await restartForSecrets({ round: planner.round, writer, inputWatch: permit.inputWatch });
      return conclude(plan, applied);
    }
  }
}

function conclude(plan: Plan, { failures, drift, changedAgain, withheld, undecided }: Applied): Deployed {
  const unsettled = [...plan.outdated, ...changedAgain];
  const hasOtherCause = failures.size > 0 || unsettled.length > 0 || withheld.length > 0;
  for (const { deployment, step } of hasOtherCause ? [] : undecided) {
    const message = `"${step.origin.name}" reads a resource that in turn needs it: remove one of the two references`;
    addFailure(failures, deployment, stalled('BuildFailed', `${deployment.locate(step.origin)}: ${message}`));
  }
  return { plan, failures, drift, unsettled, withheld };
}
