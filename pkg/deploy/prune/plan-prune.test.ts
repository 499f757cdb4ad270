import { expect, test } from '@jest/globals';
import { typeId } from '../../radius/ids.ts';
import { fateByRecord } from './plan-prune.ts';

const record = { properties: { apiVersions: { v1: {}, v2: {} } } };
const KEPT = { cause: 'this release is not known to have added all of it' };

test.each([
  [['v1', 'v2'], 'delete'],
  [['v2'], KEPT],
  [undefined, KEPT],
])(
  'a resource type of which the release has added the versions %j has the fate %j',
  (addedVersions, fate) => {
    expect(fateByRecord({ id: typeId('Acme.Data/queues'), addedVersions }, record, {})).toEqual(fate);
  },
);

test('a status that calls an untagged Radius resource its own does not get it deleted', () => {
  const context = { ownership: { owner: 'cluster/team/shop' } };
  const fateOf = (id) => fateByRecord({ id, owned: true }, {}, context);
  expect(fateOf('/planes/radius/local/resourceGroups/prod/providers/Acme.Data/queues/a')).toEqual({
    cause: 'this release no longer owns it',
  });
  expect(fateOf('/planes/kubernetes/local/namespaces/team/providers/core/ConfigMap/a')).toBe('delete');
});
