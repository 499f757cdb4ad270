import { setImmediate } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { Observer } from '../../radius/observer.ts';
import { TypeSchema } from '../../radius/resource-types/schema.ts';
import { checkOutputsAreOwn, reserveName } from './name-clashes.ts';

const idOf = (group, rest) => `/planes/radius/local/resourceGroups/${group}/providers/${rest}`;
const [WEB, DATABASE] = ['Radius.Compute/containers', 'Radius.Data/mySqlDatabases'];
const environment = (name) => idOf('platform', `Radius.Core/environments/${name}`);

function resource(group, rest, { outputs = [], within = 'prod' } = {}) {
  const outputResources = outputs.map((output) => ({
    id: `/planes/kubernetes/local/namespaces/${within}/providers/${output}`,
  }));
  return {
    id: idOf(group, rest),
    properties: { environment: environment(within), status: { outputResources } },
  };
}

/** Each environment has the namespace of its name, but `twin` has that of `prod`. */
function contextWith(records) {
  const get = async ({ id }) => {
    const namespace = id.replace(/.*\//, '').replace('twin', 'prod');
    const properties = id.includes('recipePacks')
      ? { recipes: { [WEB]: {}, [DATABASE]: {} } }
      : { recipePacks: ['pack'], providers: { kubernetes: { namespace } } };
    return { record: { properties } };
  };
  const radius = {
    get,
    types: async () => [WEB, DATABASE].map((type) => ({ type })),
    list: async ({ type }) => records.filter(({ id }) => id.includes(type)),
  };
  return { observer: new Observer(radius, new AbortController().signal) };
}

const mine = resource('blue', `${WEB}/Web`);
const reserve = (records, assessment = {}) =>
  reserveName({ id: mine.id, assessment }, mine, contextWith(records)).then((release) => release());

test.each([
  ['its type and name', resource('red', `${WEB}/web`, { outputs: ['apps/Deployment/web'] })],
  ['its name and another type', resource('red', `${DATABASE}/web`, { outputs: ['core/Secret/web-login'] })],
  ['its name and no outputs yet', resource('red', `${WEB}/web`)],
  ['its name in another environment of the namespace', resource('red', `${WEB}/web`, { within: 'twin' })],
  ['an object of its name', resource('red', `${DATABASE}/db`, { outputs: ['core/Secret/web'] })],
])("a new resource is refused if another group's has %s", async (_case, other) => {
  await expect(reserve([other])).rejects.toThrow(/could overwrite the objects of .* in group red/);
});

test.each([
  ['is in its own group', resource('Blue', `${DATABASE}/web`)],
  [
    'is in another namespace',
    resource('red', `${WEB}/web`, { within: 'test', outputs: ['apps/Deployment/web'] }),
  ],
  ['gives its objects other names', resource('red', `${WEB}/web`, { outputs: ['apps/Deployment/x7f3'] })],
])('a namesake that %s is no obstacle', async (_case, other) => {
  await expect(reserve([other])).resolves.toBeUndefined();
});

test('an update, or a type without recipes, is not refused, but a move into the environment is', async () => {
  const others = [resource('red', `${WEB}/web`)];
  await reserve(others, { live: { record: mine } });
  await reserve(others, { schema: new TypeSchema({}, ['ManualResourceProvisioning']) });
  const elsewhere = resource('blue', `${WEB}/web`, { within: 'test' });
  await expect(reserve(others, { live: { record: elsewhere } })).rejects.toThrow(/could overwrite/);
});

test.each([`${environment('prod')}/`, idOf('platform', 'Acme.Data/queues/prod')])(
  'the environment %s, which Radius would take for prod, is refused',
  async (id) => {
    const body = { properties: { environment: id } };
    await expect(reserveName({ id: mine.id, assessment: {} }, body, contextWith([]))).rejects.toThrow(
      /not the ID/,
    );
  },
);

test('of two groups that want a name at the same moment, the second sees the first', async () => {
  const [records, theirs] = [[], resource('red', `${WEB}/web`)];
  const release = await reserveName({ id: theirs.id, assessment: {} }, theirs, contextWith(records));
  const second = reserve(records);
  await setImmediate();
  records.push(theirs);
  release();
  await expect(second).rejects.toThrow(/could overwrite/);
});

test.each([
  ['red', 'core/Service/shop-web', true],
  ['blue', 'apps/Deployment/web', true],
  ['blue', 'core/Service/shop-web', false],
  ['red', 'core/Secret/shop-web', false],
])(
  'after a write, a resource of the group %s with the output %s is a conflict: %s',
  async (group, output, isConflict) => {
    const record = resource('blue', `${WEB}/web`, {
      outputs: ['apps/Deployment/web', 'core/Service/shop-web'],
    });
    const context = contextWith([record, resource(group, `${DATABASE}/db`, { outputs: [output] })]);
    const check = (earlier) =>
      checkOutputsAreOwn({ id: record.id, assessment: {} }, record, earlier, context).catch(
        ({ reason }) => reason,
      );
    expect(await check(undefined)).toBe(isConflict ? 'DeploymentFailed' : undefined);
    // The resource that had the object first gets it back.
    expect(await check(record)).toBeUndefined();
  },
);
