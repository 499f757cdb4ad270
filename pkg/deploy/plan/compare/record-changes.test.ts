import { expect, test } from '@jest/globals';
import { Secret, Unknown } from '../../../arm/value.ts';
import { secretPointers } from './field-changes.ts';
import { recordChanges, shownBody } from './record-changes.ts';

const idOf = (type) => `/planes/radius/local/resourceGroups/g/providers/Applications.${type}/x`;
const DEPLOYED = { fingerprint: 'f' };

const changes = (wanted, stored, entry = DEPLOYED, type = 'Core/containers') =>
  recordChanges(idOf(type), { properties: wanted }, { properties: stored }, entry);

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

test('the outcome that Radius notes in the recipe of a user-defined type is no change', () => {
  const id = '/planes/radius/local/resourceGroups/g/providers/Acme.Data/queues/x';
  const record = { properties: { recipe: { name: 'default', recipeStatus: 'success' } } };
  for (const properties of [{}, { recipe: { name: 'default' } }])
    expect(recordChanges(id, { properties }, record, DEPLOYED)).toEqual([]);
});
