import { expect, test } from '@jest/globals';
import { failed, stalled, waiting } from '../../../pkg/base/failure.ts';
import { eventsOf } from './events.ts';
import { initialOutcome } from '../outcome.ts';
import { finalStatus, progressStatus } from './report.ts';
import { nextRun } from '../schedule.ts';

const [earlier, now] = [new Date('2026-01-01T00:00:00Z'), new Date('2026-01-02T00:00:00Z')];
const fresh = {
  metadata: { name: 'shop', generation: 1 },
  spec: { interval: '10m' },
  status: { observedGeneration: -1 },
};
const file = (path, ...failures) => ({ path, warnings: [], failures });

function outcome(release, revision, ...files) {
  return {
    ...initialOutcome(release),
    artifacts: [{ kind: 'GitRepository', name: 'git', artifact: { revision, digest: revision } }],
    files,
  };
}
const after = (release, result, time = earlier) => ({
  ...release,
  status: finalStatus(release, release.status, result, time),
});
const ready = after(fresh, outcome(fresh, 'r1', file('a')));
const summary = ({ conditions }) =>
  conditions.map(({ type, status, reason }) => `${type} ${status} ${reason}`);

test('the origin is that of what became ready, and the applied sources are those that run after any rollback', () => {
  const built = (revision) => [
    {
      kind: 'OCIRepository',
      name: 'oci',
      artifact: { revision, metadata: { 'org.opencontainers.image.revision': `origin of ${revision}` } },
    },
  ];
  const applied = ({ status }) => [status.lastAppliedOriginRevision, status.lastAppliedSources[0].revision];
  const second = after(ready, { ...outcome(ready, 'r2'), healthyArtifacts: built('r2') });
  const third = outcome(second, 'r3');
  const failures = [stalled('RetriesExceeded', '')];
  expect(applied(second)).toEqual(['origin of r2', 'r2']);
  expect(applied(after(second, { ...third, failures }))).toEqual(['origin of r2', 'r2']);
  const rolledBack = { ...third, healthyArtifacts: built('r1') };
  expect(applied(after(second, rolledBack))).toEqual(['origin of r1', 'r1']);
  expect(applied(after(second, { ...rolledBack, failures }))).toEqual(['origin of r2', 'r1']);
});

test('a stalled file outranks the others, which are named too, and keeps the applied revision', () => {
  const result = outcome(
    ready,
    'r2',
    file('a', waiting('DependencyNotReady', 'waits')),
    file('b', stalled('BuildFailed', 'broken')),
    file('c'),
  );
  const { status } = after(ready, result);
  expect(summary(status)).toEqual(['Stalled True BuildFailed', 'Ready False BuildFailed']);
  expect(status).toMatchObject({
    lastAppliedRevision: 'r1',
    lastAttemptedRevision: 'r2',
    conditions: [{ message: 'broken\nwaits' }, {}],
  });
  expect(status.deployments.map(({ state }) => state)).toEqual(['Waiting', 'Stalled', 'Ready']);
});

test('a generation is observed when it is ready or stalled, and not while it is retried', () => {
  const edited = { ...ready, metadata: { ...ready.metadata, generation: 2 } };
  const observed = (...failures) =>
    after(edited, outcome(edited, 'r1', file('a', ...failures))).status.observedGeneration;
  expect([
    observed(),
    observed(stalled('BuildFailed', 'x')),
    observed(failed('DeploymentFailed', 'x')),
  ]).toEqual([2, 2, 1]);
});

test('a retry leaves the failure in view, and a new revision replaces it', () => {
  const failing = after(ready, outcome(ready, 'r2', file('a', failed('DeploymentFailed', 'x'))));
  const during = (revision) =>
    summary(progressStatus(failing, failing.status, outcome(failing, revision), now));
  expect(during('r2')).toEqual(['Reconciling True ProgressingWithRetry', 'Ready False DeploymentFailed']);
  expect(during('r3')).toEqual(['Reconciling True Progressing', 'Ready Unknown Progressing']);
});

test('a quiet run changes no status and raises no event', () => {
  const result = outcome(ready, 'r1', file('a'));
  const { status } = after(ready, result, now);
  expect(status).toEqual(ready.status);
  expect(eventsOf(ready, result, status)).toEqual([]);
});

test('a stall is announced once, and a failure at each attempt', () => {
  const repeated = (failure) => {
    const first = after(ready, outcome(ready, 'r2', file('a', failure)));
    const again = outcome(first, 'r2', file('a', failure));
    return eventsOf(first, again, after(first, again).status).map(({ type, reason }) => `${type} ${reason}`);
  };
  expect(repeated(stalled('BuildFailed', 'x'))).toEqual([]);
  expect(repeated(failed('DeploymentFailed', 'x'))).toEqual(['Warning DeploymentFailed']);
});

test('messages and warnings of thousands of files stay within a budget, and show no secret', () => {
  const long = `hunter2 ${'x'.repeat(3000)}`;
  const files = Array.from({ length: 2000 }, (_, index) => ({
    ...file(`f${index}`, stalled('BuildFailed', long + index)),
    warnings: [long],
  }));
  const json = JSON.stringify(
    after(ready, { ...outcome(ready, 'r2', ...files), secrets: ['hunter2'] }).status,
  );
  expect(json.length).toBeLessThan(300_000);
  expect(json).not.toContain('hunter2');
});

test.each([
  [[], undefined, { kind: 'after', ms: 600_000 }],
  [[stalled('BuildFailed', '')], '1m', { kind: 'after', ms: 600_000 }],
  [[stalled('BuildFailed', ''), failed('DeploymentFailed', '')], '1m', { kind: 'after', ms: 60_000 }],
  [[failed('DeploymentFailed', '')], undefined, { kind: 'backoff', maxMs: 600_000 }],
  [
    [waiting('DependencyNotReady', ''), failed('RadiusUnavailable', '')],
    '5m',
    { kind: 'backoff', maxMs: 30_000 },
  ],
])('after %j with retryInterval %s, the next run is %j', (failures, retryInterval, next) => {
  const release = { spec: { interval: '10m', retryInterval } };
  expect(nextRun(release, failures, { requeueDependency: 30_000, intervalJitterPercentage: 0 })).toEqual(
    next,
  );
});

test('a report goes through its secrets once, however many warnings it masks', () => {
  let reads = 0;
  const secrets = { [Symbol.iterator]: () => (reads++, ['hunter2'].values()) };
  const warnings = Array.from({ length: 600 }, (_, index) => `hunter2 is not used in line ${index}`);
  const { status } = after(ready, { ...outcome(ready, 'r2', { ...file('a'), warnings }), secrets });
  expect([status.deployments[0].warnings.at(-1), reads]).toEqual(['(secure) is not used in line 599', 1]);
});
