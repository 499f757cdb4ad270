import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { withOwnerTag, withWriteTag, writeTagsOf } from '../../radius/tags.ts';
import { endRadiusWait } from './end-wait.ts';

beforeEach(() => void jest.useFakeTimers({ now: 0 }));
afterEach(() => void jest.useRealTimers());

const PROVIDER = '/planes/radius/local/resourceGroups/g/providers/Applications.Core';
const [WEB, APP] = [`${PROVIDER}/containers/web`, `${PROVIDER}/applications/app`];

function recordOf({ owner = 'ours', write = 'first', provisioningState = 'Updating' } = {}) {
  const record = withOwnerTag({ properties: { application: APP, provisioningState } }, owner);
  return write ? withWriteTag(record, write) : record;
}

function pod(name, { ageMs = 60_000, spec = { nodeName: 'node' }, ready = 'False' } = {}) {
  const metadata = { name, creationTimestamp: new Date(-ageMs).toISOString() };
  return { metadata, spec, status: { conditions: [{ type: 'Ready', status: ready }] } };
}

/** Starts to end the wait for `web`. Radius misses every delete, unless the test changes the record. */
function start(pods, { record = recordOf(), entry = {} } = {}) {
  const { signal } = new AbortController();
  const world = { record, entry, deleted: [], hasEnded: false };
  const exists = ({ metadata }) => !world.deleted.includes(metadata.name);
  const application = { properties: { status: { compute: { namespace: 'shop' } } } };
  const round = {
    observer: {
      signal,
      forget() {},
      read: async (id) => ({ record: id === APP ? application : world.record }),
    },
    workloads: {
      forget() {},
      hasPod: async (each) => exists(each),
      currentPods: async () => pods.filter(exists),
    },
    inventory: new Map([[WEB, entry]]),
    ownership: { owner: 'ours' },
  };
  const writer = {
    journal: { progressed: (_id, fields) => Object.assign(entry, fields), save: async () => {} },
    workloads: { deletePod: async ({ metadata }) => world.deleted.push(metadata.name) > 0 },
  };
  const inputWatch = { signal, check() {} };
  void endRadiusWait({ id: WEB }, { round, writer, inputWatch }).then(() => (world.hasEnded = true));
  return world;
}

async function outcomeOf(world, afterMs = 60_000) {
  await jest.advanceTimersByTimeAsync(afterMs);
  return { deleted: world.deleted, hasEnded: world.hasEnded };
}

test('a pod is left alone until it is ten seconds old', async () => {
  const world = start([pod('young', { ageMs: 0 })]);
  expect(await outcomeOf(world, 9999)).toEqual({ deleted: [], hasEnded: false });
  expect(await outcomeOf(world, 1000)).toEqual({ deleted: ['young'], hasEnded: true });
});

test('a pod that is ready, or on no node, is left alone', async () => {
  const world = start([pod('ready', { ready: 'True' }), pod('unscheduled', { spec: {} }), pod('stuck')]);
  expect(await outcomeOf(world)).toEqual({ deleted: ['stuck'], hasEnded: true });
});

test('at most three pods are deleted for one write, and no more in a later run', async () => {
  const world = start(['a', 'b', 'c', 'd'].map((name) => pod(name)));
  expect(await outcomeOf(world)).toEqual({ deleted: ['a', 'b', 'c'], hasEnded: true });
  expect(await outcomeOf(start([pod('d')], { entry: world.entry }))).toEqual({ deleted: [], hasEnded: true });
});

test('an earlier write that was interrupted does not spare the pods of this one', async () => {
  const [interrupted] = writeTagsOf(recordOf({ write: 'earlier' }));
  const world = start([pod('a')], { entry: { interrupted } });
  expect(await outcomeOf(world)).toEqual({ deleted: ['a'], hasEnded: true });
});

test.each([
  ["is another release's", { owner: 'theirs' }],
  ['has no write tag', { write: '' }],
  ['has ended', { provisioningState: 'Failed' }],
])('no pod is deleted for a write that %s', async (_name, fields) => {
  const world = start([pod('a')], { record: recordOf(fields) });
  expect(await outcomeOf(world)).toEqual({ deleted: [], hasEnded: true });
});

test.each([
  ['Radius has ended the operation', { provisioningState: 'Failed' }],
  ['another write has taken its place', { write: 'second' }],
])('no further pod is deleted once %s', async (_name, fields) => {
  const world = start([pod('a'), pod('b')]);
  await jest.advanceTimersByTimeAsync(0);
  world.record = recordOf(fields);
  expect(await outcomeOf(world)).toEqual({ deleted: ['a'], hasEnded: true });
});
