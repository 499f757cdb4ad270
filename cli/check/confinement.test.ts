import { expect, test } from '@jest/globals';
import { BICEP_CONFINEMENT, CONFINED } from '../../api/names.ts';
import { judgeConfinement } from './confinement.ts';

const lease = (note, holderIdentity = 'a') => ({
  metadata: { annotations: { [BICEP_CONFINEMENT]: note } },
  spec: { holderIdentity },
});

test.each([
  [
    'every leader is confined',
    [lease(CONFINED), lease(CONFINED), lease(undefined)],
    /^success the kernel confines/,
  ],
  [
    'one shard is not',
    [lease(CONFINED), lease('no Landlock')],
    /^warning .*\(no Landlock\): it needs Linux 5.13/,
  ],
  ['the leader has resigned', [lease(CONFINED, '')], /^warning it is not known/],
  ['there is no Lease', [], /^warning it is not known/],
])('when %s', (_name, leases, expected) => {
  expect(judgeConfinement(leases).map(({ level, message }) => `${level} ${message}`)).toEqual([
    expect.stringMatching(expected),
  ]);
});
