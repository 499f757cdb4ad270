import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { backoffDelay, DeadlineExceeded, sleep, unlessAborted, withDeadline } from './time.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

test('a deadline ends slow work, and leaves no timer', async () => {
  const outcome = withDeadline(100, new AbortController().signal, (signal) => sleep(200, signal)).catch(
    (error) => error,
  );
  await jest.advanceTimersByTimeAsync(100);
  expect(await outcome).toBeInstanceOf(DeadlineExceeded);
  expect(jest.getTimerCount()).toBe(0);
});

test("the caller's own abort is not mistaken for the deadline", async () => {
  const caller = new AbortController();
  const outcome = withDeadline(100, caller.signal, (signal) => unlessAborted(new Promise(() => {}), signal));
  caller.abort(new Error('stopped'));
  await expect(outcome).rejects.toThrow('stopped');
  expect(jest.getTimerCount()).toBe(0);
});

test('back-off stays at its bound after any number of failures', () => {
  expect([0, 1, 5000].map((failures) => backoffDelay({ minMs: 750, maxMs: 9000 }, failures))).toEqual([
    750, 1500, 9000,
  ]);
});
