import { expect, test } from '@jest/globals';
import { chooseVersion } from './rollback.ts';

const release = (ready, rollbackTo, versions = [5, 4, 3]) => ({
  metadata: { name: 'shop' },
  spec: { rollbackTo },
  status: {
    conditions: [{ type: 'Ready', status: ready }],
    history: versions.map((version) => ({ version })),
  },
});

test.each([
  ['a ready release goes to the version before', release('True'), undefined, 4],
  ['a failed one goes to the newest', release('False'), undefined, 5],
  ['so does one that is still rolling out', release('Unknown'), undefined, 5],
  ['a held one goes further back', release('True', 4), undefined, 3],
  ['a version that is given wins', release('False'), '3', 3],
])('%s', (_case, given, written, version) => {
  expect(chooseVersion(given, written)).toEqual({ version });
});

test.each([
  [release('True'), '9', 'has no version 9 (it has: 5, 4, 3)'],
  [release('True', 3), undefined, 'has no version before 3'],
  [release('False', undefined, []), undefined, 'has no history'],
])('a version that does not exist is refused (%#)', (given, written, message) => {
  expect(() => chooseVersion(given, written)).toThrow(message);
});
