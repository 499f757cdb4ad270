import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { KubeError } from '../kube/client.ts';
import { Informer } from './informer.ts';
import { sleep, unlessAborted } from '../base/time.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

const object = (name, resourceVersion) => ({ metadata: { name, uid: name, resourceVersion } });
const version = (each) => each && `${each.metadata.name}${each.metadata.resourceVersion}`;

/** Plays the answers in turn. A watch without an error, or without an answer, goes silent. */
async function follow(lists, watches, ms = 10_000) {
  const seen = { changes: [], watchedFrom: [], errors: [] };
  const client = {
    async list() {
      const answer = lists.shift();
      if (answer instanceof Error) throw answer;
      return answer;
    },
    async *watch(_kind, _selection, { resourceVersion }, signal) {
      seen.watchedFrom.push(resourceVersion);
      for (const event of watches.shift() ?? []) {
        if (event instanceof Error) throw event;
        yield event;
      }
      await unlessAborted(new Promise(() => {}), signal);
    },
  };
  const informer = new Informer(client, {}, { onError: ({ message }) => seen.errors.push(message) });
  informer.onChange((before, after) => seen.changes.push([version(before), version(after)]));
  const stop = new AbortController();
  const running = informer.run(stop.signal);
  await jest.advanceTimersByTimeAsync(ms);
  stop.abort();
  await Promise.all([running, informer.synced]);
  return seen;
}

test('a kind counts as missing from a list that does not find it, until one does', async () => {
  const lists = [new KubeError(404, 'not found'), { items: [], resourceVersion: '1' }];
  const client = {
    list: async () => (lists[0] instanceof Error ? Promise.reject(lists.shift()) : lists[0]),
    watch: (_kind, _selection, _from, signal) => ({
      [Symbol.asyncIterator]: () => ({ next: () => unlessAborted(new Promise(() => {}), signal) }),
    }),
  };
  const informer = new Informer(client, {}, { onError: () => {} });
  const stop = new AbortController();
  const running = informer.run(stop.signal);
  await informer.synced;
  expect(informer.isKindMissing).toBe(true);
  await jest.advanceTimersByTimeAsync(1000);
  expect(informer.isKindMissing).toBe(false);
  stop.abort();
  await running;
});

test('a silent watch is replaced from the last version seen, bookmarks included', async () => {
  const events = [
    { type: 'ADDED', object: object('a', '2') },
    { type: 'BOOKMARK', object: object('', '9') },
  ];
  expect(await follow([{ items: [], resourceVersion: '1' }], [events], 70_000)).toEqual({
    changes: [[undefined, 'a2']],
    watchedFrom: ['1', '9'],
    errors: ['no answer within 65 s'],
  });
});

test.each([
  ['an expired version', new KubeError(410, 'gone'), []],
  ['a restart', new Error('reset'), ['reset']],
])('after %s it lists again, and tells only what changed meanwhile', async (_name, error, errors) => {
  const lists = [
    { items: [object('a', '1'), object('b', '1'), object('c', '1')], resourceVersion: '1' },
    { items: [object('a', '1'), object('b', '5')], resourceVersion: '5' },
  ];
  const seen = await follow(lists, [[error]]);
  expect(seen.changes.slice(3)).toEqual([
    ['c1', undefined],
    ['b1', 'b5'],
  ]);
  expect(seen.errors).toEqual(errors);
});

test('a kind that is not installed is empty until it is', async () => {
  const lists = [new KubeError(404, 'no such kind'), { items: [object('a', '1')], resourceVersion: '1' }];
  expect(await follow(lists, [])).toMatchObject({ changes: [[undefined, 'a1']], errors: [] });
});

/** When each list and each watch began, if the server answers them as `client` does. */
async function requestTimes(client, ms) {
  const [start, stop] = [Date.now(), new AbortController()];
  const seen = { lists: [], watches: [], errors: [] };
  const timed = {
    list: (_kind, _selection, signal) => (seen.lists.push(Date.now() - start), client.list(signal)),
    async *watch(_kind, _selection, _from, signal) {
      seen.watches.push(Date.now() - start);
      yield* await client.watch(signal);
    },
  };
  const informer = new Informer(timed, {}, { onError: ({ message }) => seen.errors.push(message) });
  const running = informer.run(stop.signal);
  await jest.advanceTimersByTimeAsync(ms);
  stop.abort();
  await running;
  return seen;
}

const emptyList = async () => ({ items: [], resourceVersion: '1' });
const failAfter = (ms, error) => (signal) => sleep(ms, signal).then(() => Promise.reject(error));

test('a watch that a busy server turns away is resumed when the server says, with no list and no report', async () => {
  const watch = failAfter(0, new KubeError(429, 'busy', 30_000));
  const { lists, watches, errors } = await requestTimes({ list: emptyList, watch }, 70_000);
  expect([lists, watches.map((ms) => Math.floor(ms / 1000)), errors]).toEqual([[0], [0, 30, 60], []]);
});

test('a server that keeps turning the watch away is reported', async () => {
  const seen = await requestTimes(
    { list: emptyList, watch: failAfter(0, new KubeError(429, 'busy')) },
    120_000,
  );
  expect([seen.lists, seen.errors[0]]).toEqual([[0], 'busy']);
});

test.each([
  ['list', 1100, { list: failAfter(1100, new KubeError(500, 'slow')) }],
  ['list', 30_000, { list: failAfter(30_000, new KubeError(500, 'slow')) }],
  ['watch', 1100, { list: emptyList, watch: failAfter(1100, new Error('reset')) }],
])('a %s that fails after %d ms backs off', async (_name, ms, client) => {
  const { lists } = await requestTimes(client, 400_000);
  expect(lists.at(-1) - lists.at(-2) - ms).toBeGreaterThanOrEqual(8000);
});

test('a watch that had been working is followed by a list at once', async () => {
  const { lists } = await requestTimes(
    { list: emptyList, watch: failAfter(30_000, new Error('reset')) },
    400_000,
  );
  expect(lists.at(-1) - lists.at(-2)).toBeLessThan(31_000);
});
