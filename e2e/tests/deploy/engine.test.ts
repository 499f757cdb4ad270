import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { DEPLOYMENT } from '../../../pkg/kube/objects.ts';
import { withoutWriteTag } from '../../../pkg/radius/tags.ts';
import { application, container, CORE, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { outputOf, runProgram } from '../../harness/program.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const { stack } = cluster;

const AZURE = '/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop';
const AWS = '/planes/aws/aws/accounts/000000000001/regions/eu-west-1';
const ZONES = `${AZURE}/providers/Microsoft.Network/dnsZones`;

const platform = (s) => environmentFiles(s.name, `providers: { azure: { scope: '${AZURE}' } }`);
const zone = (symbol, name, more = '') =>
  `resource ${symbol} 'Microsoft.Network/dnsZones@2018-05-01' = {\nname: '${name}'\nlocation: 'global'\n${more}\n}`;
const existing = (name) =>
  `resource ${name} 'Applications.Core/extenders@${CORE}' existing = { name: '${name}' }`;
const idsOf = ({ inventory }) => inventory.entries.map(({ id }) => id.replace(/.*\//, ''));

async function submissions(s) {
  const all = await (await fetch(`${stack.env.ENGINE_URL}/requests`)).json();
  return all.filter(({ group }) => group === s.name);
}

test(
  'a file with an Azure resource is handed off in its turn, again only when it has to be, and pruned',
  inScenario(async (s) => {
    const app = (...more) =>
      deployment(
        'app',
        "param labels object = { team: 'shop' }",
        existing('db'),
        extender('api', 'db: db.properties.host').replace("name: 'api'", "name: 'api'\n  tags: labels"),
        "module part 'part.bicep' = { name: 'part', params: { environment: environment } }",
        ...more,
      );
    const source = await s.git('all', {
      ...platform(s),
      ...app(zone('dns', 'a.test'), extender('old')),
      'part.bicep': deployment('part', extender('inner'))['part.bicep'],
      ...deployment('a-client', existing('api'), extender('client', 'db: api.properties.db')),
      ...deployment('z-data', extender('db', "host: 'one'")),
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    const status = await release.ready();

    const why = expect.stringMatching(
      /app\.bicep:\d+:10 uses the Azure resource type Microsoft\.Network\/dnsZones$/,
    );
    expect(status.deployments.filter(({ engine }) => engine !== 'Direct')).toMatchObject([
      { path: 'app.bicepparam', engine: 'Radius', engineReason: why },
    ]);
    expect(idsOf(status).sort()).toEqual(['a.test', 'api', 'client', 'db', 'inner', 'old', 'prod', s.name]);
    const { tags } = withoutWriteTag(await s.resource('Applications.Core/extenders/db'));
    expect((await s.resource('Applications.Core/extenders/api')).tags).toEqual({ ...tags, team: 'shop' });
    expect((await s.resource('Applications.Core/extenders/inner')).tags).toEqual(tags);
    await eventually(async () => {
      expect(await release.events()).toContainEqual({ type: 'Normal', reason: 'HandedOff', message: why });
    });

    expect(await s.writesDuring(() => release.request().then(() => release.ready()))).toEqual([]);

    await source.commit(deployment('z-data', extender('db', "host: 'two'")));
    await release.ready();
    expect(await submissions(s)).toHaveLength(2);
    expect((await s.resource('Applications.Core/extenders/client')).properties.db).toBe('two');

    await source.commit(app(zone('dns', 'b.test')));
    expect(idsOf(await release.ready()).sort()).toEqual([
      'api',
      'b.test',
      'client',
      'db',
      'inner',
      'prod',
      s.name,
    ]);
    expect(await s.resource('Applications.Core/extenders/old')).toBeUndefined();

    await release.delete();
    await release.gone();
    expect(await s.resource()).toBeUndefined();
    await eventually(async () => {
      const warnings = (await release.events()).filter(({ type }) => type === 'Warning');
      for (const name of ['a.test', 'b.test'])
        expect(warnings.map(({ message }) => message).join()).toContain(
          `${ZONES}/${name} let go: it is left behind`,
        );
    });
  }),
);

test(
  'a failure partway keeps what was made, prunes nothing and shows no secret',
  inScenario(async (s) => {
    await s.setData('Secret', 'values', { password: 'hunter2-hunter2' });
    const source = await s.git('all', { ...platform(s), ...deployment('app', extender('old')) });
    const release = await s.release('shop', {
      sourceRef: source.ref,
      retryInterval: '1h',
      parametersFrom: [{ kind: 'Secret', name: 'values' }],
    });
    await release.ready();

    await source.commit({
      'part.bicep': zone('made', 'made.test'),
      ...deployment(
        'app',
        '@secure()\nparam password string',
        "@secure()\nparam token string = 'in-the-template'",
        "module part 'part.bicep' = { name: 'part' }",
        zone('bad', 'is-refused.test', 'properties: any({ a: password, b: token })\ndependsOn: [part]'),
      ),
    });
    const status = await release.reaches('DeploymentFailed');
    expect(status.message).toBe(
      `app.bicepparam: Radius's engine failed: BadRequest: the cloud refuses {"name":"is-refused.test","properties":{"a":"(secure)","b":"(secure)"}}`,
    );
    expect(idsOf(status).sort()).toEqual(['made.test', 'old', 'prod', s.name]);
    expect(await s.resource('Applications.Core/extenders/old')).toBeDefined();
  }),
);

test(
  'nothing is submitted while a resource belongs to someone else',
  inScenario(async (s) => {
    await s.putByHand(undefined, {});
    await s.putByHand('Applications.Core/environments/prod', {
      properties: { compute: { kind: 'kubernetes', namespace: s.name } },
    });
    const source = await s.git('all', platform(s));
    const release = await s.release('shop', { sourceRef: source.ref, engine: 'Radius' });
    expect((await release.reaches('OwnershipConflict')).message).toMatch(
      /prod exists and no release owns it/,
    );
    expect(await s.writes()).toEqual([]);

    await release.patch({ spec: { takeOwnership: true } });
    expect((await release.ready()).deployments).toMatchObject([
      { engine: 'Radius', engineReason: "the release's engine is Radius" },
    ]);
    expect(await s.writesDuring(() => release.request().then(() => release.ready()))).toEqual([]);
  }),
);

test(
  'a hand-off is one change of a plan, and its workloads are repaired',
  inScenario(async (s) => {
    const app = (...more) => ({
      'app.bicep': application('shop', container('web'), zone('dns', 'a.test'), ...more),
      'app.bicepparam': "using './app.bicep'\n",
    });
    const source = await s.git('all', { ...platform(s), ...app(extender('old')) });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();

    const web = { namespace: `${s.name}-shop`, name: 'web' };
    await cluster.kube.delete(DEPLOYMENT, web, cluster.signal);
    await release.request();
    await release.ready();
    expect(await cluster.kube.get(DEPLOYMENT, web, cluster.signal)).toBeDefined();

    await release.patch({ spec: { approvePlan: 'manual' } });
    await release.ready();
    let plan;
    const writes = await s.writesDuring(async () => {
      await source.commit(app());
      plan = (await release.reaches('ApprovalRequired')).pendingPlan;
    });
    expect(writes).toEqual([]);
    expect(plan.summary).toBe('may delete Applications.Core/extenders/old\nhand off app.bicepparam');
    await release.patch({ spec: { approvePlan: plan.id } });
    expect(idsOf(await release.ready())).not.toContain('old');
  }),
);

test(
  'a submission is recorded before it is made, and made again when the engine forgets it',
  inScenario(async (s) => {
    await fetch(`${stack.env.ENGINE_URL}/pause/${s.name}`, { method: 'POST' });
    const source = await s.git('all', { ...platform(s), ...deployment('app', zone('dns', 'a.test')) });
    const release = await s.release('shop', { sourceRef: source.ref });
    const lost = await eventually(async () => {
      const sent = await submissions(s);
      expect(sent).toHaveLength(1);
      return sent[0].path;
    });
    const [{ submission }] = (await release.get()).status.inventory.handOffs;
    expect(lost).toContain(`/deployments/${submission}?`);

    await stack.stop('engine', 'SIGKILL');
    await stack.start('engine');
    expect(idsOf(await release.ready())).toContain('a.test');
    expect((await submissions(s)).map(({ path }) => path === lost)).toEqual([false]);
  }),
);

test.each([
  [
    'Applications.Core',
    (namespace) => ({
      compute: { kind: 'kubernetes', namespace },
      providers: { azure: { scope: AZURE }, aws: { scope: AWS } },
    }),
  ],
  [
    'Radius.Core',
    (namespace) => ({
      providers: {
        kubernetes: { namespace },
        azure: { subscriptionId: AZURE.split('/')[2], resourceGroupName: 'shop' },
        aws: { accountId: '000000000001', region: 'eu-west-1' },
      },
    }),
  ],
])('the request is the one that rad deploy sends, for an environment of %s', (generation, properties) =>
  inScenario(async (s) => {
    await s.putByHand(undefined, {});
    await s.putByHand(`${generation}/environments/prod`, { properties: properties(s.name) });
    const bicep = `param environment string\nparam sizes array\nparam kept int = 1\n${zone('dns', 'a.test')}\noutput all array = [environment, sizes, kept]\n`;
    const source = await s.git('all', {
      'app.bicep': bicep,
      'app.bicepparam': "using './app.bicep'\nparam sizes = [1, { on: true }]\n",
    });
    await (await s.release('shop', { sourceRef: source.ref })).ready();

    const home = join(stack.dir, 'work', s.name, 'home');
    await mkdir(join(home, '.kube'), { recursive: true });
    await copyFile(stack.env.KUBECONFIG, join(home, '.kube/config'));
    await writeFile(join(home, 'app.bicep'), bicep);
    await writeFile(
      join(home, 'bicepconfig.json'),
      '{ "experimentalFeaturesEnabled": { "extensibility": true } }',
    );
    await writeFile(
      join(home, 'values.json'),
      JSON.stringify({ parameters: { sizes: { value: [1, { on: true }] } } }),
    );
    const closed = 'http://127.0.0.1:1';
    const env = {
      HOME: home,
      KUBECONFIG: join(home, '.kube/config'),
      HTTPS_PROXY: closed,
      HTTP_PROXY: closed,
      NO_PROXY: '',
      no_proxy: '',
      AWS_EC2_METADATA_DISABLED: 'true',
    };
    await outputOf('bicep', ['build', 'app.bicep'], { cwd: home, env });
    await outputOf(
      'rad',
      ['deploy', 'app.json', '--group', s.name, '--environment', 'prod', '--parameters', '@values.json'],
      { cwd: home, env },
    );

    const [ours, rads] = (await submissions(s)).map(({ path, body }) => ({
      path: path.replace(/deployments\/[\w-]+/, 'deployments/name').toLowerCase(),
      // Radius spells this part of an ID in both ways.
      body: JSON.parse(JSON.stringify(body).replaceAll('/resourcegroups/', '/resourceGroups/')),
    }));
    expect(ours).toEqual(rads);
    expect(ours.body.properties.providerconfig).toMatchObject({
      az: { value: { scope: AZURE } },
      aws: { value: { scope: AWS } },
    });
  })(),
);

test('build says that a file would be handed off, and shows what it can', async () => {
  const folder = join(stack.dir, 'work', 'hand-off-build');
  await mkdir(folder, { recursive: true });
  await writeFile(
    join(folder, 'app.bicep'),
    `@secure()\nparam key string\n${zone('dns', 'a.test', 'properties: any({ key: key })')}\n`,
  );
  await writeFile(
    join(folder, 'app.bicepparam'),
    "using './app.bicep'\nparam key = az.getSecret('s', 'g', 'vault', 'key')\n",
  );
  const { code, stdout, stderr } = await runProgram('flux-radius', ['build', folder, '-o', 'json'], {
    env: stack.env,
  });
  expect({ code, stderr }).toEqual({
    code: 0,
    stderr: expect.stringMatching(
      /app\.bicepparam is handed to Radius's engine because .*app\.bicep:3:10 uses the Azure/,
    ),
  });
  expect(JSON.parse(stdout)).toMatchObject([
    { type: 'Microsoft.Network/dnsZones', body: { name: 'a.test' } },
  ]);
});
