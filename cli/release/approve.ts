import { APPROVED_PLAN, FREEZE_OVERRIDE, RADIUS_RELEASE } from '../../api/names.ts';
import { awaitsRollback, type RadiusRelease } from '../../api/release.ts';
import { RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import type { Cluster } from '../cluster.ts';
import { log, print } from '../output.ts';
import { active, getRelease } from './find.ts';
import { waitForRelease } from './wait.ts';

export async function approve(
  cluster: Cluster,
  name: string,
  { plan: reviewed, overrideFreeze }: { plan?: string; overrideFreeze?: boolean },
): Promise<void> {
  const release = await getRelease(cluster, name);
  const { metadata } = awaitsRollback(release) ? release : active(release);
  const freeze = overrideFreeze ? freezeToOverride(release, cluster.context) : undefined;
  // Whoever only overrides a freeze may not have seen the plan, which can hold a delete.
  const plan =
    overrideFreeze && reviewed === undefined ? undefined : planToApprove(release, reviewed, cluster.context);

  // The reconcile request lets the wait tell the next status from the one that asked for the approval.
  const annotations = {
    [APPROVED_PLAN]: plan,
    [FREEZE_OVERRIDE]: freeze,
    [RECONCILE_ANNOTATION]: new Date().toISOString(),
  };
  const body = { metadata: { annotations } };
  await cluster.kube.patch(RADIUS_RELEASE, metadata, { type: 'merge', body }, cluster.signal);
  if (freeze !== undefined) log.success('the freeze is overridden for this revision');
  if (plan !== undefined) log.success(`${plan} approved`);
  await waitForRelease(cluster, metadata);
}

/** Prints the pending plan, and returns its ID. */
function planToApprove(
  { metadata, spec, status }: RadiusRelease,
  reviewed: string | undefined,
  context: string,
): string {
  const subject = `RadiusRelease ${metadata.name}`;
  const plan = status?.pendingPlan;
  if (plan === undefined && status?.freeze && !status.freeze.overridden)
    throw new Error(
      `${subject} waits for a freeze to end, and has no plan: --override-freeze lets its revision go out`,
    );
  if (plan === undefined && (spec.approvePlan ?? 'auto') === 'auto')
    throw new Error(`${subject} needs no approval: approvePlan: manual asks for that`);
  if (plan === undefined) throw new Error(`${subject} has no plan that waits for approval`);

  log.action(`${plan.id} of revision ${status?.lastAttemptedRevision ?? ''} in context ${context}`);
  print(`${plan.summary}\n`);
  if (reviewed !== undefined && reviewed !== plan.id)
    throw new Error(`the pending plan is ${plan.id}, not ${reviewed}: review it, then approve that`);
  return plan.id;
}

function freezeToOverride({ metadata, status }: RadiusRelease, context: string): string {
  if (status?.freeze === undefined)
    throw new Error(`RadiusRelease ${metadata.name} has no change that waits for a freeze to end`);
  log.action(
    `overriding the freeze for revision ${status.lastAttemptedRevision ?? ''} in context ${context}`,
  );
  return status.freeze.id;
}
