import { expect, test } from '@jest/globals';
import { judgePatch } from './crds.ts';
import { judgeKubernetes } from './prerequisites.ts';

test.each([
  ['v1.31.0-eks-a737599', 'success'],
  ['v1.100.1+k3s1', 'success'],
  ['v1.30.9', 'failure'],
])('Kubernetes %s is a %s', (version, level) => {
  expect(judgeKubernetes(version).level).toBe(level);
});

test.each([
  [['Bucket', 'RadiusRelease'], 'success'],
  [undefined, 'success'],
  [['Bucket'], 'warning'],
])('an Alert that allows %j is a %s', (kinds, level) => {
  const eventSources = { items: { properties: { kind: { enum: kinds } } } };
  const schema = { properties: { spec: { properties: { eventSources } } } };
  expect(judgePatch({ kind: 'Alert', list: 'eventSources' }, schema).level).toBe(level);
});
