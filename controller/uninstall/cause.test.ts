import { expect, test } from '@jest/globals';
import { pino } from 'pino';
import { RADIUS_RELEASE } from '../../api/names.ts';
import { goesWithUninstall } from './cause.ts';

const deletionTimestamp = '2027-01-01T00:00:00Z';
const labels = { 'app.kubernetes.io/part-of': 'flux' };

function ask(namespace, get, more = {}) {
  const services = { kube: { get }, options: { namespace: 'gitops' }, log: pino({ enabled: false }) };
  const release = { metadata: { namespace, name: 'shop', ...more } };
  return goesWithUninstall(RADIUS_RELEASE, release, services, new AbortController().signal);
}

test.each([
  ['team', { 'radiusreleases.radius.contrib.fluxcd.io': { deletionTimestamp } }, true],
  ['team', { 'radiuscredentials.radius.contrib.fluxcd.io': { deletionTimestamp } }, false],
  ['gitops', { gitops: { deletionTimestamp } }, true],
  ['flux-system', { 'flux-system': { deletionTimestamp } }, true],
  ['flux', { flux: { deletionTimestamp, labels } }, true],
  ['team', { team: { deletionTimestamp } }, false],
  ['flux-system', { 'flux-system': { labels } }, false],
  ['gitops', {}, false],
])('a release in %s, beside %j, orphans: %s', async (namespace, objects, orphans) => {
  expect(await ask(namespace, async (_kind, { name }) => ({ metadata: { name, ...objects[name] } }))).toBe(
    orphans,
  );
});

const APPLIED_FROM = 'kustomize.toolkit.fluxcd.io/namespace';

test.each([
  ['flux-system', { 'flux-system': { deletionTimestamp } }, true],
  ['flux-system', { 'flux-system': {}, team: { deletionTimestamp } }, false],
  ['platform', { platform: { deletionTimestamp } }, false],
  // A tenant that labels its namespace as Flux's has no say over what it has not applied.
  ['flux-system', { tenant: { deletionTimestamp, labels } }, false],
])('a release that was applied from %s, beside %j, orphans: %s', async (from, objects, orphans) => {
  const get = async (_kind, { name }) => ({ metadata: { name, ...objects[name] } });
  expect(await ask('team', get, { labels: { [APPLIED_FROM]: from } })).toBe(orphans);
});

test.each([
  ['is there', { creationTimestamp: '2026-01-01T00:00:00Z' }, false],
  ['is being deleted', { creationTimestamp: '2026-01-01T00:00:00Z', deletionTimestamp }, true],
  ['has gone', undefined, true],
  ['has been installed anew', { creationTimestamp: '2026-03-01T00:00:00Z' }, true],
])('the release of a labelled source whose CRD %s', async (_state, metadata, orphans) => {
  const get = async (_kind, { name }) =>
    name === 'buckets.source.toolkit.fluxcd.io' ? metadata && { metadata } : { metadata: {} };
  const ownerReferences = [{ kind: 'Bucket', name: 'shop', controller: true }];
  expect(await ask('team', get, { ownerReferences, creationTimestamp: '2026-02-01T00:00:00Z' })).toBe(
    orphans,
  );
});

test('an uninstall that has taken away the right to ask decides nothing', async () => {
  await expect(ask('team', () => Promise.reject(new Error('forbidden')))).rejects.toThrow('forbidden');
});
