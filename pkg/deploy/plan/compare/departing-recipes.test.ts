import { expect, test } from '@jest/globals';
import { withDefaultPack } from '../../../radius/default-pack.ts';
import { keepDepartingRecipes } from './departing-recipes.ts';

const idOf = (rest) => `/planes/radius/local/resourceGroups/g/providers/${rest}`;
const [WEB, CACHE, QUEUE] = ['Radius.Compute/containers', 'Radius.Data/redisCaches', 'Acme.Data/queues'];
const SECRETS = 'Radius.Security/secrets';
const PACKS = {
  web: [WEB],
  cache: [CACHE],
  secrets: [SECRETS],
  queue: [QUEUE],
  all: [WEB, CACHE],
  all2: [WEB, CACHE],
  mixed: [WEB, QUEUE],
};
const recipesFor = (types) => ({ recipes: Object.fromEntries(types.map((type) => [type, { source: 's' }])) });
const round = {
  undeclared: [{ id: idOf(`${CACHE}/cache`) }],
  propertiesOf: async (id) => (id.endsWith('/default') ? {} : recipesFor(PACKS[id.replace(/.*\//, '')])),
};

test.each([
  [['web', 'cache'], ['web'], ['web', 'cache']],
  [['web', 'cache', 'secrets', 'queue'], ['web'], ['web', 'cache', 'secrets']],
  [['cache'], ['queue'], ['cache', 'queue']],
  [['all'], [], ['all']],
  [['all'], ['web'], ['all']],
  [['all'], ['all2'], undefined],
  [['all', 'queue'], ['all'], undefined],
  [['all'], ['mixed'], undefined],
])(
  'while a cache departs, an environment that goes from the packs %j to %j keeps %j',
  async (before, after, kept) => {
    const id = idOf('Radius.Core/environments/prod');
    const live = {
      properties: { recipePacks: before.map((name) => idOf(`Radius.Core/recipePacks/${name}`)) },
    };
    const body = await keepDepartingRecipes(
      id,
      withDefaultPack(id, { properties: { recipePacks: after } }),
      live,
      round,
    );
    expect(body?.properties.recipePacks.map((pack) => pack.replace(/.*\//, ''))).toEqual(kept);
  },
);

test('a pack keeps the recipe of a departing resource, and that of its managed secret', async () => {
  const [body, live] = [[WEB], [WEB, CACHE, SECRETS, QUEUE]].map((types) => ({
    properties: recipesFor(types),
  }));
  const kept = await keepDepartingRecipes(idOf('Radius.Core/recipePacks/all'), body, live, round);
  expect(kept.properties).toEqual(recipesFor([WEB, CACHE, SECRETS]));
});
