import { RADIUS_RELEASE } from '../../api/names.ts';
import type { Cluster } from '../cluster.ts';
import { log, print } from '../output.ts';
import { getActiveRelease } from './find.ts';
import { waitForRelease } from './wait.ts';

export async function approve(cluster: Cluster, name: string, reviewed: string | undefined): Promise<void> {
  const { metadata, spec, status } = await getActiveRelease(cluster, name);
  if ((spec.approvePlan ?? 'auto') === 'auto')
    throw new Error(`RadiusRelease ${name} needs no approval: approvePlan: manual asks for that`);
  const plan = status?.pendingPlan;
  if (plan === undefined) throw new Error(`RadiusRelease ${name} has no plan that waits for approval`);

  log.action(`${plan.id} of revision ${status?.lastAttemptedRevision ?? ''}`);
  print(`${plan.summary}\n`);
  if (reviewed !== undefined && reviewed !== plan.id)
    throw new Error(`the pending plan is ${plan.id}, not ${reviewed}: review it, then approve that`);
  const body = { spec: { approvePlan: plan.id } };
  await cluster.kube.patch(RADIUS_RELEASE, metadata, { type: 'merge', body }, cluster.signal);
  log.success(`${plan.id} approved`);
  await waitForRelease(cluster, metadata);
}
