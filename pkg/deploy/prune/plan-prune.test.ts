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
