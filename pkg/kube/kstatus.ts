// The rules of kstatus, by which Flux judges any Kubernetes object from the object alone.
import { dig, digArray, digString, type Json, type JsonObject } from '../base/json/json.ts';

export interface ObjectStatus {
  state: 'Current' | 'InProgress' | 'Failed' | 'Terminating';
  message: string;
}

/** Gives no answer for an object that is current. */
type Rule = (object: JsonObject) => ObjectStatus | undefined;

/** How long a pod may find no node before it counts as failed. */
const SCHEDULE_WINDOW_MS = 15_000;

/** The `progressDeadlineSeconds` of a Deployment that has no deadline, and so no condition Progressing. */
const NO_DEADLINE = 2 ** 31 - 1;

/** By API group and kind. A kind that is listed here is not judged by a condition Ready. */
const RULES = new Map<string, Rule>([
  ['/ConfigMap', () => undefined],
  ['/PersistentVolumeClaim', claimStatus],
  ['/Pod', podStatus],
  ['/Secret', () => undefined],
  ['/Service', serviceStatus],
  ['apiextensions.k8s.io/CustomResourceDefinition', definitionStatus],
  ['apps/DaemonSet', daemonSetStatus],
  ['apps/Deployment', deploymentStatus],
  ['apps/ReplicaSet', replicaSetStatus],
  ['apps/StatefulSet', statefulSetStatus],
  ['batch/CronJob', () => undefined],
  ['batch/Job', jobStatus],
  ['policy/PodDisruptionBudget', () => undefined],
]);

/** The object must have its `apiVersion` and `kind`, which the items of a list may lack. */
export function statusOf(object: JsonObject): ObjectStatus {
  const rule = RULES.get(groupKindOf(object)) ?? readyStatus;
  return genericStatus(object) ?? rule(object) ?? { state: 'Current', message: 'it is current' };
}

/** Such as `batch/Job`, or `/Pod` for the core group. */
export function groupKindOf(object: JsonObject): string {
  const group = /^(.*)\//.exec(digString(object, 'apiVersion') ?? '')?.[1] ?? '';
  return `${group}/${digString(object, 'kind') ?? ''}`;
}

/** Whether the object's controller has yet to look at its newest spec. */
export function isStatusStale(object: JsonObject): boolean {
  const generation = dig(object, 'metadata', 'generation');
  const observed = dig(object, 'status', 'observedGeneration');
  return generation !== undefined && observed !== undefined && observed !== generation;
}

function genericStatus(object: JsonObject): ObjectStatus | undefined {
  if (digString(object, 'metadata', 'deletionTimestamp'))
    return { state: 'Terminating', message: 'it is being deleted' };
  if (isStatusStale(object)) return inProgress('its change has not been picked up yet');
  for (const each of digArray(object, 'status', 'conditions')) {
    if (dig(each, 'status') !== 'True') continue;
    if (dig(each, 'type') === 'Reconciling') return inProgress(explain(each));
    if (dig(each, 'type') === 'Stalled') return failed(explain(each));
  }
  return undefined;
}

function readyStatus(object: JsonObject): ObjectStatus | undefined {
  const ready = condition(object, 'Ready', 'False') ?? condition(object, 'Ready', 'Unknown');
  return ready === undefined ? undefined : inProgress(explain(ready));
}

/** kstatus calls a Job current once it has started. Flux waits for its end, and so does this. */
function jobStatus(job: JsonObject): ObjectStatus | undefined {
  if (condition(job, 'Complete', 'True') !== undefined) return undefined;
  const failure = condition(job, 'Failed', 'True');
  return failure === undefined ? inProgress('it has not completed yet') : failed(explain(failure));
}

function deploymentStatus(deployment: JsonObject): ObjectStatus | undefined {
  if (dig(condition(deployment, 'Progressing'), 'reason') === 'ProgressDeadlineExceeded')
    return failed('its progress deadline has passed');
  const wanted = replicasOf(deployment);
  const hasProgressed =
    (dig(deployment, 'spec', 'progressDeadlineSeconds') ?? NO_DEADLINE) === NO_DEADLINE ||
    dig(condition(deployment, 'Progressing', 'True'), 'reason') === 'NewReplicaSetAvailable';
  const isAvailable = hasProgressed && condition(deployment, 'Available', 'True') !== undefined;
  return (
    tooFew(deployment, 'replicas', wanted, 'created') ??
    tooFew(deployment, 'updatedReplicas', wanted, 'up to date') ??
    tooMany(deployment, wanted) ??
    tooFew(deployment, 'availableReplicas', count(deployment, 'updatedReplicas'), 'available') ??
    tooFew(deployment, 'readyReplicas', wanted, 'ready') ??
    (isAvailable ? undefined : inProgress('it is not available yet'))
  );
}

function statefulSetStatus(set: JsonObject): ObjectStatus | undefined {
  if (dig(set, 'spec', 'updateStrategy', 'type') === 'OnDelete') return undefined;
  const wanted = replicasOf(set);
  const gap =
    tooFew(set, 'replicas', wanted, 'created') ??
    tooFew(set, 'readyReplicas', wanted, 'ready') ??
    tooMany(set, wanted);
  if (gap) return gap;
  const partition = dig(set, 'spec', 'updateStrategy', 'rollingUpdate', 'partition');
  if (typeof partition === 'number') return tooFew(set, 'updatedReplicas', wanted - partition, 'up to date');
  const isUpdated = dig(set, 'status', 'currentRevision') === dig(set, 'status', 'updateRevision');
  return (
    tooFew(set, 'currentReplicas', wanted, 'up to date') ??
    (isUpdated ? undefined : inProgress('its pods are still being updated'))
  );
}

function daemonSetStatus(set: JsonObject): ObjectStatus | undefined {
  const wanted = dig(set, 'status', 'desiredNumberScheduled');
  if (dig(set, 'status', 'observedGeneration') === undefined || typeof wanted !== 'number')
    return inProgress('its change has not been picked up yet');
  return (
    tooFew(set, 'currentNumberScheduled', wanted, 'scheduled') ??
    tooFew(set, 'updatedNumberScheduled', wanted, 'up to date') ??
    tooFew(set, 'numberAvailable', wanted, 'available') ??
    tooFew(set, 'numberReady', wanted, 'ready')
  );
}

function replicaSetStatus(set: JsonObject): ObjectStatus | undefined {
  const failure = condition(set, 'ReplicaFailure', 'True');
  if (failure !== undefined) return inProgress(explain(failure));
  const wanted = replicasOf(set);
  return (
    tooFew(set, 'fullyLabeledReplicas', wanted, 'labelled') ??
    tooFew(set, 'availableReplicas', wanted, 'available') ??
    tooFew(set, 'readyReplicas', wanted, 'ready') ??
    tooMany(set, wanted)
  );
}

function podStatus(pod: JsonObject): ObjectStatus | undefined {
  const phase = digString(pod, 'status', 'phase');
  // A pod that has ended is current, also if it ended badly: nothing more will happen to it.
  if (phase === 'Succeeded' || phase === 'Failed') return undefined;
  if (phase === 'Running') {
    if (condition(pod, 'Ready', 'True') !== undefined) return undefined;
    const crashing = digArray(pod, 'status', 'containerStatuses')
      .filter((container) => dig(container, 'state', 'waiting', 'reason') === 'CrashLoopBackOff')
      .map((container) => digString(container, 'name'));
    return crashing.length > 0
      ? failed(`CrashLoopBackOff: ${crashing.join(', ')}`)
      : inProgress('it is running but not ready');
  }
  const unscheduled = condition(pod, 'PodScheduled', 'False');
  if (dig(unscheduled, 'reason') !== 'Unschedulable') return inProgress('it has not started yet');
  const age = Date.now() - Date.parse(digString(pod, 'metadata', 'creationTimestamp') ?? '');
  return (age < SCHEDULE_WINDOW_MS ? inProgress : failed)(explain(unscheduled));
}

function claimStatus(claim: JsonObject): ObjectStatus | undefined {
  return dig(claim, 'status', 'phase') === 'Bound' ? undefined : inProgress('it is not bound to a volume');
}

function serviceStatus(service: JsonObject): ObjectStatus | undefined {
  const lacksAddress = dig(service, 'spec', 'type') === 'LoadBalancer' && !dig(service, 'spec', 'clusterIP');
  return lacksAddress ? inProgress('it has no cluster IP yet') : undefined;
}

function definitionStatus(definition: JsonObject): ObjectStatus | undefined {
  const refusal =
    condition(definition, 'NamesAccepted', 'False') ?? condition(definition, 'Established', 'False');
  if (refusal !== undefined && dig(refusal, 'reason') !== 'Installing') return failed(explain(refusal));
  return condition(definition, 'Established', 'True') === undefined
    ? inProgress('it is not established yet')
    : undefined;
}

function tooFew(object: JsonObject, field: string, wanted: number, what: string): ObjectStatus | undefined {
  const found = count(object, field);
  return found < wanted ? inProgress(`${found} of ${wanted} pods are ${what}`) : undefined;
}

function tooMany(object: JsonObject, wanted: number): ObjectStatus | undefined {
  return count(object, 'replicas') > wanted ? inProgress('old pods are still running') : undefined;
}

function count(object: JsonObject, field: string): number {
  return Number(dig(object, 'status', field) ?? 0);
}

function replicasOf(object: JsonObject): number {
  return Number(dig(object, 'spec', 'replicas') ?? 1);
}

function condition(object: JsonObject, type: string, status?: string): Json | undefined {
  return digArray(object, 'status', 'conditions').find(
    (each) => dig(each, 'type') === type && (status === undefined || dig(each, 'status') === status),
  );
}

function explain(found: Json | undefined): string {
  const said = [digString(found, 'reason'), digString(found, 'message')].filter(Boolean).join(': ');
  return said || `its condition ${digString(found, 'type') ?? ''} is ${digString(found, 'status') ?? ''}`;
}

function inProgress(message: string): ObjectStatus {
  return { state: 'InProgress', message };
}

function failed(message: string): ObjectStatus {
  return { state: 'Failed', message };
}
