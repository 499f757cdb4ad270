import { expect, test } from '@jest/globals';
import { chooseVersion } from './rollback.ts';

const entry = (version, fields) => ({
  version,
  revision: `commit ${version}`,
  digest: `digest ${version}`,
  previous: version - 1,
  ...fields,
});
const release = (ready, { rollbackTo, history = [5, 4, 3].map((each) => entry(each)), ...status } = {}) => ({
  metadata: { name: 'shop' },
  spec: { rollbackTo },
  status: { conditions: [{ type: 'Ready', status: ready }], history, ...status },
});
const ofOneCommit = (fields) => [entry(5, { revision: 'commit 4', ...fields }), entry(4), entry(3)];

test.each([
  ['a ready release goes to the version before', release('True'), 4],
  ['a failed one goes to the newest', release('False', { lastAttemptedDigest: 'new' }), 5],
  ['so does one that is still rolling out', release('Unknown', { lastAttemptedDigest: 'new' }), 5],
  ['so does one whose new inputs have not rendered', release('False'), 5],
  ['a version that has turned unhealthy is undone', release('False', { lastAttemptedDigest: 'digest 5' }), 4],
  [
    'but not one that waits for its inputs',
    release('False', {
      lastAttemptedDigest: 'digest 5',
      conditions: [{ type: 'Ready', status: 'False', reason: 'DependencyNotReady' }],
    }),
    5,
  ],
  ['a held one goes further back', release('True', { rollbackTo: 4, runningVersion: 4 }), 3],
  [
    'also if the held version has turned unhealthy',
    release('False', { rollbackTo: 4, runningVersion: 4 }),
    3,
  ],
  ['a hold that has failed is undone', release('False', { rollbackTo: 3, runningVersion: 5 }), 5],
  [
    'the version that a hold has fled is passed over',
    release('True', { history: [entry(5, { previous: 3 }), entry(4), entry(3)] }),
    3,
  ],
  [
    'so is the one that a revert has only repeated',
    release('True', {
      history: [entry(5, { previous: 3, digest: 'digest 3' }), entry(4), entry(3), entry(2)],
    }),
    2,
  ],
  ['a change without a commit is undone alone', release('True', { history: ofOneCommit() }), 4],
  [
    'half a commit, as the first controller stored it, is passed over',
    release('True', { history: ofOneCommit({ previous: undefined }) }),
    3,
  ],
  [
    'unless there is no earlier commit',
    release('True', { history: ofOneCommit({ previous: undefined }).slice(0, 2) }),
    4,
  ],
])('%s', (_case, given, version) => {
  expect(chooseVersion(given, undefined).version).toBe(version);
});

test('a version that is given wins', () => {
  expect(chooseVersion(release('False'), '3').version).toBe(3);
});

test.each([
  [release('True'), '9', 'has no version 9 (it has: 5, 4, 3)'],
  [release('True', { rollbackTo: 3 }), undefined, 'has no version before 3'],
  [release('False', { history: [] }), undefined, 'has no history'],
])('a version that does not exist is refused (%#)', (given, written, message) => {
  expect(() => chooseVersion(given, written)).toThrow(message);
});
