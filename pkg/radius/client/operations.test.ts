import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { Operations } from './operations.ts';

let operations, end;
beforeEach(() => {
  jest.useFakeTimers();
  [operations, end] = [new Operations(), new AbortController()];
});
afterEach(() => {
  end.abort();
  jest.useRealTimers();
});

/** Gives the times at which it is polled. */
function start({ kind = 'PUT a', status = 'Updating', takesMs = Infinity, cue = undefined } = {}) {
  const [since, polls] = [Date.now(), []];
  const check = () => {
    polls.push(Date.now() - since);
    return Promise.resolve({ status: polls.at(-1) >= takesMs ? 'Succeeded' : status });
  };
  operations.follow(kind, check, end.signal, cue).catch(() => undefined);
  return polls;
}

async function lastOf(count, options) {
  let polls;
  for (let run = 0; run < count; run++) {
    polls = start(options);
    await jest.advanceTimersByTimeAsync(options.takesMs * 2 + 500);
  }
  return polls;
}

test('many young operations share their polls, and old ones do not slow a new one', async () => {
  const crowd = Array.from({ length: 50 }, () => start());
  await jest.advanceTimersByTimeAsync(2000);
  expect(crowd.flat().length).toBeLessThanOrEqual(2000 / 20);

  await jest.advanceTimersByTimeAsync(60_000);
  const late = start();
  await jest.advanceTimersByTimeAsync(140);
  expect(late).toEqual([100, 120, 140]);
});

test('the first poll moves to just before the time that its kind takes, and back', async () => {
  expect(await lastOf(1, { takesMs: 250 })).toHaveLength(9);
  expect(await lastOf(10, { takesMs: 250 })).toHaveLength(3);
  expect((await lastOf(1, { kind: 'PUT b', takesMs: 250 }))[0]).toBe(100);
  expect((await lastOf(10, { takesMs: 60_000 }))[0]).toBe(300);
  expect(await lastOf(10, { takesMs: 50 })).toEqual([100]);
});

test.each([
  [200, 230, [220, 240]],
  [undefined, 230, [500]],
])('with a cue at %s ms, an operation of %d ms is polled at %j', async (cueMs, takesMs, expected) => {
  const cue = new Promise((resolve) => cueMs && setTimeout(resolve, cueMs));
  const polls = start({ takesMs, cue });
  await jest.advanceTimersByTimeAsync(1000);
  expect(polls).toEqual(expected);
});

test('a cue ends a long pause', async () => {
  const polls = start({ takesMs: 60_010, cue: new Promise((resolve) => setTimeout(resolve, 60_000)) });
  await jest.advanceTimersByTimeAsync(70_000);
  expect(polls.at(-1)).toBe(60_020);
});

test.each([
  ['Accepted', true],
  ['Updating', false],
])(
  'ten operations that are %s are a moving queue: %s, until none has ended for ten seconds',
  async (status, isQueue) => {
    for (let count = 0; count < 10; count++) start({ status });
    start({ takesMs: 0 });
    await jest.advanceTimersByTimeAsync(1000);
    expect(operations.hasMovingQueue).toBe(isQueue);
    await jest.advanceTimersByTimeAsync(10_000);
    expect(operations.hasMovingQueue).toBe(false);
  },
);
