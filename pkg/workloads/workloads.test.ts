import { expect, test } from '@jest/globals';
import { KubeError } from '../kube/client.ts';
import { returnFieldsToRadius } from './field-owners.ts';
import { Pods } from './pods.ts';
import { rolloutCounts, rolloutGap } from './rollout.ts';
import { Workloads } from './workloads.ts';

// The local stack runs Deployments only, so the other kinds are covered here.
test.each([
  ['Deployment', { replicas: 0 }, {}, undefined],
  [
    'Deployment',
    { replicas: 1 },
    { replicas: 2, updatedReplicas: 1, availableReplicas: 1 },
    'old pods are still running',
  ],
  [
    'Deployment',
    { replicas: 1 },
    { observedGeneration: 1, replicas: 1, updatedReplicas: 1, availableReplicas: 1 },
    'its change has not been picked up yet',
  ],
  [
    'StatefulSet',
    { replicas: 3 },
    { updatedReplicas: 1, availableReplicas: 3 },
    '1 of 3 pods are up to date',
  ],
  [
    'StatefulSet',
    { replicas: 3, updateStrategy: { rollingUpdate: { partition: 2 } } },
    { updatedReplicas: 1, availableReplicas: 3 },
    undefined,
  ],
  [
    'DaemonSet',
    {},
    { desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 1 },
    '1 of 2 pods are available',
  ],
])('a %s with %j and %j lacks: %s', (kind, spec, status, gap) => {
  const workload = { metadata: { generation: 2 }, spec, status: { observedGeneration: 2, ...status } };
  expect(rolloutGap(kind, workload)).toBe(gap);
  expect(rolloutGap(kind, { ...workload, ...rolloutCounts(workload) })).toBe(gap);
});

const radius = { manager: 'radius-rp', operation: 'Apply', fieldsV1: { 'f:spec': { 'f:selector': {} } } };
const status = { manager: 'kube-controller-manager', operation: 'Update', fieldsV1: { 'f:status': {} } };
const edit = {
  manager: 'kubectl',
  operation: 'Update',
  fieldsV1: { 'f:metadata': {}, 'f:spec': { 'f:replicas': {}, 'f:paused': {} } },
};

test("another client's fields of the spec go to Radius, and an ignored one to nobody", () => {
  expect(returnFieldsToRadius([radius, status, edit], ['/spec/replicas'])).toEqual([
    { ...radius, fieldsV1: { 'f:spec': { 'f:selector': {}, 'f:paused': {} } } },
    status,
    { ...edit, fieldsV1: { 'f:metadata': {} } },
  ]);
});

test("the fields of a recipe's workload go to whoever applied it, and not to a person who has applied a copy", () => {
  const [copy, engine] = ['kubectl', 'engine'].map((manager) => ({ ...radius, manager }));
  expect(returnFieldsToRadius([copy, engine, edit], [])[0]).toEqual({
    ...engine,
    fieldsV1: { 'f:spec': { 'f:selector': {}, 'f:replicas': {}, 'f:paused': {} } },
  });
});

test('a workload that is untouched, or that Radius did not apply itself, is left alone', () => {
  expect(returnFieldsToRadius([radius, status], [])).toBeUndefined();
  expect(returnFieldsToRadius([edit, status], [])).toBeUndefined();
});

test('fields are returned to Radius only on the version that was read, so a write in between is not erased', async () => {
  const scaler = { manager: 'scaler', operation: 'Update', fieldsV1: { 'f:metadata': { 'f:labels': {} } } };
  let stored = { metadata: { resourceVersion: '1', managedFields: [radius, edit] } };
  const written = [];
  const kube = {
    async get() {
      const read = stored;
      stored = { metadata: { resourceVersion: '2', managedFields: [radius, edit, scaler] } };
      return read;
    },
    async patch(_kind, _name, { body }) {
      const { resourceVersion = '2' } = body.metadata;
      if (resourceVersion !== stored.metadata.resourceVersion) throw new KubeError(409, 'conflict');
      written.push(body.metadata.managedFields);
      return body;
    },
  };
  await new Workloads(kube, new AbortController().signal).reclaim('Deployment/a/b', []);
  expect(written).toEqual([expect.arrayContaining([scaler])]);
});

function clusterOf(labelled, list = async () => ({ items: labelled })) {
  const requests = [];
  const kube = {
    list: (_kind, selection) => (requests.push(selection), list()),
    get: async (_kind, metadata) => (requests.push(metadata), { metadata }),
  };
  return { requests, workloads: new Workloads(kube, new AbortController().signal) };
}

test("many workloads are read by one list, which gives no other namespace's workload for one that it lacks", async () => {
  const [web, other] = ['a', 'c'].map((namespace) => ({ metadata: { namespace, name: 'web' } }));
  const { requests, workloads } = clusterOf([web, other]);
  const keys = ['Deployment/a/web', 'Deployment/b/web'];
  workloads.readAsLists(keys);
  expect(await Promise.all(keys.map((key) => workloads.read(key)))).toEqual([
    web,
    { metadata: { namespace: 'b', name: 'web' } },
  ]);
  expect(requests).toEqual([
    { labelSelector: 'radapp.io/resource in (web)' },
    { namespace: 'b', name: 'web' },
  ]);
});

test('workloads that may not be listed are read singly', async () => {
  const { requests, workloads } = clusterOf([], () => Promise.reject(new KubeError(403, 'forbidden')));
  workloads.readAsLists(['Deployment/a/web']);
  expect(await workloads.read('Deployment/a/web')).toEqual({ metadata: { namespace: 'a', name: 'web' } });
  expect(requests[0].namespace).toBe('a');
});

const rolledOut = (namespace) => ({
  metadata: { namespace, name: 'web', generation: 1 },
  spec: { replicas: 0, selector: { matchLabels: { 'radapp.io/resource': 'web' } } },
  status: { observedGeneration: 1 },
});

/** Asks for the pods of one workload in each of so many namespaces. */
async function podsAcross(count, refusesCluster = false) {
  const namespaces = Array.from({ length: count }, (_each, index) => `app${index}`);
  const labels = { 'radapp.io/resource': 'web' };
  const all = [...namespaces, 'other'].map((namespace) => ({ metadata: { namespace, labels } }));
  const requests = [];
  const kube = {
    async list(_kind, { namespace }) {
      requests.push(namespace);
      if (namespace === undefined && refusesCluster) throw new KubeError(403, 'forbidden');
      return {
        items: all.filter(({ metadata }) => (namespace ?? metadata.namespace) === metadata.namespace),
      };
    },
  };
  const pods = new Pods(kube, new AbortController().signal);
  pods.expect(namespaces.map((namespace) => ({ namespace, name: 'web' })));
  const found = await Promise.all(namespaces.map((namespace) => pods.ofWorkload(rolledOut(namespace))));
  expect(found).toEqual(all.slice(0, -1).map((pod) => [pod]));
  return requests;
}

test('the pods of many namespaces are listed a hundred workloads at a time, and those of a few by namespace', async () => {
  expect(await podsAcross(200)).toEqual([undefined, undefined]);
  expect(await podsAcross(2)).toEqual(['app0', 'app1']);
});

test("pods that may not be listed across the cluster are listed in their workload's namespace", async () => {
  expect(await podsAcross(10, true)).toHaveLength(11);
});
