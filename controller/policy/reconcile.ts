// Keeps a policy's status true. The policy itself acts in the runs of the releases that it selects.
import { RADIUS_POLICY } from '../../api/names.ts';
import type { PolicyStatus, RadiusPolicy } from '../../api/policy.ts';
import { ConditionType, Reason } from '../../api/reasons.ts';
import { timestamp } from '../../pkg/base/time.ts';
import { type ConditionState, findCondition, nextConditions } from '../../pkg/runtime/conditions.ts';
import { referenceTo } from '../../pkg/runtime/event-recorder.ts';
import type { NextRun } from '../../pkg/runtime/queue.ts';
import { StatusWriter } from '../../pkg/runtime/status-writer.ts';
import { compilePolicy } from '../../release/policy/compile.ts';
import type { Services } from '../manager/services.ts';
import { listing } from '../release/status/listing.ts';
import type { Watches } from '../watch/watches.ts';
import { selects, violates } from './selection.ts';

export async function reconcilePolicy(
  name: string,
  { kube, watches, events }: Services,
  signal: AbortSignal,
): Promise<NextRun> {
  // Not from the cache, which may lack the status that the last run wrote.
  const policy = await kube.get<RadiusPolicy>(RADIUS_POLICY, { name }, signal);
  if (policy === undefined || !watches.serves(policy)) return { kind: 'none' };
  const status = statusOf(policy, watches);
  await new StatusWriter(kube, RADIUS_POLICY, policy).write(status);

  const ready = findCondition(status.conditions, ConditionType.Ready);
  if (ready && policy.status?.observedGeneration !== status.observedGeneration) {
    const { reason, message } = ready;
    const type = ready.status === 'True' ? 'Normal' : 'Warning';
    events.record(referenceTo(RADIUS_POLICY, policy.metadata), { type, reason, message });
  }
  return { kind: 'none' };
}

function statusOf(policy: RadiusPolicy, watches: Watches): PolicyStatus {
  const { generation = 0 } = policy.metadata;
  const releases = [...watches.releases.values()];
  const selectedReleases = releases.filter((release) => selects(policy, release, watches)).length;
  const violatingReleases = releases.filter((release) => violates(release, policy)).length;

  const { problems } = compilePolicy(policy);
  const invalid = { reason: Reason.InvalidPolicy, message: listing(problems.map(({ message }) => message)) };
  const message = `Releases: ${selectedReleases} selected, ${violatingReleases} in violation`;
  const states: ConditionState[] =
    problems.length > 0
      ? [
          { type: ConditionType.Stalled, status: 'True', ...invalid },
          { type: ConditionType.Ready, status: 'False', ...invalid },
        ]
      : [{ type: ConditionType.Ready, status: 'True', reason: Reason.Succeeded, message }];
  return {
    observedGeneration: generation,
    conditions: nextConditions(policy.status?.conditions, states, generation, timestamp(new Date())),
    selectedReleases,
    violatingReleases,
  };
}
