import { expect, test } from '@jest/globals';
import { keepingPruneTag } from '../../../radius/tags.ts';
import { findDrift, readBaseline } from './drift.ts';

const idOf = (type) => `/planes/radius/local/resourceGroups/g/providers/${type}/x`;
const context = {
  fingerprintKey: Buffer.alloc(32),
  secrets: new Set(),
  drift: { mode: 'enabled', ignored: () => [] },
};

test.each([
  ['Radius.Data/mySqlDatabases', true],
  ['Applications.Datastores/sqlDatabases', false],
])('a prune tag that is set by hand on %s is accepted and kept: %s', async (type, isKept) => {
  const [id, deployed] = [idOf(type), { tags: { team: 'a' }, properties: { size: 'S' } }];
  const entry = { id, ...(await readBaseline(id, deployed, context)) };
  const tagged = { ...deployed, tags: { team: 'a', 'flux-radius-prune': 'disabled' } };
  expect((await findDrift(entry, tagged, context)).found).toHaveLength(isKept ? 0 : 1);
  expect(keepingPruneTag(id, deployed, tagged)).toEqual(isKept ? tagged : deployed);
  expect((await findDrift(entry, { ...tagged, properties: { size: 'L' } }, context)).found).toHaveLength(1);
});

test.each([
  ['autoscaling/HorizontalPodAutoscaler', 0],
  ['core/horizontalpodautoscalerv2', 0],
  ['core/Service', 1],
])('beside an output of the type %s, a scaled workload gives %i drift', async (type, count) => {
  const id = idOf('Radius.Compute/containers');
  const outputResources = ['apps/Deployment', type].map((each) => ({
    id: `/planes/kubernetes/local/namespaces/n/providers/${each}/x`,
  }));
  const record = { properties: { status: { outputResources } } };
  const having = (spec) => ({ ...context, workloads: { read: async () => ({ spec }) } });
  const entry = { id, ...(await readBaseline(id, record, having({ replicas: 1, paused: false }))) };
  expect((await findDrift(entry, record, having({ replicas: 3, paused: false }))).found).toHaveLength(count);
  expect((await findDrift(entry, record, having({ replicas: 3, paused: true }))).found).toHaveLength(1);
});
