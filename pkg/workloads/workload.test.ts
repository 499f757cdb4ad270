import { expect, test } from '@jest/globals';
import { workloadsOf } from './workload.ts';

const recordWith = (...types) => ({
  properties: {
    status: {
      outputResources: types.map((type) => ({
        id: `/planes/kubernetes/local/namespaces/n/providers/${type}/web`,
      })),
    },
  },
});

test.each([
  ['apps/Deployment', 'Deployment'],
  ['core/deploymentv1', 'Deployment'],
  ['core/statefulset', 'StatefulSet'],
  ['core/statefulsetv1', 'StatefulSet'],
  ['core/daemonset', 'DaemonSet'],
  ['core/daemonsetv1', 'DaemonSet'],
])('an output of the type %s is a %s', (type, kind) => {
  expect(workloadsOf(recordWith(type))).toEqual([`${kind}/n/web`]);
});

test('a workload counts once, and a kind of the same name in another API group does not count', () => {
  const types = ['apps/Deployment', 'core/deploymentv1', 'apps.kruise.io/StatefulSet', 'core/servicev1'];
  expect(workloadsOf(recordWith(...types))).toEqual(['Deployment/n/web']);
});
