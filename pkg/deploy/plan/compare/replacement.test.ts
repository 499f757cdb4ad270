import { expect, test } from '@jest/globals';
import { TypeSchema } from '../../../radius/resource-types/schema.ts';
import { replacementNeed } from './replacement.ts';

const idOf = (rest) => `/planes/radius/local/resourceGroups/g/providers/${rest}`;

function need(type, wanted, stored, { entry = { fingerprint: 'f' }, capabilities = [] } = {}) {
  const schemas = { of: async () => new TypeSchema({}, capabilities) };
  const round = { inventory: { get: () => entry }, observer: { schemas } };
  return replacementNeed({ id: idOf(`${type}/x`) }, { properties: wanted }, { properties: stored }, round);
}

test('a Radius.Core environment cannot change its namespace', async () => {
  const at = (namespace) => ({ providers: { kubernetes: { namespace } } });
  expect(await need('Radius.Core/environments', at('b'), at('a'))).toBe(
    'cannot move from the namespace a to b',
  );
  expect(await need('Radius.Core/environments', at('a'), at('a'))).toBeUndefined();
});

const within = (name, generation = 'Radius') => ({
  environment: idOf(`${generation}.Core/environments/${name}`),
});

test('what a recipe has made cannot change its environment, unless it has none or never succeeded', async () => {
  const move = (stored, options) =>
    need('Acme.Data/queues', within('b'), { ...within('a'), ...stored }, options);
  const failed = { provisioningState: 'Failed' };
  expect(await move({})).toMatch(/^cannot move to the environment/);
  expect(await move(failed)).toMatch(/^cannot move to the environment/);
  expect(await move(failed, { entry: {} })).toBeUndefined();
  expect(await move({}, { capabilities: ['ManualResourceProvisioning'] })).toBeUndefined();
});

test.each([
  ['Radius', 'bicep', false],
  ['Radius', 'terraform', true],
  ['Applications', 'bicep', true],
])(
  'in a %s.Core environment, a new application replaces what %s has made: %s',
  async (generation, templateKind, replaces) => {
    const of = (name) => ({
      ...within('a', generation),
      application: idOf(`${generation}.Core/applications/${name}`),
    });
    const found = await need('Acme.Data/queues', of('new'), {
      ...of('old'),
      status: { recipe: { templateKind } },
    });
    expect(found !== undefined).toBe(replaces);
  },
);

test('what Terraform has made cannot join an application either', async () => {
  const stored = { ...within('a'), status: { recipe: { templateKind: 'terraform' } } };
  const wanted = { ...within('a'), application: idOf('Radius.Core/applications/shop') };
  expect(await need('Acme.Data/queues', wanted, stored)).toBe('cannot change its application');
});
