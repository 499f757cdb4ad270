import { expect, test } from '@jest/globals';
import { Observer } from '../../../radius/observer.ts';
import { Journal } from '../../inventory/journal.ts';
import { assess } from './assess.ts';

const idOf = (rest) => `/planes/radius/local/resourceGroups/g/providers/${rest}`;
const IDS = {
  environment: idOf('Radius.Core/environments/prod'),
  pack: idOf('Radius.Core/recipePacks/pack'),
  terraform: idOf('Radius.Core/terraformSettings/tf'),
  bicep: idOf('Radius.Core/bicepSettings/bicep'),
  api: idOf('Radius.Compute/containers/api'),
  login: idOf('Radius.Security/secrets/login'),
  cache: idOf('Radius.Data/redisCaches/cache'),
};
const WEB = idOf('Radius.Compute/containers/web');
const giving = (computedValues, more) => ({ properties: { ...more, status: { computedValues } } });
const RECORDS = {
  environment: {
    properties: { recipePacks: [IDS.pack], terraformSettings: IDS.terraform, bicepSettings: IDS.bicep },
  },
  pack: { properties: { recipes: { 'Radius.Compute/containers': { kind: 'terraform', source: 's' } } } },
  terraform: { properties: { env: { A: '1' } } },
  bicep: { properties: {} },
  api: giving({ hosts: { main: 'a' } }, { image: 'api:1' }),
  login: { tags: { 'flux-radius-write-01': '' }, properties: { data: { password: { value: null } } } },
  cache: giving({ host: 'c' }),
};

/** Compares a container that connects to `api`, `login` and `cache`, after those changes around it. */
function assessWeb(stored, changes = {}, { pending, predicted = new Map() } = {}) {
  const records = new Map(
    Object.entries({ ...RECORDS, ...changes }).map(([name, record]) => [IDS[name], record]),
  );
  const get = async ({ id }) => ({ record: records.get(id) ?? { resourceTypes: { containers: {} } } });
  const types = async () => Object.values(IDS).map((id) => ({ type: id.split('/').slice(-3, -1).join('/') }));
  const connections = Object.fromEntries(
    ['api', 'login', 'cache'].map((name) => [name, { source: IDS[name] }]),
  );
  const step = {
    id: WEB,
    apiVersion: 'v',
    body: () => ({ properties: { environment: IDS.environment, connections } }),
  };
  return assess({ step }, stored, (id) => id === pending, {
    observer: new Observer({ get, types }, new AbortController().signal),
    resolver: { resolve: async (evaluation) => evaluation() },
    inventory: new Journal(),
    ownership: { owner: 'me' },
    fingerprintKey: Buffer.alloc(32),
    predicted,
    undeclared: [],
  });
}

test.each([
  ["the settings of its recipe's kind", { terraform: { properties: { env: { A: '2' } } } }, ['recipe']],
  ['the settings of another kind', { bicep: { properties: { registryAuthentications: { a: 'b' } } } }, []],
  ["a connected container's hosts", { api: giving({ hosts: { main: 'a', admin: 'b' } }) }, ['connections']],
  ["a connected container's image", { api: giving({ hosts: { main: 'a' } }, { image: 'api:2' }) }, []],
  [
    'a connected secret',
    { login: { ...RECORDS.login, tags: { 'flux-radius-write-02': '' } } },
    ['connections'],
  ],
  ["a connected cache's host", { cache: giving({ host: 'd' }) }, ['connections']],
  ['a connected cache that has failed', { cache: { properties: { provisioningState: 'Failed' } } }, []],
  [
    'a connected container that is being deployed',
    { api: { properties: { provisioningState: 'Updating' } } },
    [],
  ],
])('a change to %s is judged rightly', async (_case, changes, parts) => {
  const { fingerprint } = await assessWeb(undefined);
  const { changed, isDue, drift } = await assessWeb(fingerprint, changes);
  expect([changed, isDue, drift.baselines]).toEqual([parts, parts.length > 0, []]);
});

test('a fingerprint of the first release still matches, and is completed without a write', async () => {
  const stored = 'sxn-LCSjLve19LxJ.IvjuqQlA.swo8U-ch.PcixCRVD.QK_wD-Mv';
  const { isDue, fingerprint, drift } = await assessWeb(stored);
  expect(isDue).toBe(false);
  expect(fingerprint).not.toBe(stored);
  expect(drift.baselines).toEqual([[WEB, { fingerprint }]]);
});

test('a container waits for one that is due, but not for one that is compared after it', async () => {
  const { fingerprint } = await assessWeb(undefined);
  const predicted = new Map([[IDS.api.toLowerCase(), {}]]);
  expect((await assessWeb(fingerprint, {}, { pending: IDS.api, predicted })).fingerprint).toBeUndefined();
  expect((await assessWeb(fingerprint, {}, { pending: IDS.api })).isDue).toBe(false);
});
