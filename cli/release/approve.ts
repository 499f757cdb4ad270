import { APPROVED_PLAN, RADIUS_RELEASE } from '../../api/names.ts';
import { awaitsRollback } from '../../api/release.ts';
import { RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import type { Cluster } from '../cluster.ts';
import { log, print } from '../output.ts';
import { active, getRelease } from './find.ts';
import { waitForRelease } from './wait.ts';

export async function approve(cluster: Cluster, name: string, reviewed: string | undefined): Promise<void> {
  const release = await getRelease(cluster, name);
  const { metadata, spec, status } = awaitsRollback(release) ? release : active(release);
  const plan = status?.pendingPlan;
  if (plan === undefined && (spec.approvePlan ?? 'auto') === 'auto')
    throw new Error(`RadiusRelease ${name} needs no approval: approvePlan: manual asks for that`);
  if (plan === undefined) throw new Error(`RadiusRelease ${name} has no plan that waits for approval`);

  log.action(`${plan.id} of revision ${status?.lastAttemptedRevision ?? ''} in context ${cluster.context}`);
  print(`${plan.summary}\n`);
  if (reviewed !== undefined && reviewed !== plan.id)
    throw new Error(`the pending plan is ${plan.id}, not ${reviewed}: review it, then approve that`);
  // The reconcile request lets the wait tell the next status from the one that asked for the approval.
  const annotations = { [APPROVED_PLAN]: plan.id, [RECONCILE_ANNOTATION]: new Date().toISOString() };
  const body = { metadata: { annotations } };
  await cluster.kube.patch(RADIUS_RELEASE, metadata, { type: 'merge', body }, cluster.signal);
  log.success(`${plan.id} approved`);
  await waitForRelease(cluster, metadata);
}
