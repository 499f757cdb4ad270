import { expect, test } from '@jest/globals';
import { RadiusError } from '../../radius/errors.ts';
import { managedSecretAddress } from '../../radius/recipes/managed-secrets.ts';
import { Observer } from '../../radius/observer.ts';
import { Journal } from '../inventory/journal.ts';
import { planPrune } from './plan-prune.ts';
import { prune } from './prune.ts';

const GROUP = '/planes/radius/local/resourceGroups/shop/providers';
const [APP, CACHE] = [`${GROUP}/Radius.Core/applications/shop`, `${GROUP}/Radius.Data/redisCaches/cache`];
const SECRET = managedSecretAddress(CACHE).id;
const NO_RECIPE = 'Internal: no recipe pack found with recipe for resource type';
const tags = { 'flux-radius-owner': 'me' };

const app = { id: APP, tags };
const cache = { id: CACHE, tags, properties: { application: APP } };
const secret = (more) => ({ id: SECRET, properties: { application: APP, ...more } });

/** Prunes the application and the cache from a Radius with these records, which fails the deletes in `errors`. */
async function pruneWith(records, { errors = {}, fingerprint = 'f', authority } = {}) {
  const stored = new Map(records.map((record) => [record.id, record]));
  const summary = {
    resourceTypes: { redisCaches: { apiVersions: { v: { schema: { properties: { secrets: {} } } } } } },
  };
  const deleted = [];
  const radius = {
    get: async ({ id }) =>
      id.endsWith('radius.data')
        ? { record: summary }
        : stored.has(id)
          ? { record: stored.get(id) }
          : undefined,
    types: async () => [{ type: 'Radius.Security/secrets' }],
    items: async () => [{ name: 'shop' }],
    list: async () => [...stored.values()],
    async delete({ id }) {
      if (errors[id]) throw new RadiusError(undefined, errors[id]);
      stored.delete(id);
      deleted.push(id);
    },
  };
  const entries = [APP, CACHE].map((id) => ({
    id,
    apiVersion: 'v',
    files: ['app'],
    fingerprint: fingerprint || undefined,
  }));
  const journal = new Journal({ entries }, async () => undefined);
  const none = async () => undefined;
  const { signal } = new AbortController();
  const ownership = { owner: 'me', radiusHolder: none, heir: none };
  const context = {
    observer: new Observer(radius, signal),
    inventory: journal,
    ownership,
    group: 'shop',
    authority,
  };
  const policy = {
    spare: none,
    hold: none,
    slips: async () => [],
    inventoriedTypes: async () => new Set(),
    isFinalizing: true,
  };
  const permit = { allows: () => true, inputWatch: { check: () => undefined, signal } };
  const plan = await planPrune(entries, policy, context);
  const failures = await prune(plan, permit, { context, policy, writer: { radius, journal } });
  const letGo = journal.changes.flatMap(({ id, action }) => (action === 'let go' ? id : []));
  const warned = journal.changes.flatMap(({ id, action, isUnwanted }) =>
    action === 'deleted' && isUnwanted ? id : [],
  );
  return {
    deleted,
    letGo,
    failures: failures.map(({ message }) => message),
    ...(warned.length > 0 && { warned }),
  };
}

test('a managed secret goes after its owner and before their application, which it does not hold', async () => {
  expect(await pruneWith([app, cache, secret()])).toEqual({
    deleted: [CACHE, SECRET, APP],
    letGo: [],
    failures: [],
  });
});

test('a secret that has outlived its owner is deleted by a later run, if the release may change its group', async () => {
  expect((await pruneWith([app, secret()])).deleted).toEqual([SECRET, APP]);
  const authority = { demandOnGroup: () => Promise.reject(new Error('denied')) };
  expect((await pruneWith([app, secret()], { authority })).deleted).toEqual([]);
});

test('a secret stays while its owner cannot be deleted', async () => {
  expect((await pruneWith([app, cache, secret()], { errors: { [CACHE]: 'protected' } })).deleted).toEqual([]);
});

test('a secret that cannot be deleted is reported, and keeps the application', async () => {
  const { deleted, failures } = await pruneWith([app, cache, secret()], { errors: { [SECRET]: NO_RECIPE } });
  expect(deleted).toEqual([CACHE]);
  expect(failures[0]).toMatch(/cache could not be deleted \(its secret .*-secrets remains: .*no recipe pack/);
});

test('a secret that never had a recipe is let go, and holds nothing', async () => {
  const records = [app, cache, secret({ provisioningState: 'Failed' })];
  expect(await pruneWith(records, { errors: { [SECRET]: NO_RECIPE } })).toEqual({
    deleted: [CACHE, APP],
    letGo: [SECRET],
    failures: [],
  });
});

test("what refers to a managed secret holds the secret's owner", async () => {
  const consumer = {
    id: `${GROUP}/Radius.Compute/containers/web`,
    properties: { connections: { a: { source: SECRET } } },
  };
  const { deleted, failures } = await pruneWith([app, cache, secret(), consumer]);
  expect(deleted).toEqual([]);
  expect(failures.join()).toContain('cache is not deleted while Radius.Compute/containers/web refers to it');
});

test.each([NO_RECIPE, 'could not find any recipe pack for "x"', 'no recipe packs configured'])(
  'a resource that was never deployed is let go if its delete fails with: %s',
  async (message) => {
    const errors = { [CACHE]: message };
    expect((await pruneWith([cache], { errors, fingerprint: '' })).letGo).toEqual([CACHE]);
    expect((await pruneWith([cache], { errors })).letGo).toEqual([]);
  },
);

test("deleting a resource whose update has failed warns that Radius has forgotten its recipe's outputs", async () => {
  const failed = { ...cache, properties: { ...cache.properties, provisioningState: 'Failed' } };
  expect(await pruneWith([failed])).toMatchObject({ deleted: [CACHE], warned: [CACHE] });
  expect((await pruneWith([cache])).warned).toBeUndefined();
});
