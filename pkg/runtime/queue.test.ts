import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { WorkQueue } from './queue.ts';
import { sleep } from '../base/time.ts';

beforeEach(() => void jest.useFakeTimers({ now: 0 }));
afterEach(() => void jest.useRealTimers());
const pass = (ms) => jest.advanceTimersByTimeAsync(ms);

/** `runs` holds `key@time` for each start. */
function startQueue({ takesMs = 0, concurrency = 2, next = () => ({ kind: 'none' }) } = {}) {
  const [runs, errors] = [[], []];
  const queue = new WorkQueue({
    concurrency,
    backoff: { minMs: 100, maxMs: 400 },
    onError: (key, error) => errors.push(`${key}: ${error.message}`),
    laneOf: (key) => key.split(':')[1] ?? '',
    async run(key, signal, startWaiting) {
      runs.push(`${key}@${Date.now()}`);
      if (key.startsWith('waits')) startWaiting(() => key === 'waits in line' && Date.now() < 9000);
      if (/^(waits|busy)/.test(key)) await sleep(60_000, signal);
      if (takesMs > 0) await sleep(takesMs, signal);
      return next(key, runs.length);
    },
  });
  return { queue, runs, errors, add: (...keys) => keys.forEach((key) => queue.add(key)) };
}

function started(options, ...keys) {
  const harness = startQueue(options);
  harness.add(...keys);
  harness.queue.start();
  return harness;
}

test('runs nothing before it starts, and then each waiting key once', async () => {
  const { queue, runs, add } = startQueue();
  add('a', 'b', 'a');
  await pass(5);
  expect(queue.depth).toBe(2);
  queue.start();
  await pass(1000);
  expect(runs).toEqual(['a@5', 'b@5']);
});

test('runs no more keys at once than it may', async () => {
  const { queue, runs } = started({ takesMs: 10 }, 'a', 'b', 'c');
  expect([queue.active, queue.depth]).toEqual([2, 1]);
  await pass(100);
  expect(runs).toEqual(['a@0', 'b@0', 'c@10']);
});

test('causes take turns, and a key that has two goes with the earlier turn, once', async () => {
  const { queue, runs } = started({ takesMs: 10, concurrency: 1 });
  for (const key of ['a1', 'a2', 'a3', 'a4', 'a5']) queue.add(key, 'large commit');
  for (const key of ['b1', 'b2']) queue.add(key, 'small commit');
  queue.add('a5');
  await pass(1000);
  expect(runs).toEqual(['a1@0', 'a2@10', 'b1@20', 'a5@30', 'a3@40', 'b2@50', 'a4@60']);
  expect(queue.depth).toBe(0);
});

test('a key added during its run runs once more afterwards, and holds up no other', async () => {
  const { runs, add } = started({ takesMs: 10 }, 'a');
  await pass(5);
  add('a', 'a', 'b');
  await pass(100);
  expect(runs).toEqual(['a@0', 'b@5', 'a@10']);
});

test('backs off up to its bound, and starts again after a change', async () => {
  const { runs, add } = started({ next: () => ({ kind: 'backoff' }) }, 'a');
  await pass(1150);
  add('a');
  await pass(100);
  expect(runs).toEqual(['a@0', 'a@100', 'a@300', 'a@700', 'a@1100', 'a@1150', 'a@1250']);
});

test('a result can lower the bound, and a success ends the back-off', async () => {
  const next = (_key, count) => (count === 3 ? { kind: 'after', ms: 1000 } : { kind: 'backoff', maxMs: 150 });
  const { runs } = started({ next }, 'a');
  await pass(1400);
  expect(runs).toEqual(['a@0', 'a@100', 'a@250', 'a@1250', 'a@1350']);
});

test('a run that throws is reported and backs off', async () => {
  const next = () => Promise.reject(new Error('broken'));
  const { runs, errors } = started({ next }, 'a');
  await pass(100);
  expect(runs).toEqual(['a@0', 'a@100']);
  expect(errors).toEqual(['a: broken', 'a: broken']);
});

test('a change replaces the timer, even while the key waits for a free worker', async () => {
  const next = (key) => (key === 'a' ? { kind: 'after', ms: 50 } : { kind: 'none' });
  const { runs, add } = started({ concurrency: 1, takesMs: 100, next }, 'a', 'b');
  await pass(120);
  add('a');
  await pass(240);
  expect(runs).toEqual(['a@0', 'b@100', 'a@200', 'a@350']);
});

test('a changed key goes before one whose timer fired', async () => {
  const { runs, add } = started(
    { concurrency: 1, takesMs: 100, next: () => ({ kind: 'after', ms: 10 }) },
    'a',
    'b',
  );
  await pass(150);
  add('c');
  await pass(160);
  expect(runs).toEqual(['a@0', 'b@100', 'c@200', 'a@300']);
});

test('a delay too long for a timer does not fire at once', async () => {
  const { runs } = started({ next: () => ({ kind: 'after', ms: 2 ** 40 }) }, 'a');
  await pass(60_000);
  expect(runs).toEqual(['a@0']);
});

test.each([
  ['lets a run finish', 500, 100, []],
  ['aborts a run that outlasts its patience', 30, 30, ['a: shutting down']],
])('a shutdown %s, and starts nothing more', async (_name, graceMs, stoppedAt, expectedErrors) => {
  const options = { concurrency: 1, takesMs: 100, next: () => ({ kind: 'backoff' }) };
  const { queue, runs, errors } = started(options, 'a', 'b');
  const stopped = queue.stop(graceMs).then(() => [Date.now(), jest.getTimerCount()]);
  await pass(1000);
  expect(await stopped).toEqual([stoppedAt, 0]);
  expect([runs, errors]).toEqual([['a@0'], expectedErrors]);
});

test('a run that only waits gives up its worker, and one that works does not', async () => {
  const { queue, runs, add } = started({ concurrency: 1 }, 'waits', 'busy', 'a');
  await pass(3000);
  add('waits');
  expect(queue.active).toBe(1);
  await pass(60_000);
  expect(runs).toEqual(['waits@0', 'busy@2000', 'a@62000', 'waits@62000']);
});

test('a run that waits in a backlog keeps its worker until that has gone', async () => {
  const { runs } = started({ concurrency: 1 }, 'waits in line', 'a');
  await pass(20_000);
  expect(runs).toEqual(['waits in line@0', 'a@10000']);
});

test('a lane whose workers are all stuck delays no other', async () => {
  const { runs } = started({}, 'busy1:far', 'busy2:far', 'a:far', 'b');
  await pass(1000);
  expect(runs).toEqual(['busy1:far@0', 'busy2:far@0', 'b@0']);
});

test('routine work leaves a worker free, and holds back while a change is served', async () => {
  const { queue, runs, add } = started({ concurrency: 3, takesMs: 100 });
  for (const key of ['r1', 'r2', 'r3', 'r4']) queue.addRoutine(key);
  await pass(50);
  add('change');
  await pass(500);
  expect(runs).toEqual(['r1@0', 'r2@0', 'change@50', 'r3@150', 'r4@150']);
});

test('neither a long change nor a stream of them stops routine work', async () => {
  const { queue, runs, add } = started({ concurrency: 4, takesMs: 600 }, 'busy');
  for (const key of ['r1', 'r2', 'r3']) queue.addRoutine(key);
  for (let count = 0; count < 6; count++) await pass(500).then(() => add(`change${count}`));
  expect(runs.filter((run) => run.startsWith('r'))).toEqual(['r1@0', 'r2@1000', 'r3@2000']);
});

test('a cancelled run is aborted', async () => {
  const { queue, errors } = started({}, 'busy');
  await pass(1);
  queue.cancel('busy', new Error('moved'));
  await pass(1);
  expect(errors).toEqual(['busy: moved']);
});
