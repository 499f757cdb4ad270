import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { rateLimited } from './rate-limit.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

function limitedBy(flags) {
  const [start, sentAt] = [performance.now(), []];
  const transport = rateLimited({ send: async () => sentAt.push(performance.now() - start) }, flags);
  const send = (count, signal = new AbortController().signal) =>
    void Promise.allSettled(Array.from({ length: count }, () => transport.send({ signal })));
  return { sentAt, send };
}

test('a burst goes at once, the rest at the rate, and a pause earns no more than one burst', async () => {
  const { sentAt, send } = limitedBy({ kubeApiQps: 10, kubeApiBurst: 2 });
  send(4);
  await jest.advanceTimersByTimeAsync(5000);
  send(3);
  await jest.advanceTimersByTimeAsync(5000);
  expect(sentAt).toEqual([0, 0, 100, 200, 5000, 5000, 5100]);
});

test('a request that gives up is not sent, and gives its turn back', async () => {
  const { sentAt, send } = limitedBy({ kubeApiQps: 10, kubeApiBurst: 1 });
  const impatient = new AbortController();
  send(50, impatient.signal);
  impatient.abort();
  await jest.advanceTimersByTimeAsync(0);
  send(1);
  await jest.advanceTimersByTimeAsync(10_000);
  expect(sentAt).toEqual([0, 100]);
});

test('without a rate nothing waits', () => {
  const { sentAt, send } = limitedBy({ kubeApiBurst: 1 });
  send(3);
  expect(sentAt).toEqual([0, 0, 0]);
});
