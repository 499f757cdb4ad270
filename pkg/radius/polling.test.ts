import { afterEach, expect, jest, test } from '@jest/globals';
import { pollDelay, Poller } from './polling.ts';

afterEach(() => jest.useRealTimers());

test('polling starts when Radius may have begun, is fast then, and slows down', () => {
  expect([0, 100, 800, 8000, 3_600_000].map(pollDelay)).toEqual([100, 20, 100, 1000, 5000]);
});

test('many young operations share their polls, and old ones do not slow a new one', async () => {
  jest.useFakeTimers();
  const [poller, end] = [new Poller(), new AbortController()];
  const start = () => {
    const check = jest.fn(() => Promise.resolve(undefined));
    poller.poll(check, end.signal).catch(() => undefined);
    return check;
  };
  const crowd = Array.from({ length: 50 }, start);
  await jest.advanceTimersByTimeAsync(2000);
  expect(crowd.flatMap(({ mock }) => mock.calls).length).toBeLessThanOrEqual(2000 / 20);

  await jest.advanceTimersByTimeAsync(60_000);
  const late = start();
  await jest.advanceTimersByTimeAsync(140);
  expect(late).toHaveBeenCalledTimes(3);
  end.abort();
});
