import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { KubeError } from '../kube/client.ts';
import { Informer } from './informer.ts';
import { unlessAborted } from '../base/time.ts';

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
