import { expect, test } from '@jest/globals';
import { radiusUnavailable } from '../../pkg/radius/errors.ts';
import { groupId, resourceId } from '../../pkg/radius/ids.ts';
import { forecastDeletion } from './delete-forecast.ts';

const TYPES = {
  app: 'Applications.Core/applications',
  web: 'Applications.Core/containers',
  db: 'Applications.Datastores/redisCaches',
};
const idOf = (name) => resourceId({ group: 'shop', type: TYPES[name] ?? TYPES.web, name });
const [APP, WEB, DB] = Object.entries(TYPES).map(([name, type]) => `${type}/${name}`);
const ALL = 'its 3 resources in the Radius group shop';

function release(name, spec, status) {
  return {
    metadata: { namespace: 'apps', name, uid: name, generation: 1 },
    spec: { sourceRef: { kind: 'GitRepository', name }, group: 'shop', prune: true, ...spec },
    status,
  };
}

function record(name, properties = {}, tags = {}) {
  return { id: idOf(name), properties, tags: { 'flux-radius-owner': 'here/apps/shop', ...tags } };
}

/** The lines of each message for the release `shop`, whose container belongs to its application and uses its cache. */
async function forecast({ spec, others = [], records: changed, get } = {}) {
  const records = Object.values({
    group: { id: groupId('shop'), tags: { 'flux-radius-owner': 'here/apps/shop' } },
    app: record('app'),
    web: record('web', { application: idOf('app'), connections: { db: { source: idOf('db') } } }),
    db: record('db'),
    ...changed,
  }).filter(Boolean);
  const entries = [groupId('shop'), ...Object.keys(TYPES).map(idOf)].map((id) => ({ id, apiVersion: 'v' }));
  const shop = release('shop', spec, { inventory: { version: 1, entries } });
  const radius = {
    async get({ id }) {
      get?.(id);
      const found = records.find((each) => each.id === id);
      return found && { record: found };
    },
    list: async ({ type }) => records.filter(({ id }) => id.includes(`/${type}/`)),
    items: async () => records,
    types: async () => Object.values(TYPES).map((type) => ({ type, apiVersion: 'v' })),
  };
  const world = {
    radius,
    kube: { list: async () => ({ items: [] }) },
    identity: { clusterId: 'here' },
    trust: { trustedNamespaces: ['*'] },
    releases: async () => [shop, ...others],
  };
  const messages = await forecastDeletion(shop, world, new AbortController().signal);
  return messages.map((message) => message.split('\n'));
}

test('each resource that will be deleted is named', async () => {
  expect(await forecast()).toEqual([[`${ALL} will be deleted:`, APP, WEB, DB]]);
});

test('what retain keeps stays, and so does all that it needs', async () => {
  expect(await forecast({ spec: { retain: ['Applications.Core/containers/*'] } })).toEqual([
    [
      `${ALL} will stay:`,
      `${WEB}: retain keeps it`,
      `${APP}: ${WEB} refers to it and is kept`,
      `${DB}: ${WEB} refers to it and is kept`,
    ],
  ]);
});

test.each([
  [{ 'flux-radius-prune': 'disabled' }, 'it is tagged flux-radius-prune: disabled'],
  [{ 'flux-radius-owner': 'here/apps/other' }, 'this release no longer owns it'],
])('a resource with the tags %j stays', async (tags, cause) => {
  expect(await forecast({ records: { db: record('db', {}, tags) } })).toEqual([
    [`2 of ${ALL} will be deleted:`, APP, WEB],
    [`1 of ${ALL} will stay:`, `${DB}: ${cause}`],
  ]);
});

test('no delete is promised for what another release declares', async () => {
  const inventory = { entries: [], claims: Object.keys(TYPES).map(idOf), rendered: { digests: [] } };
  expect(await forecast({ others: [release('heir', {}, { inventory })] })).toEqual([
    [`${ALL} will stay:`, ...[APP, WEB, DB].map((name) => `${name}: the release apps/heir uses it`)],
  ]);
});

test('a new release of the group holds the deletes', async () => {
  expect(await forecast({ others: [release('new')] })).toEqual([
    [
      `${ALL} will be deleted later, and the release stays until then:`,
      APP,
      WEB,
      DB,
      expect.stringContaining('nothing is deleted until the release apps/new has rendered'),
    ],
  ]);
});

test("someone else's resource holds the delete of what it refers to", async () => {
  const user = { id: idOf('user'), properties: { connections: { db: { source: idOf('db') } } } };
  expect(await forecast({ records: { user } })).toEqual([
    [`2 of ${ALL} will be deleted:`, APP, WEB],
    [
      `1 of ${ALL} will be deleted later, and the release stays until then:`,
      DB,
      expect.stringContaining('containers/user refers to it'),
    ],
  ]);
});

test('a resource that is gone does not count as deleted', async () => {
  expect(await forecast({ records: { web: undefined } })).toEqual([
    [`2 of ${ALL} will be deleted:`, APP, DB],
    [`1 of ${ALL} cannot be found any more:`, WEB],
  ]);
});

test('a failed read promises neither that a resource stays nor that what it needs is held', async () => {
  const get = (id) => {
    if (id === idOf('web')) throw radiusUnavailable('503');
  };
  expect(await forecast({ get })).toEqual([
    [
      `${ALL} could not be checked from here, and may be deleted:`,
      APP,
      WEB,
      DB,
      expect.stringContaining('Radius cannot be reached (503)'),
    ],
  ]);
});
