import { expect, test } from '@jest/globals';
import { statusOf } from './kstatus.ts';

const object = (type, status = {}, spec = {}, metadata = {}) => {
  const [apiVersion, kind] = type.split(' ');
  return { apiVersion, kind, metadata: { generation: 2, ...metadata }, spec, status };
};
const having = (...conditions) => ({
  conditions: conditions.map((text) => {
    const [type, status, reason] = text.split(' ');
    return { type, status, reason };
  }),
});
const CUSTOM = 'example.com/v1 Database';
const CRD = 'apiextensions.k8s.io/v1 CustomResourceDefinition';
const pods = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, currentReplicas: 1 };
const rolledOut = { ...pods, ...having('Available True', 'Progressing True NewReplicaSetAvailable') };
const daemons = {
  observedGeneration: 2,
  desiredNumberScheduled: 1,
  currentNumberScheduled: 1,
  numberReady: 1,
  numberAvailable: 1,
};
const unschedulable = { phase: 'Pending', ...having('PodScheduled False Unschedulable') };
const crashing = {
  phase: 'Running',
  containerStatuses: [{ name: 'a', state: { waiting: { reason: 'CrashLoopBackOff' } } }],
};

test.each([
  ['an object without a status', 'Current', object(CUSTOM)],
  ['a ready object', 'Current', object(CUSTOM, having('Ready True'))],
  [
    'an object that was ready before its change',
    'InProgress',
    object(CUSTOM, { observedGeneration: 1, ...having('Ready True') }),
  ],
  ['an object that is not ready', 'InProgress', object(CUSTOM, having('Ready False'))],
  ['a reconciling object', 'InProgress', object(CUSTOM, having('Ready True', 'Reconciling True'))],
  ['a stalled object', 'Failed', object(CUSTOM, having('Ready False', 'Stalled True'))],
  ['a deleted object', 'Terminating', object(CUSTOM, {}, {}, { deletionTimestamp: '2020-01-01T00:00:00Z' })],
  ['a Job of another API group', 'Current', object('example.com/v1 Job')],
  ['a running Job', 'InProgress', object('batch/v1 Job', { startTime: '2020-01-01T00:00:00Z', active: 1 })],
  ['a complete Job', 'Current', object('batch/v1 Job', having('Complete True'))],
  ['a failed Job', 'Failed', object('batch/v1 Job', having('Failed True'))],
  [
    'a Deployment that has rolled out',
    'Current',
    object('apps/v1 Deployment', rolledOut, { progressDeadlineSeconds: 600 }),
  ],
  ['a Deployment with an old pod', 'InProgress', object('apps/v1 Deployment', { ...rolledOut, replicas: 2 })],
  [
    'a Deployment past its deadline',
    'Failed',
    object('apps/v1 Deployment', having('Progressing False ProgressDeadlineExceeded')),
  ],
  [
    'a StatefulSet between revisions',
    'InProgress',
    object('apps/v1 StatefulSet', { ...pods, currentRevision: 'a', updateRevision: 'b' }),
  ],
  [
    'a StatefulSet whose partition holds a pod back',
    'Current',
    object(
      'apps/v1 StatefulSet',
      { ...pods, updatedReplicas: 0 },
      { updateStrategy: { rollingUpdate: { partition: 1 } } },
    ),
  ],
  ['a DaemonSet with an old pod', 'InProgress', object('apps/v1 DaemonSet', daemons)],
  [
    'a DaemonSet that has rolled out',
    'Current',
    object('apps/v1 DaemonSet', { ...daemons, updatedNumberScheduled: 1 }),
  ],
  [
    'a ReplicaSet that cannot make pods',
    'InProgress',
    object('apps/v1 ReplicaSet', having('ReplicaFailure True')),
  ],
  ['a pod that has ended badly', 'Current', object('v1 Pod', { phase: 'Failed', ...having('Ready False') })],
  ['a pod that keeps crashing', 'Failed', object('v1 Pod', crashing)],
  [
    'a pod that has long had no node',
    'Failed',
    object('v1 Pod', unschedulable, {}, { creationTimestamp: '2020-01-01T00:00:00Z' }),
  ],
  ['a claim without a volume', 'InProgress', object('v1 PersistentVolumeClaim', { phase: 'Pending' })],
  [
    'a load balancer without an external address',
    'Current',
    object('v1 Service', {}, { type: 'LoadBalancer', clusterIP: '10.0.0.1' }),
  ],
  ['a definition that is being installed', 'InProgress', object(CRD, having('Established False Installing'))],
  ['a definition whose name is taken', 'Failed', object(CRD, having('NamesAccepted False KindConflict'))],
])('%s is %s', (_name, state, given) => {
  expect(statusOf(given).state).toBe(state);
});

test('the message is what the object says of itself', () => {
  const conditions = [{ type: 'Ready', status: 'False', reason: 'InstallFailed', message: 'no such chart' }];
  expect(statusOf(object(CUSTOM, { conditions })).message).toBe('InstallFailed: no such chart');
});
