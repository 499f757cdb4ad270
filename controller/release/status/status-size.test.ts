import { expect, test } from '@jest/globals';
import { Journal } from '../../../pkg/deploy/inventory/journal.ts';
import { initialOutcome } from '../outcome.ts';
import { finalStatus, progressStatus } from './report.ts';
import { baselineRefusal, ETCD_BYTES, shortenStored, storedBytes } from './status-size.ts';
import { longEntries, worstOutcome } from '../testing/large-release.ts';

const now = new Date('2026-01-01T00:00:00Z');
const fresh = { metadata: { name: 'shop', generation: 1 }, spec: {}, status: { observedGeneration: -1 } };
const holding = (entries) => ({ ...fresh, status: { inventory: { version: 1, entries } } });
const intent = ({ id, apiVersion, files }) => ({ id, apiVersion, files });
const sorted = (entries) => new Journal({ entries }).entries();

function outcomeWith(release, entries, claims = []) {
  return {
    ...initialOutcome(release),
    journal: new Journal({ entries, claims }),
  };
}
const during = (release, outcome) => progressStatus(release, release.status, outcome, now);

function after(release, outcome) {
  const status = finalStatus(release, release.status, outcome, now);
  expect(storedBytes({ ...release, status })).toBeLessThan(ETCD_BYTES);
  return status;
}

test('text is measured and cut by the bytes that the API server stores', () => {
  expect(['a', 'é', '<', '\u0001', '"'].map((text) => storedBytes(text) - 2)).toEqual([1, 2, 6, 6, 2]);
  expect([shortenStored('abc', 3), shortenStored('<'.repeat(100), 21)]).toEqual(['abc', '<<…']);
});

test('2,000 long-named containers that all fail keep their whole inventory, and the files give way', () => {
  const entries = longEntries(2000);
  const outcome = worstOutcome(fresh, entries);
  outcome.files.slice(0, -1).forEach((file) => (file.failures = []));
  expect(during(fresh, outcome).inventory.entries).toHaveLength(2000);

  const status = after(fresh, outcome);
  expect(status.inventory).toMatchObject({ entries: sorted(entries), rendered: { generation: 1 } });
  expect(status.pendingPlan.covers).toHaveLength(2000);
  expect(status.deployments.at(-1)).toMatchObject({ path: entries.at(-1).files[0], state: 'Failed' });
  expect(status.warnings.at(-1)).toContain('lists only some files');
  expect(baselineRefusal(status, outcome.journal)).toBeUndefined();
});

test('an inventory is refused by the size that it will have, and nothing of it is stored', () => {
  const old = longEntries(3, 'old');
  const outcome = outcomeWith(holding(old), [...old, ...longEntries(3000).map(intent)]);
  expect(storedBytes(outcome.journal.entries())).toBeLessThan(1_200_000);
  expect(() => during(holding(old), outcome)).toThrow(/3003 resources needs \d+ KiB.*split the release/);

  const status = after(holding(old), outcome);
  expect(status.conditions[0]).toMatchObject({ type: 'Stalled', reason: 'LimitExceeded' });
  expect(status.inventory).toEqual({ version: 1, entries: old });
});

test('the first write is refused for what later ones would add', () => {
  const [first, ...later] = longEntries(3000).map(intent);
  const claims = later.map(({ id }) => id);
  expect(() => during(fresh, outcomeWith(fresh, [first], claims))).toThrow('3000 resources');
});

test('a large spec leaves less room', () => {
  const large = { ...fresh, spec: { parameters: { text: 'x'.repeat(500_000) } } };
  expect(() => during(large, outcomeWith(large, longEntries(2000)))).toThrow('that etcd leaves for it');
});

test('replacing every resource of a full release is refused with the way to do it', () => {
  const old = longEntries(2000, 'old');
  const entries = [...old.map((entry) => ({ ...entry, departing: true })), ...longEntries(2000).map(intent)];
  expect(() => during(holding(old), outcomeWith(holding(old), entries))).toThrow('remove the old resources');
});

test('a release that is over the limit already can still be updated', () => {
  const entries = longEntries(2200);
  expect(() => during(fresh, outcomeWith(fresh, entries))).toThrow('that etcd leaves for it');
  const release = holding(entries);
  expect(during(release, outcomeWith(release, entries)).inventory.entries).toEqual(sorted(entries));
});

test('claims that do not fit are dropped, and the release no longer vouches for what it declares', () => {
  const entries = longEntries(2000);
  const claims = longEntries(3000, 'new').map(({ id }) => id);
  const { inventory } = after(holding(entries), worstOutcome(holding(entries), entries, claims));
  expect(inventory).toEqual({ version: 1, entries: sorted(entries) });
});

test('what no one could foresee costs detail, and never an entry or the cover of a secret', () => {
  const intended = longEntries(2000);
  const entries = intended.map((entry, index) => ({
    ...entry,
    secretFields: Array.from({ length: 20 }, (_, field) => `/properties/secrets/${field}`),
    workloads: Array(index % 100 === 0 ? 200 : 1).fill(entry.workloads[0]),
  }));
  const outcome = outcomeWith(holding(intended), entries);
  const status = after(holding(intended), outcome);
  const { inventory } = status;
  expect(inventory.entries).toMatchObject(
    sorted(intended).map(({ id, files, fingerprint }) => ({ id, files, fingerprint, secretFields: [''] })),
  );
  expect(inventory.entries.filter(({ workloads }) => workloads?.length === 1)).toHaveLength(1980);
  expect(baselineRefusal(status, outcome.journal)).toMatchObject({
    kind: 'stalled',
    reason: 'LimitExceeded',
    message: expect.stringContaining('split the release'),
  });
});

test('the places of resources and the details of the history give way before any file does', () => {
  const entries = longEntries(1000);
  const bulk = 'x'.repeat(1_200_000);
  const history = [{ version: 2, previous: 1, causes: ['spec.path'] }];
  const files = [{ path: 'app.bicepparam', warnings: [], failures: [] }];
  const outcome = { ...outcomeWith(holding(entries), entries), files, history, locations: { web: bulk } };
  expect(after(holding(entries), outcome)).toMatchObject({ history, deployments: [{ state: 'Ready' }] });

  const status = after(holding(entries), { ...outcome, failedAttempts: [{ message: bulk }] });
  expect(status).toMatchObject({ deployments: [{ state: 'Ready' }], warnings: undefined });
  expect(status.history).toEqual([{ version: 2, previous: 1 }]);
});
