import { describe, expect, test } from '@jest/globals';
import { UNKNOWN_MASK } from '../../../arm/value.ts';
import { checkRecipeIsKept, checkTagIsKept } from './retention.ts';

const idOf = (type) => `/planes/radius/local/resourceGroups/g/providers/${type}/db`;
const TAGS = { 'flux-radius-prune': 'disabled' };
const locate = () => 'app.bicep:3';
const retention = () => 'retain keeps it';

describe.each(['Applications.Datastores/sqlDatabases', 'Acme.Data/databases'])('the recipe of %s', (type) => {
  const change = (wanted, stored, { tags, entry = { fingerprint: 'f' }, ...context } = {}) => {
    const [body, record] = [{ properties: wanted }, { properties: stored, tags }];
    const inventory = { get: () => entry };
    checkRecipeIsKept({ locate, id: idOf(type), body, record }, { inventory, ...context });
  };
  const named = (name, more) => ({ recipe: { name }, ...more });

  test('cannot change while retain or the tag keeps the resource', () => {
    expect(() => change(named('large'), {}, { retention })).toThrow(
      `app.bicep:3: another recipe would discard what ${type}/db holds, but retain keeps it. Declare a new`,
    );
    expect(() => change({}, named('large'), { tags: TAGS })).toThrow('it is tagged flux-radius-prune');
    expect(() => change({}, named('large', { provisioningState: 'Failed' }), { retention })).toThrow();
  });

  test.each([named(UNKNOWN_MASK), { recipe: UNKNOWN_MASK }, UNKNOWN_MASK])(
    "cannot be left to Radius's engine while the resource is kept: %j",
    (wanted) => {
      expect(() => change(wanted, named('a'), { retention })).toThrow(
        `app.bicep:3: only Radius's engine will know the recipe of ${type}/db, and another one would discard what it holds, but retain keeps it. Give recipe.name`,
      );
    },
  );

  test.each([
    ['nothing keeps it', named('large'), {}, {}],
    ['only its parameters change', { recipe: { parameters: { a: 1 } } }, named('default'), { retention }],
    [
      'it becomes manual, which deletes nothing',
      { resourceProvisioning: 'manual' },
      named('a'),
      { retention },
    ],
    ['it was manual', named('a'), named('', { resourceProvisioning: 'manual' }), { retention }],
    ['it never succeeded', {}, named('typo', { provisioningState: 'Failed' }), { retention, entry: {} }],
    ['nothing keeps it from a recipe that only the engine knows', named(UNKNOWN_MASK), named('a'), {}],
    ['only the engine knows its parameters', { recipe: { parameters: UNKNOWN_MASK } }, {}, { retention }],
  ])('is no obstacle if %s', (_name, wanted, stored, options) => {
    expect(() => change(wanted, stored, options)).not.toThrow();
  });
});

test("Radius's engine may erase a tag only if retain keeps the resource too, or the template could have it", () => {
  const submit = (type, body, context = {}) =>
    checkTagIsKept({ locate, id: idOf(type), body, record: { tags: TAGS } }, context);
  expect(() => submit('Radius.Data/redisCaches', {})).toThrow(
    "app.bicep:3: Radius's engine would erase the tag flux-radius-prune that keeps Radius.Data/redisCaches/db",
  );
  expect(() => submit('Radius.Data/redisCaches', {}, { retention })).not.toThrow();
  expect(() => submit('Radius.Data/redisCaches', { tags: TAGS })).not.toThrow();
  expect(() => submit('Applications.Datastores/redisCaches', {})).not.toThrow();
});
