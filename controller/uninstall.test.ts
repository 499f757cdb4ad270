import { expect, test } from '@jest/globals';
import { pino } from 'pino';
import { RADIUS_RELEASE } from '../api/names.ts';
import { goesWithUninstall } from './uninstall.ts';

const deletionTimestamp = '2027-01-01T00:00:00Z';
const labels = { 'app.kubernetes.io/part-of': 'flux' };

function ask(namespace, get) {
  const services = { kube: { get }, options: { namespace: 'gitops' }, log: pino({ enabled: false }) };
  const release = { metadata: { namespace, name: 'shop' } };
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
  expect(await ask(namespace, async (_kind, { name }) => ({ metadata: { ...objects[name] } }))).toBe(orphans);
});

test('an uninstall that has taken away the right to ask decides nothing', async () => {
  await expect(ask('team', () => Promise.reject(new Error('forbidden')))).rejects.toThrow('forbidden');
});
