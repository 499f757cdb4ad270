import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { NAMESPACE } from '../../../pkg/kube/objects.ts';
import { addAccount, bindRole, grantOnGroup } from '../../harness/accounts.ts';
import { application, container, CORE, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { eventually } from '../../harness/eventually.ts';
import { outputOf } from '../../harness/program.ts';
import { Scenario } from '../../harness/scenario.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const ENVIRONMENT = 'Applications.Core/environments/prod';
const MARKER = 'marker-of-another-team';

const file = (path, ...lines) => ({
  [`${path}.bicep`]: `extension radius\nparam environment string\n${lines.join('\n')}\n`,
  [`${path}.bicepparam`]: `using './${path}.bicep'\n`,
});
const named = (name, more = '') => `resource app 'Applications.Core/applications@${CORE}' = {
  name: '${name}'
  properties: { environment: environment, ${more} }
}`;
const messagesByFile = ({ deployments }) =>
  Object.fromEntries(
    deployments.map(({ path, state, message }) => [
      path.replace('.bicepparam', ''),
      `${state} ${message ?? ''}`,
    ]),
  );

/** An operator's environment, and a tenant in `s`, both under the roles that docs/examples/tenancy has. */
async function setUp(s) {
  const platform = await Scenario.create(cluster);
  const roles = (
    await readFile(new URL('../../../docs/examples/tenancy/radius-roles.yaml', import.meta.url), 'utf8')
  )
    .replaceAll('shop', s.name)
    .replaceAll('platform', platform.name)
    .replaceAll('radius-operator', platform.name);
  await outputOf('kubectl', ['apply', '--filename', '-'], { input: roles, env: cluster.stack.env });
  await Promise.all([addAccount(platform, 'operator'), addAccount(s, 'developer')]);
  const source = await platform.git('all', environmentFiles(platform.name));
  await (
    await platform.release('platform', { sourceRef: source.ref, serviceAccountName: 'operator' })
  ).ready();
  const spec = { serviceAccountName: 'developer', environment: platform.address(ENVIRONMENT).id };
  return { platform, spec, [Symbol.asyncDispose]: () => platform.abandon() };
}

test(
  'a tenant deploys to its own group in a shared environment, and reaches nothing else',
  inScenario(async (s) => {
    await using setting = await setUp(s);
    const { platform, spec } = setting;
    // As Flux's tenants usually are. It must not count for groups.
    await bindRole(s, 'developer', 'cluster-admin', s.name);

    const other = await Scenario.create(cluster);
    const theirs = (resource) => other.address(resource).id;
    const database = theirs('Applications.Core/extenders/db');
    await other.putByHand(undefined, {});
    await other.putByHand('Applications.Core/applications/theirs', {
      properties: { environment: spec.environment },
    });
    await other.putByHand('Applications.Core/extenders/db', {
      properties: {
        environment: spec.environment,
        resourceProvisioning: 'manual',
        host: MARKER,
        secrets: { password: MARKER },
      },
    });
    await other.setData('Secret', 'private', { password: MARKER });
    await cluster.kube.apply(NAMESPACE, { metadata: { name: `${platform.name}-foreign` } }, cluster.signal);

    const source = await s.git('all', {
      'own.bicep': application('shop', container('web')),
      'own.bicepparam': "using './own.bicep'",
    });
    const release = await s.release('shop', { sourceRef: source.ref, ...spec });
    await release.ready();
    expect(await platform.readyPods('shop')).toHaveLength(1);

    const connected = (name, id) => container(name, undefined, `connections: { db: { source: ${id} } }`);
    const ownApp = `resource app 'Applications.Core/applications@${CORE}' existing = { name: 'shop' }`;
    await s.setData('Secret', 'ids', { hidden: database });
    await release.patch({ spec: { parametersFrom: [{ kind: 'Secret', name: 'ids' }] } });
    await release.ready();
    const writes = await s.writesDuring(async () => {
      await source.commit({
        ...file('connection', ownApp, extender('innocent'), connected('a', `'${database}'`)),
        ...file('disguised', ownApp, connected('b', `'\${toUpper('${database}')}/'`)),
        ...file('parameter', 'param id string', extender('c', 'target: id')),
        'parameter.bicepparam': `using './parameter.bicep'\nparam id = '${database}'`,
        ...file('secure', '@secure()\nparam hidden string', extender('d', 'target: hidden')),
        ...file('secrets', extender('e', `stolen: listSecrets('${database}', '${CORE}').password`)),
        ...file('reference', extender('f', `stolen: reference('${database}', '${CORE}').host`)),
        ...file(
          'condition',
          `module m './inner.bicep' = { name: 'm', params: { host: reference('${database}', '${CORE}').host } }`,
        ),
        'inner.bicep': `extension radius\nparam host string\nparam environment string = ''\n${extender('g').replace('= {', "= if (host == 'x') {")}`,
        ...environmentFiles(s.name),
        ...file(
          'pack',
          `resource pack 'Radius.Core/recipePacks@2025-08-01-preview' = {\nname: 'pack'\nproperties: { recipes: {} }\n}`,
        ),
        ...file('engine', extender('h'), 'output tenant string = tenant().tenantId'),
        ...file(
          'namespace',
          named('moved', `extensions: [{ kind: 'kubernetesNamespace', namespace: '${other.name}' }]`),
        ),
        ...file('namesake', named('theirs')),
        ...file('prefix', named('foreign')),
        ...file(
          'store',
          `resource store 'Applications.Core/secretStores@${CORE}' = {
          name: 'store'
          properties: { resource: '${other.name}/private', data: { password: {} } }
        }`,
        ),
        ...file(
          'cloud',
          ownApp,
          container(
            'i',
            undefined,
            "connections: { vault: { source: '/subscriptions/1', iam: { kind: 'azure', roles: ['Owner'] } } }",
          ),
        ),
      });
      await release.reaches('AccessDenied');
    });
    const status = await release.reaches('AccessDenied');
    const needs = (permission) =>
      expect.stringMatching(
        new RegExp(
          `^Stalled \\w+\\.bicep(param|:\\d+).* needs ${permission}: grant it to the service account ${s.name}/developer`,
        ),
      );
    const onGroup = (verb, group) => needs(`"${verb}" on groups.radius.contrib.fluxcd.io/${group}`);
    const inNamespace = (name) => needs(`"create" on all deployments.apps in the namespace ${name}`);
    expect(messagesByFile(status)).toEqual({
      own: 'Ready ',
      ...Object.fromEntries(
        ['connection', 'disguised', 'parameter', 'secrets', 'reference', 'condition'].map((name) => [
          name,
          onGroup('use', other.name),
        ]),
      ),
      secure: onGroup('use', '.secure.'),
      ...Object.fromEntries(
        ['env', 'pack', 'engine', 'cloud'].map((name) => [name, onGroup('administer', s.name)]),
      ),
      namespace: inNamespace(other.name),
      namesake: inNamespace(`${platform.name}-theirs`),
      prefix: inNamespace(`${platform.name}-foreign`),
      store: needs(`"get" on secrets/private in the namespace ${other.name}`),
    });
    expect(status.isStalled).toBe(true);
    expect(writes).toEqual([]);
    expect(JSON.stringify(release.history)).not.toContain(MARKER);
    const audit = await readFile(`${cluster.stack.dir}/audit.log`, 'utf8');
    expect(
      audit
        .split('\n')
        .filter((line) => line.includes('api.ucp.dev') && line.toLowerCase().includes(other.name)),
    ).toEqual([]);

    const diff = await new TestCli(s).run(`diff shop --path ${source.place.folder}`);
    expect(diff.stderr).toContain(`needs "use" on groups.radius.contrib.fluxcd.io/${other.name}`);
    expect(diff.stdout + diff.stderr).not.toContain(MARKER);
  }),
);

test(
  'a release cannot take another group as its own, or make an application in one, and recovers once it is allowed',
  inScenario(async (s) => {
    await using setting = await setUp(s);
    const { platform, spec } = setting;
    const source = await s.git(
      'all',
      file('app', 'param application string', extender('db', 'application: application')),
    );
    const before = await platform.writes();

    const squatter = await s.release('squatter', {
      sourceRef: source.ref,
      ...spec,
      group: platform.name.toUpperCase(),
    });
    const onPlatform = `needs "deploy" on groups.radius.contrib.fluxcd.io/${platform.name}`;
    expect((await squatter.reaches('AccessDenied')).message).toContain(onPlatform);
    await squatter.delete();
    await squatter.gone();

    const application = platform.address('Applications.Core/applications/planted').id;
    const release = await s.release('shop', { sourceRef: source.ref, ...spec, application });
    expect((await release.reaches('AccessDenied')).message).toContain(onPlatform);
    expect([await s.writes(), await platform.writes()]).toEqual([[], before]);

    await grantOnGroup(s, 'developer', platform.name, 'deploy');
    await release.ready();
  }),
);

test(
  'an environment needs its namespace, a module its scope, and a delete the same right as a write',
  inScenario(async (s) => {
    await Promise.all([addAccount(s, 'lead'), grantOnGroup(s, 'lead', s.name, 'deploy', 'administer')]);
    const source = await s.git('all', environmentFiles(s.name));
    const release = await s.release('shop', { sourceRef: source.ref, serviceAccountName: 'lead' });
    expect((await release.reaches('AccessDenied')).message).toMatch(
      new RegExp(`^env.bicep:3:\\d+: .* needs "create" on all deployments.apps in the namespace ${s.name}:`),
    );
    expect(await s.writes()).toEqual([]);
    await bindRole(s, 'lead', 'edit', s.name);
    await release.ready();

    await source.commit({
      ...deployment(
        'app',
        "module inner './inner.bicep' = {\nname: 'inner'\nscope: resourceGroup('elsewhere')\n}",
      ),
      'inner.bicep': "output done string = 'yes'",
    });
    expect((await release.reaches('AccessDenied')).message).toMatch(
      /app.bicep:3:\d+: this module's scope needs "deploy" on groups.radius.contrib.fluxcd.io\/elsewhere/,
    );

    await grantOnGroup(s, 'lead', s.name, 'deploy');
    await source.commit({ 'app.bicepparam': null, 'env.bicepparam': null });
    expect((await release.reaches('AccessDenied')).message).toMatch(
      /environments\/prod could not be deleted .*"administer"/,
    );
    expect(await s.resource(ENVIRONMENT)).toBeDefined();

    await grantOnGroup(s, 'lead', s.name);
    await release.delete();
    await release.gone();
    expect(await s.resource(ENVIRONMENT)).toBeUndefined();
  }),
);

test(
  "Flux's lockdown flags apply an account to every release, and keep each to its namespace",
  inScenario(async (s) => {
    const elsewhere = await Scenario.create(cluster);
    const [own, foreign] = await Promise.all(
      [s, elsewhere].map((each) => each.git('all', environmentFiles(s.name))),
    );
    await addAccount(s, 'tenant');
    await using _flags = await cluster.restartController(
      '--no-cross-namespace-refs=true',
      '--default-service-account=tenant',
    );

    const release = await s.release('shop', { sourceRef: { ...foreign.ref, namespace: elsewhere.name } });
    const denial = () =>
      eventually(async () => {
        const { metadata, status } = await release.get();
        expect(status).toMatchObject({
          observedGeneration: metadata.generation,
          conditions: [{ type: 'Stalled', reason: 'AccessDenied' }, {}],
        });
        return status;
      });
    const { conditions, sources } = await denial();
    expect(conditions[0].message).toContain('--no-cross-namespace-refs');
    expect(sources).toBeUndefined();

    await release.patch({
      spec: {
        sourceRef: { ...own.ref, namespace: null },
        templateSources: [{ ...foreign.ref, namespace: elsewhere.name }],
      },
    });
    expect((await denial()).conditions[0].message).toContain('--no-cross-namespace-refs');
    await release.patch({ spec: { templateSources: null } });
    expect((await denial()).conditions[0].message).toContain(
      `grant it to the service account ${s.name}/tenant`,
    );
    expect(await s.writes()).toEqual([]);
  }),
);

test(
  'without --watch-all-namespaces, only the releases of its own namespace are served',
  inScenario(async (s) => {
    const elsewhere = await Scenario.create(cluster);
    await using _restore = await cluster.restartController('--watch-all-namespaces=false', {
      RUNTIME_NAMESPACE: s.name,
    });
    const releases = [];
    for (const each of [elsewhere, s])
      releases.push(
        await each.release('shop', { sourceRef: (await each.git('all', environmentFiles(each.name))).ref }),
      );
    await releases[1].ready();
    expect((await releases[0].get()).status).toEqual({ observedGeneration: -1 });
    await releases[0].delete();
  }),
);
