import { expect, test } from '@jest/globals';
import { podTrouble } from './pod-trouble.ts';

const ago = (seconds) => new Date(Date.now() - seconds * 1000).toISOString();
const running = (seconds) => ({ running: { startedAt: ago(seconds) } });
const exit = (ranSeconds, exitCode = 3) => ({
  terminated: { exitCode, reason: 'Error', startedAt: ago(1000 + ranSeconds), finishedAt: ago(1000) },
});
const podWith = (status, container = {}, field = 'containerStatuses') => ({
  metadata: { name: 'web-1' },
  spec: { containers: [{ name: 'web', ...container }] },
  status: { [field]: [{ name: 'web', ...status }] },
});

test('a crashing container gives one message through all its states, and is hopeless from its second exit', () => {
  const troubles = [
    { state: exit(4) },
    { state: running(1), lastState: exit(4), ready: true },
    { state: exit(4), lastState: exit(4) },
    { state: { waiting: { reason: 'CrashLoopBackOff', message: 'back-off 10s' } }, lastState: exit(4) },
  ].map((status) => podTrouble(podWith(status)));
  expect(new Set(troubles.map(({ message }) => message))).toEqual(
    new Set(['pod web-1: container web exited with code 3 (Error), and has not stayed up since']),
  );
  expect(troubles.map(({ isHopeless }) => isHopeless)).toEqual([false, false, true, true]);
});

test.each([
  [4, 20, false],
  [4, 40, true],
  [90, 100, false],
  [90, 190, true],
  [86_400, 1, true],
])('after a run of %d s and %d s up again, a container is healthy: %s', (ran, up, isHealthy) => {
  const trouble = podTrouble(podWith({ state: running(up), lastState: exit(ran), ready: true }));
  expect(trouble === undefined).toBe(isHealthy);
});

test('an init container counts only until it has succeeded', () => {
  const troubleOf = (state) =>
    podTrouble(podWith({ state, lastState: exit(1) }, {}, 'initContainerStatuses'));
  expect(troubleOf(exit(1)).isHopeless).toBe(true);
  expect(troubleOf(exit(1, 0))).toBeUndefined();
});

test.each([
  [true, 'readiness probe (GET /ready on port 8080)'],
  [false, 'startup probe (a command)'],
])('a container that runs and has started (%s) is held by its %s', (started, probe) => {
  const probes = {
    readinessProbe: { httpGet: { path: '/ready?token=abc', port: 8080 } },
    startupProbe: { exec: { command: ['check', 'abc'] } },
  };
  expect(podTrouble(podWith({ state: running(5), ready: false, started }, probes))).toEqual({
    message: `pod web-1: container web has not passed its ${probe}`,
    isHopeless: false,
  });
});

test('a pod that finds no node says why', () => {
  const conditions = [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: 'no cpu' }];
  expect(podTrouble({ metadata: { name: 'web-1' }, status: { conditions } }).message).toBe(
    'pod web-1: Unschedulable: no cpu',
  );
});
