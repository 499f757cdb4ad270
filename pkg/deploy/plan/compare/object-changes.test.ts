import { expect, test } from '@jest/globals';
import { Secret } from '../../../arm/value.ts';
import { objectChanges } from './object-changes.ts';

const id = (kind) => `/planes/kubernetes/local/namespaces/n/providers/core/${kind}/a`;
const entry = { id: '', apiVersion: 'v1' };

test('changed, drifted and dropped fields are shown, and those of others are not', () => {
  const record = {
    object: { data: { changed: '1', drifted: 'theirs', dropped: '1', added: '1' }, status: { phase: 'x' } },
    applied: { data: { changed: '1', dropped: '1' } },
  };
  expect(objectChanges(id('ConfigMap'), { data: { changed: '2', drifted: 'ours' } }, record, entry)).toEqual([
    { path: '/data/changed', before: '1', after: '2' },
    { path: '/data/drifted', before: 'theirs', after: 'ours' },
    { path: '/data/dropped', before: '1' },
  ]);
});

test("a Secret's old data is masked, even where the inventory does not know the key", () => {
  const object = { data: { changed: 'b2xk', dropped: 'b2xk', same: 'b2xk' } };
  const manifest = { data: { changed: new Secret('bmV3'), same: new Secret('b2xk') } };
  expect(objectChanges(id('Secret'), manifest, { object, applied: object }, entry)).toEqual([
    { path: '/data/changed', before: '(secure)', after: '(secure)' },
    { path: '/data/dropped', before: '(secure)' },
  ]);
});
