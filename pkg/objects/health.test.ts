import { expect, test } from '@jest/globals';
import { ObjectHealth } from './health.ts';

const health = new ObjectHealth([
  {
    apiVersion: 'db.test/v1',
    kind: 'Db',
    inProgress: 'status.busy',
    failed: 'status.errors > 0',
    current: 'status.up',
  },
]);
const db = (status) => ({
  apiVersion: 'db.test/v2',
  kind: 'Db',
  metadata: { generation: 2 },
  ...(status && { status }),
});

test.each([
  [undefined, 'InProgress'],
  [{ busy: true, errors: 1, up: true }, 'InProgress'],
  [{ busy: false, errors: 1, up: true }, 'Failed'],
  [{ busy: false, errors: 0, up: false }, 'InProgress'],
  [{ busy: false, errors: 0, up: true, observedGeneration: 1 }, 'InProgress'],
  [{ busy: false, errors: 0, up: true, conditions: [{ type: 'Stalled', status: 'True' }] }, 'Current'],
])('an object of any version with the status %j is %s', (status, state) => {
  expect(health.statusOf(db(status)).state).toBe(state);
});

test('a kind of the same name in another group is judged by kstatus', () => {
  const status = { conditions: [{ type: 'Stalled', status: 'True' }] };
  expect(health.statusOf({ ...db(status), apiVersion: 'other.test/v1' }).state).toBe('Failed');
});

test('an invalid expression is named by its place in the spec', () => {
  const invalid = new ObjectHealth([{ apiVersion: 'v1', kind: 'Pod', current: 'true', failed: 'a ==' }]);
  expect(() => invalid.compile()).toThrow(/^spec\.healthCheckExprs\[0\]\.failed is not valid CEL/);
});
