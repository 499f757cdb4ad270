import { expect, test } from '@jest/globals';
import { objectId } from '../pkg/kube/object-id.ts';
import { resourceId } from '../pkg/radius/ids.ts';
import { retains, retainWarnings } from './retain.ts';

const IDS = {
  db: resourceId({ group: 'g', type: 'Acme.Data/databases', name: 'index' }),
  web: resourceId({ group: 'g', type: 'Applications.Core/containers', name: 'web' }),
  bucket: '/planes/aws/aws/accounts/1/regions/eu/providers/AWS.S3/Bucket/files',
  secret: objectId({ group: 'core', kind: 'Secret', namespace: 'shop', name: 'pin' }),
};

test.each([
  ['Acme.Data/databases/*', ['db']],
  ['acme.data/DATABASES/index', ['db']],
  ['Acme.Data/databases', ['db']],
  ['Acme.Data/databases/', ['db']],
  ['Acme.Data/databases@2026-01-01', ['db']],
  ['Acme.Data/*', ['db']],
  ['Acme.Data', ['db']],
  ['AWS.S3/Bucket', ['bucket']],
  ['/planes/aws/**', ['bucket']],
  ['Secret', ['secret']],
  ['{Secret,*/containers}', ['web', 'secret']],
  ['**', ['db', 'web', 'bucket', 'secret']],
])('%s keeps %j, with no warning', (pattern, kept) => {
  expect(Object.keys(IDS).filter((name) => retains([pattern])(IDS[name]))).toEqual(kept);
  expect(retainWarnings([pattern], Object.values(IDS))).toEqual([]);
});

test('no pattern keeps nothing', () => {
  expect(Object.values(IDS).filter(retains(undefined))).toEqual([]);
});

test.each([
  ['index', 'did you mean Acme.Data/databases/index?'],
  ['databases/*', 'did you mean Acme.Data/databases?'],
  ['Acme.Data/database/*', 'did you mean Acme.Data/databases?'],
  ['Acme.Date/*/*', 'did you mean Acme.Data?'],
  ['Acme.Data/databases/indx', 'did you mean Acme.Data/databases/index?'],
  ['core/Secret', 'did you mean Secret?'],
  [IDS.db, 'did you mean Acme.Data/databases/index?'],
  ['Other.Data/things/a/b', 'write type/name'],
  ['Other.Data/a, Other.Data/b', 'write type/name'],
  ['orders', 'write type/name'],
])('%s keeps nothing, and the warning says: %s', (pattern, advice) => {
  expect(Object.values(IDS).filter(retains([pattern]))).toEqual([]);
  expect(retainWarnings([pattern], Object.values(IDS))).toEqual([
    expect.stringContaining(`the retain pattern "${pattern}" matches nothing: ${advice}`),
  ]);
});

test.each([
  'Applications.Datastores/*/*',
  'Radius.Data/*',
  'Acme.Data/queues',
  'PersistentVolumeClaim/*',
  '*/*/db',
])('%s guards what the release may come to have, so it gets no warning', (pattern) =>
  expect(retainWarnings([pattern], Object.values(IDS))).toEqual([]),
);
