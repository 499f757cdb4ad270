import { setImmediate } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { SharedReads } from './shared-reads.ts';

test('callers that arrive during a read share the next one, whichever of them gives up', async () => {
  const [reads, shared, impatient] = [[], new SharedReads(), new AbortController()];
  const get = (signal = new AbortController().signal) =>
    shared.get('key', () => reads[reads.push(Promise.withResolvers()) - 1].promise, signal);
  const first = get();
  await setImmediate();
  const later = [get(impatient.signal), get(), get()];
  const results = Promise.allSettled([first, ...later]);
  impatient.abort('gone');
  reads[0].reject('old');
  await setImmediate();
  reads[1].resolve('new');
  expect((await results).map(({ value, reason }) => value ?? reason)).toEqual(['old', 'gone', 'new', 'new']);
  expect(reads).toHaveLength(2);
});
