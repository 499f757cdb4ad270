import { expect, test } from '@jest/globals';
import { application, container, CORE, environmentFiles } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { queueType } from '../../harness/queue-type.ts';
import { publishRecipe } from '../../harness/recipe.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const REDIS = 'Applications.Datastores/redisCaches';
const cache = (type) => `resource cache '${type}' = {
  name: 'cache'
  properties: { environment: environment, application: app.id }
}`;
const connected = container('web', undefined, 'connections: { cache: { source: cache.id } }');
const appParameters = { 'app.bicepparam': "using './app.bicep'" };

test.concurrent.each(['an Applications.* type', 'a user-defined type'])(
  "for %s, a new recipe tag in the operator's release reaches the cache, then its container, and nothing else",
  (kind) =>
    inScenario(async (s) => {
      const recipe = await publishRecipe(s);
      const { type, files } = kind.includes('user')
        ? await queueType(s, [])
        : { type: `${REDIS}@${CORE}`, files: {} };
      const [name] = type.split('@');
      const environment = (tag) => environmentFiles(s.name, `recipes: { '${name}': ${recipe(tag)} }`);
      const operator = await s.git('platform', environment('v1'));
      const platform = await s.release('platform', { sourceRef: operator.ref });
      const template = application(
        'shop',
        kind.includes('user') ? 'extension queues' : '',
        cache(type),
        connected,
        container('other'),
      );
      const release = await s.release('shop', {
        sourceRef: (await s.git('app', { ...files, 'app.bicep': template, ...appParameters })).ref,
      });
      await release.ready();
      const host = async () =>
        atob(await s.kubectl('shop', 'get', 'secret', 'web', '-o', 'jsonpath={.data.CONNECTION_CACHE_HOST}'));
      expect(await host()).toBe('v1.example.test');

      const writes = await s.writesDuring(async () => {
        await operator.commit(environment('v2'));
        await eventually(async () => expect(await host()).toBe('v2.example.test'), 250);
        await release.request();
        await Promise.all([release.ready(), platform.ready()]);
      });
      expect(writes).toEqual([
        'PUT Applications.Core/environments/prod',
        `PUT ${name}/cache`,
        'PUT Applications.Core/containers/web',
      ]);
    })(),
);

test.concurrent(
  'a recipe and its last consumer, removed in one commit, both go',
  inScenario(async (s) => {
    const recipes = `recipes: { '${REDIS}': ${(await publishRecipe(s))('v1')} }`;
    const source = await s.git('all', {
      ...environmentFiles(s.name, recipes),
      'app.bicep': application('shop', cache(`${REDIS}@${CORE}`)),
      ...appParameters,
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();

    const writes = await s.writesDuring(() =>
      source
        .commit({ ...environmentFiles(s.name), 'app.bicep': application('shop') })
        .then(() => release.ready()),
    );
    expect(writes).toEqual([`DELETE ${REDIS}/cache`, 'PUT Applications.Core/environments/prod']);
    expect(await s.resource(`${REDIS}/cache`)).toBeUndefined();
    expect((await s.resource('Applications.Core/environments/prod')).properties.recipes).toBeUndefined();
  }),
);

test(
  'a Radius.Core environment with no pack gets the default one, which no release owns',
  inScenario(async (s) => {
    const source = await s.git('all', {
      'env.bicep': `extension radius
resource env 'Radius.Core/environments@2025-08-01-preview' = {
  name: 'prod'
  properties: { providers: { kubernetes: { namespace: '${s.name}' } } }
}`,
      'env.bicepparam': "using './env.bicep'",
    });
    const release = await s.release('platform', { sourceRef: source.ref });
    await release.ready();
    const id = '/planes/radius/local/resourceGroups/default/providers/Radius.Core/recipePacks/default';
    expect((await s.resource('Radius.Core/environments/prod')).properties.recipePacks).toEqual([id]);
    expect(await s.writesDuring(() => release.request().then(() => release.ready()))).toEqual([]);

    await release.delete();
    await release.gone();
    const { record } = await cluster.radius.get({ id, apiVersion: '2025-08-01-preview' }, cluster.signal);
    expect(record.properties.recipes['Radius.Compute/containers'].source).toMatch(
      /kube-recipes\/containers:/,
    );
  }),
);
