import { afterEach, expect, jest, test } from '@jest/globals';
import { Backlog } from './backlog.ts';

afterEach(() => jest.useRealTimers());

function backlogOf(status) {
  const backlog = new Backlog();
  for (let operation = 0; operation < 10; operation++) backlog.note(String(operation), status);
  backlog.end('0');
  return backlog;
}

test('queued operations are a backlog until nothing has ended for ten seconds, and running ones are none', () => {
  jest.useFakeTimers();
  const [queued, running] = [backlogOf('Accepted'), backlogOf('Updating')];
  expect([queued.isMoving, running.isMoving]).toEqual([true, false]);
  jest.advanceTimersByTime(10_000);
  expect(queued.isMoving).toBe(false);
});
