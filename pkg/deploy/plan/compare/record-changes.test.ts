import { expect, test } from '@jest/globals';
import { Secret, Unknown } from '../../../arm/value.ts';
import { TypeSchema } from '../../../radius/resource-types/schema.ts';
import { secretPointers } from './field-changes.ts';
import { recordChanges, shownBody } from './record-changes.ts';
import { concealSensitive } from './sensitive.ts';

const idOf = (type) => `/planes/radius/local/resourceGroups/g/providers/Applications.${type}/x`;
const DEPLOYED = { fingerprint: 'f' };

const changes = (wanted, stored, entry = DEPLOYED, type = 'Core/containers') =>
  recordChanges(idOf(type), { value: { properties: wanted } }, { properties: stored }, entry);

test('fields that are added, changed and removed are named by pointer', () => {
  expect(changes({ 'a/b': 1, args: ['x', 'y'] }, { args: ['x', 'z', 'gone'], tls: true })).toEqual([
    { path: '/properties/a~1b', after: 1 },
    { path: '/properties/args/1', before: 'z', after: 'y' },
    { path: '/properties/args/2', before: 'gone' },
    { path: '/properties/tls', before: true },
  ]);
});

test('what Radius fills in is no change, but another value in its place is', () => {
  const container = (http) => ({ container: { ports: { http: { containerPort: 80, ...http } } } });
  const filledIn = { status: {}, resourceProvisioning: 'internal', connections: {}, workingDir: '' };
  expect(changes(container(), { ...container({ port: 80, protocol: 'TCP' }), ...filledIn })).toEqual([]);
  expect(changes(container(), container({ port: 81, protocol: 'UDP' })).map(({ before }) => before)).toEqual([
    81,
    'UDP',
  ]);
});

test("a recipe's outputs are no change, but leaving a named recipe is", () => {
  const cache = (name) => changes({}, { host: 'h', recipe: { name } }, DEPLOYED, 'Datastores/redisCaches');
  expect(cache('default')).toEqual([]);
  expect(cache('large')).toEqual([{ path: '/properties/recipe', before: { name: 'large' } }]);
});

const WAS_SECRET = {
  ...DEPLOYED,
  secretFields: secretPointers({ properties: { env: { a: new Secret('old') } } }),
};

test.each([
  ['is secret now', { env: { a: new Secret('new') } }, DEPLOYED],
  ['was secret, and is plain now', { env: { a: 'plain' } }, WAS_SECRET],
  ['was secret, and its parent is removed', {}, WAS_SECRET],
  ['was written by someone else', { env: { a: 'plain' } }, {}],
])('an old value is masked if the field %s', (_case, wanted, entry) => {
  const found = changes(wanted, { env: { a: 'old' } }, entry);
  expect(found).toMatchObject([{ before: '(secure)' }]);
  expect(JSON.stringify(found)).not.toMatch(/old|new/);
});

test('an unchanged secret is no change, and an unknown value may be none', () => {
  expect(changes({ a: new Secret('same'), b: new Unknown() }, { a: 'same', b: 1 })).toEqual([
    { path: '/properties/b', before: 1, after: '(known after deployment)', isUncertain: true },
  ]);
});

test('what Radius never returns is masked and uncertain, even without a secure parameter', () => {
  const properties = { secrets: { password: 'plain' } };
  expect(changes(properties, {}, DEPLOYED, 'Core/extenders')).toEqual([
    { path: '/properties/secrets', before: '(secure)', after: '(secure)', isUncertain: true },
  ]);
  expect(shownBody(idOf('Core/extenders'), { properties })).toEqual({ properties: { secrets: '(secure)' } });
});

const SENSITIVE = { type: 'string', 'x-radius-sensitive': true };
const schema = new TypeSchema({
  properties: {
    password: SENSITIVE,
    data: { additionalProperties: { properties: { value: SENSITIVE } } },
    keys: { items: SENSITIVE },
    size: { default: 'S' },
    backup: { default: { days: 7 }, properties: { days: {}, zone: { default: 'a' } } },
    host: { readOnly: true },
    secrets: { properties: { name: { readOnly: true } } },
  },
});
const QUEUE = '/planes/radius/local/resourceGroups/g/providers/Acme.Data/queues/x';
const bySchema = (properties, stored) =>
  recordChanges(
    QUEUE,
    { value: concealSensitive({ properties }, schema), schema },
    { properties: stored },
    DEPLOYED,
  );

test('the outcome that Radius notes in the recipe of a user-defined type is no change', () => {
  for (const properties of [{}, { recipe: { name: 'default' } }])
    expect(bySchema(properties, { recipe: { name: 'default', recipeStatus: 'success' } })).toEqual([]);
});

test("a schema's defaults and read-only fields, and a recipe's outputs, are no change", () => {
  const filledIn = { size: 'S', backup: { days: 7, zone: 'a' }, host: 'h', secrets: { name: 'n' } };
  expect(bySchema({}, { ...filledIn, user: 'u', status: { computedValues: { user: 'u' } } })).toEqual([]);
});

test('removing any other field of a dynamic type is a change', () => {
  expect(
    bySchema({}, { size: 'L', replicas: 3, backup: { days: 1, zone: 'a' } }).map(({ path }) => path),
  ).toEqual(['/properties/size', '/properties/replicas', '/properties/backup']);
});

test.each([
  ['/properties/password', { password: 'hunter2' }, { password: null }],
  ['/properties/password', { password: 'hunter2' }, { password: { encrypted: 'hunter1' } }],
  ['/properties/keys/0', { keys: ['hunter2'] }, { keys: [null] }],
  ['/properties/data/a/value', { data: { a: { value: 'hunter2' } } }, { data: { a: { value: null } } }],
  ['/properties/data', { data: new Secret({ a: { value: 'hunter2' } }) }, { data: { a: { value: null } } }],
])('the sensitive field %s is masked, and cannot be compared', (path, properties, stored) => {
  expect(bySchema(properties, stored)).toEqual([
    { path, before: '(secure)', after: '(secure)', isUncertain: true },
  ]);
  expect(JSON.stringify(shownBody(QUEUE, concealSensitive({ properties }, schema)))).not.toContain('hunter');
});

test('a key that is added to a map of sensitive values, or removed from it, is a change', () => {
  expect(bySchema({ data: { b: { value: 'hunter2' } } }, { data: { a: { value: null } } })).toEqual([
    { path: '/properties/data/b', after: { value: '(secure)' } },
    { path: '/properties/data/a', before: '(secure)' },
  ]);
});

test('a pack that is named by its bare name is the one that Radius has stored by its ID', () => {
  const within = (rest) => `/planes/radius/local/resourceGroups/g/providers/Radius.Core/${rest}`;
  const record = { properties: { recipePacks: [within('recipePacks/base').toLowerCase()] } };
  const named = (pack) =>
    recordChanges(
      within('environments/prod'),
      { value: { properties: { recipePacks: [pack] } } },
      record,
      DEPLOYED,
    );
  expect(named('base')).toEqual([]);
  expect(named('other')).toMatchObject([{ path: '/properties/recipePacks/0', after: 'other' }]);
});

test('an old ID is shown, even in a record that someone else has written', () => {
  const [before, after] = ['a', 'b'].map((name) => idOf('Core/environments') + name);
  expect(changes({ environment: after }, { environment: before }, {})).toMatchObject([{ before, after }]);
});
