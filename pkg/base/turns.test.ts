import { expect, test } from '@jest/globals';
import { Turns } from './turns.ts';

test('work waits only for its own key, and work that was aborted while it waited never runs', async () => {
  const [turns, { signal }, impatient] = [new Turns(), new AbortController(), new AbortController()];
  const ran = [];
  const slow = Promise.withResolvers();
  const first = turns.take('a', signal, () => slow.promise);
  const aborted = turns.take('a', impatient.signal, async () => ran.push('aborted'));
  const last = turns.take('a', signal, async () => ran.push('last'));
  await turns.take('b', signal, async () => ran.push('other key'));
  impatient.abort(new Error('gave up'));
  await expect(aborted).rejects.toThrow('gave up');
  expect(ran).toEqual(['other key']);

  slow.reject(new Error('broke'));
  await expect(first).rejects.toThrow('broke');
  await last;
  expect(ran).toEqual(['other key', 'last']);
});
