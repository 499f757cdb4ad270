import { expect, test } from '@jest/globals';
import { application, container, CORE, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { queueType } from '../../harness/queue-type.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const appParameters = { 'app.bicepparam': "using './app.bicep'\n" };

test.concurrent.each([
  ['that the group has', () => ({}), 'has no environment yet'],
  ['that it names', () => ({ environment: 'prod' }), 'waiting for the environment prod'],
  [
    'whose ID it gives',
    (s) => ({ environment: s.address('Applications.Core/environments/prod').id }),
    'environments/prod',
  ],
])('an application committed before the environment %s converges when that arrives', (_how, spec, message) =>
  inScenario(async (s) => {
    const developer = await s.git('app', { 'app.bicep': application('shop'), ...appParameters });
    const release = await s.release('shop', { sourceRef: developer.ref, ...spec(s) });
    expect(await release.reaches('DependencyNotReady')).toMatchObject({
      message: expect.stringContaining(message),
      isStalled: false,
    });
    expect(await s.writes()).toEqual([]);

    await s.release('platform', { sourceRef: (await s.git('platform', environmentFiles(s.name))).ref });
    await release.ready();
    const { properties } = await s.resource('Applications.Core/applications/shop');
    expect(properties.environment).toMatch(/environments\/prod$/);
  })(),
);

test.concurrent(
  'an application and a container may have one name',
  inScenario(async (s) => {
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      'app.bicep': application('demo', container('demo')),
      ...appParameters,
    });
    const release = await s.release('demo', { sourceRef: source.ref });
    expect((await release.ready()).inventory.entries.map(({ id }) => id)).toEqual(
      expect.arrayContaining(
        ['applications', 'containers'].map((type) => s.address(`Applications.Core/${type}/demo`).id),
      ),
    );
    expect(await s.readyPods('demo')).toHaveLength(1);
  }),
);

test.concurrent(
  "the template of Radius's GitOps specification deploys as it is written, with the compiler's warnings",
  inScenario(async (s) => {
    const template = (misplaced) => `import radius as radius

param application string

resource demo 'Applications.Core/containers@${CORE}' = {
  name: 'demo'
  properties: {
    application: application
    container: {
      image: 'example.test/demo:1'
      ${misplaced}
    }
  }
}
`;
    await s.release('platform', { sourceRef: (await s.git('platform', environmentFiles(s.name))).ref });
    const source = await s.git('app', {
      'app.bicep': template(''),
      'app.bicepparams': "using './app.bicep'",
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    const status = await release.ready();
    const { id } = s.address('Applications.Core/applications/shop');
    expect(status.application).toBe(id);
    expect(status.inventory.entries.map((entry) => entry.id)).toContain(id);
    expect(status.deployments[0].warnings).toEqual([
      expect.stringMatching(/^app\.bicep:1:1: .*extension radius/),
    ]);
    expect(await s.readyPods('shop')).toHaveLength(1);

    await source.commit({ 'app.bicep': template("extensions: [{ kind: 'manualScaling', replicas: 3 }]") });
    const warning = expect.stringMatching(
      /^app\.bicep:11:7: BCP037: The property "extensions" is not allowed.*beside "container"/,
    );
    expect((await release.ready()).deployments[0].warnings).toContainEqual(warning);
    await eventually(async () => {
      expect(await release.events()).toContainEqual({
        type: 'Warning',
        reason: 'BuildWarning',
        message: warning,
      });
    });
    expect(await s.readyPods('shop')).toHaveLength(1);

    await source.commit({ 'app.bicepparams': null });
    await release.ready();
    expect(await s.resource('Applications.Core/applications/shop')).toBeUndefined();
  }),
);

test.concurrent(
  'values flow through modules, loops, existing resources and listSecrets, whatever the files are called',
  inScenario(async (s) => {
    const database = (host) =>
      deployment(
        'z-database',
        extender('db', `host: '${host}'\nshards: ['a', 'b', 'c']\nsecrets: { password: 'swordfish' }`),
      );
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...database('db1'),
      'shard.bicep': `extension radius
param environment string
param shards array
@secure()
param password string
@batchSize(1)
resource shard 'Applications.Core/extenders@${CORE}' = [for name in shards: if (name != 'b') {
  name: 'shard-\${name}'
  properties: { environment: environment, resourceProvisioning: 'manual', secrets: { password: password } }
}]
output first string = shard[0].name
`,
      ...deployment(
        'a-consumer',
        `resource db 'Applications.Core/extenders@${CORE}' existing = { name: 'db' }
module shards 'shard.bicep' = {
  name: 'shards'
  params: { environment: environment, shards: db.properties.shards, password: db.listSecrets().password }
}`,
        extender('client', "url: '${db.properties.host}/${shards.outputs.first}'"),
        extender('bystander'),
      ),
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    const puts = (await s.writes())
      .map((write) => write.replace(/.*\//, ''))
      .filter((name) => name !== 'bystander');
    expect(puts).toEqual(['PUT the group', 'prod', 'db', 'shard-a', 'shard-c', 'client']);
    expect((await s.resource('Applications.Core/extenders/client')).properties.url).toBe('db1/shard-a');
    const shard = s.address('Applications.Core/extenders/shard-c');
    expect(await cluster.radius.invoke(shard, 'listSecrets', {}, cluster.signal)).toEqual({
      password: 'swordfish',
    });

    const writes = await s.writesDuring(async () => {
      await source.commit(database('db2'));
      await release.ready();
    });
    expect(writes).toEqual(['PUT Applications.Core/extenders/db', 'PUT Applications.Core/extenders/client']);
    expect((await s.resource('Applications.Core/extenders/client')).properties.url).toBe('db2/shard-a');
    expect(JSON.stringify(release.history)).not.toContain('swordfish');
  }),
);

test.concurrent(
  'a container is redeployed when what it connects to changes, and not for an unrelated recipe',
  inScenario(async (s) => {
    const app = (password) => ({
      'app.bicep': application(
        'shop',
        extender('db', `secrets: { password: '${password}' }`),
        container('web', undefined, 'connections: { db: { source: db.id } }'),
        container('other'),
      ),
    });
    const source = await s.git('all', { ...environmentFiles(s.name), ...app('first'), ...appParameters });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    const writesFor = (files) => s.writesDuring(() => source.commit(files).then(() => release.ready()));

    expect(await writesFor(app('second'))).toEqual([
      'PUT Applications.Core/extenders/db',
      'PUT Applications.Core/containers/web',
    ]);
    const recipes =
      "recipes: { 'Applications.Datastores/redisCaches': { default: { templateKind: 'bicep', templatePath: 'example.test/redis:1' } } }";
    expect(await writesFor(environmentFiles(s.name, recipes))).toEqual([
      'PUT Applications.Core/environments/prod',
    ]);
    expect(await writesFor({ 'README.md': 'nothing' })).toEqual([]);
  }),
);

test(
  'Radius.* and user-defined types are deployed and pruned',
  inScenario(async (s) => {
    const { namespace, type, files } = await queueType(s, ['ManualResourceProvisioning']);

    const source = await s.git('all', {
      ...files,
      'env.bicep': `extension radius
resource pack 'Radius.Core/recipePacks@2025-08-01-preview' = {
  name: 'pack'
  properties: { recipes: { 'Radius.Compute/containers': { kind: 'bicep', source: 'example.test/containers:1' } } }
}
resource env 'Radius.Core/environments@2025-08-01-preview' = {
  name: 'prod'
  properties: { recipePacks: [pack.id], providers: { kubernetes: { namespace: '${s.name}' } } }
}`,
      'env.bicepparam': "using './env.bicep'",
      'app.bicep': `extension queues
param environment string
param application string
resource orders '${type}' = {
  name: 'orders'
  properties: { environment: environment, application: application, depth: 7 }
}`,
      ...appParameters,
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    const queue = { ...s.address(`${namespace}/queues/orders`), apiVersion: '2026-01-01' };
    expect((await cluster.radius.get(queue, cluster.signal)).record.properties).toMatchObject({
      depth: 7,
      application: s.address('Radius.Core/applications/shop').id,
    });
    expect(await s.writesDuring(() => release.request().then(() => release.ready()))).toEqual([]);

    expect(await s.writesDuring(() => release.delete().then(() => release.gone()))).toEqual([
      `DELETE ${namespace}/queues/orders`,
      'DELETE Radius.Core/applications/shop',
      'DELETE Radius.Core/environments/prod',
      'DELETE Radius.Core/recipePacks/pack',
      'DELETE the group',
    ]);
  }),
);
