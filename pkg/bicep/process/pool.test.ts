import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { PATIENCE_MS, Pool } from './pool.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

function open() {
  const workers = ['first', 'spare'].map((name) => ({ name, stop: jest.fn(() => Promise.resolve()) }));
  const pool = new Pool(workers);
  const started = [];
  const run = (owner, signal = new AbortController().signal) => {
    const { promise, resolve } = Promise.withResolvers();
    const result = pool.run(owner, ({ name }) => (started.push(`${owner} on ${name}`), promise), signal);
    return { result, finish: () => (resolve(), jest.advanceTimersByTimeAsync(0)) };
  };
  return { run, started, spare: workers[1] };
}

test('quick jobs share the first worker', async () => {
  const { run, started } = open();
  const [a] = [run('a'), run('b')];
  await jest.advanceTimersByTimeAsync(PATIENCE_MS - 1);
  await a.finish();
  expect(started).toEqual(['a on first', 'b on first']);
});

test('others get around a slow job, but its own owner waits, and the spare then stops', async () => {
  const { run, started, spare } = open();
  const [slow, own, other] = [run('a'), run('a'), run('b')];
  await jest.advanceTimersByTimeAsync(PATIENCE_MS);
  await other.finish();
  expect(started).toEqual(['a on first', 'b on spare']);
  expect(spare.stop).not.toHaveBeenCalled();
  await slow.finish();
  await own.finish();
  expect(started.slice(2)).toEqual(['a on first']);
  expect(spare.stop).toHaveBeenCalled();
});

test('a job whose caller has given up never starts', async () => {
  const { run, started } = open();
  const caller = new AbortController();
  const [a, b] = [run('a'), run('b', caller.signal)];
  caller.abort(new Error('gave up'));
  await expect(b.result).rejects.toThrow('gave up');
  await a.finish();
  expect(started).toEqual(['a on first']);
});
