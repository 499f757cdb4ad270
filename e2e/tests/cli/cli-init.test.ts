import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { forgetCommands } from '../../../cli/init/handover.ts';
import { applicationNameProblem, nameProblem } from '../../../pkg/radius/names.ts';
import { application, container, environmentFiles } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { eventually } from '../../harness/eventually.ts';
import { writeFiles } from '../../harness/files.ts';
import { outputOf, runProgram } from '../../harness/program.ts';
import { TestRelease } from '../../harness/release.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const { stack } = cluster;

const GIT = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 'flux-radius',
  GIT_AUTHOR_EMAIL: 'flux-radius@example.com',
  GIT_COMMITTER_NAME: 'flux-radius',
  GIT_COMMITTER_EMAIL: 'flux-radius@example.com',
};

/** A folder with these files, an empty repository on the stack's server, and a way to run `init` and its steps. */
async function workplace(s, files) {
  const cli = new TestCli(s);
  const { folder } = s.placeFor('home');
  await writeFiles(folder, files);
  // The stack's folder may lie inside a checkout.
  const options = { cwd: folder, env: { ...cli.env, ...GIT, GIT_CEILING_DIRECTORIES: stack.dir } };
  await outputOf('git', ['init', '--bare', '--initial-branch=main', join(stack.dir, 'git', `${s.name}.git`)]);
  return {
    folder,
    /** Returns the commands that it prints. */
    async init(args) {
      const { stdout } = await cli.ok(
        `init ${args} --name ${s.name} --url ${stack.env.GIT_URL}/${s.name}.git`,
        options,
      );
      return stdout.match(/(?<=^ {5}).*/gm).map((line) => line.replace('flux radius', 'flux-radius'));
    },
    shell: (commands, env) =>
      outputOf('sh', ['-ec', commands.join('\n')], { ...options, env: { ...options.env, ...env } }),
  };
}

const upToApply = (steps) => steps.slice(0, steps.findIndex((step) => step.startsWith('kubectl apply')) + 1);
const SHOP = { 'app.bicep': application('shop', container('web')), 'bicepconfig.json': '{}' };

test(
  'in a repository with only app.bicep and bicepconfig.json, init, a push and kubectl apply deploy that application',
  inScenario(async (s) => {
    const { init, shell } = await workplace(s, SHOP);
    await shell(['git init --initial-branch=main', 'git add .', 'git commit -m App']);
    expect(await shell(await init('.'))).toContain(`Deployment/${s.name}-shop/web (1/1 ready)`);
    expect(await shell(['git status --short'])).toBe('');
  }),
);

test(
  'an application that was deployed by hand is taken over after an approval, and its pod stays',
  inScenario(async (s) => {
    const [environment, shop, web] = ['environments/prod', 'applications/shop', 'containers/web'].map(
      (each) => `Applications.Core/${each}`,
    );
    await s.putByHand(undefined, {});
    await s.putByHand(environment, { properties: { compute: { kind: 'kubernetes', namespace: s.name } } });
    await s.putByHand(shop, { properties: { environment: s.address(environment).id } });
    const properties = { application: s.address(shop).id, container: { image: 'example.test/web:1' } };
    await s.putByHand(web, { properties });
    const pods = async () => (await s.readyPods('shop')).map(({ metadata }) => metadata.uid);
    const before = await pods();

    // As `rad init` writes a template: the application comes from outside.
    const template = `extension radius\nparam application string\n${container('web').replace('app.id', 'application')}`;
    const { init, shell } = await workplace(s, { 'app.bicep': template });
    const steps = await init(`. --group ${s.name} --environment prod --application shop --take-ownership`);
    await shell(upToApply(steps));
    const { pendingPlan } = await new TestRelease(cluster, s.name, s.name).reaches('ApprovalRequired');
    expect(pendingPlan.summary).toMatch(/^update Applications.Core\/containers\/web\b[^\n]*$/);
    expect(await s.writes()).toEqual([]);

    await shell(steps.slice(-1));
    expect([await s.writes(), await pods(), before.length]).toEqual([[`PUT ${web}`], before, 1]);
  }),
);

test(
  'a manifest without an archive, an empty default and a secure parameter deploy, and diff agrees',
  inScenario(async (s) => {
    const type = `Test.${s.name.toUpperCase()}/queues`;
    const { init, shell } = await workplace(s, {
      'bicepconfig.json': '{ "extensions": { "queues": "./queues.tgz" } }',
      'types.yaml': `namespace: ${type.split('/')[0]}
types:
  queues:
    capabilities: [ManualResourceProvisioning]
    apiVersions: { '2026-01-01': { schema: { type: object, properties: { token: { type: string } } } } }`,
      'app.bicep': `extension queues
param environment string
param application string = ''
@secure()
param token string
resource q '${type}@2026-01-01' = { name: '1_orders', properties: { environment: environment, application: application, token: token } }`,
    });
    await shell(await init('.'), { token: 'open sesame' });
    const address = { ...s.address(`${type}/1_orders`), apiVersion: '2026-01-01' };
    expect((await cluster.radius.get(address, cluster.signal)).record.properties).toMatchObject({
      token: 'open sesame',
      application: s.address(`Applications.Core/applications/${s.name}`).id,
    });
    expect(await shell([`flux-radius diff ${s.name} --path . 2>&1`])).toContain('No changes');
  }),
);

test(
  "the new model's starter comes with the namespace that its environment needs",
  inScenario(async (s) => {
    const { init, shell } = await workplace(s, {});
    const steps = await init('. --types radius');
    // The default pack's recipe for containers is in a public registry, which the stack does not reach.
    const withoutContainers = ['rm dev/app.bicepparam prod/*', ': >prod/.gitkeep'];
    // A grant creates the namespace too, so here the apply comes first.
    const [grants, others] = [true, false].map((is) =>
      upToApply(steps).filter((step) => step.includes(' grant ') === is),
    );
    await shell([...withoutContainers, ...others, `kubectl get namespace ${s.name}-dev`, ...grants]);
    const release = new TestRelease(cluster, s.name, `${s.name}-dev`);
    await release.request();
    const { inventory } = await release.ready();
    expect(inventory.entries.map(({ id }) => id).join()).toContain('Radius.Core/environments/dev');
  }),
);

test(
  'the names that build refuses are those that Radius refuses',
  inScenario(async (s) => {
    const environment = 'Applications.Core/environments/prod';
    await s.putByHand(undefined, {});
    await s.putByHand(environment, { properties: { compute: { kind: 'kubernetes', namespace: s.name } } });
    const inEnvironment = { environment: s.address(environment).id };
    const bodies = {
      'Applications.Core/extenders': { ...inEnvironment, resourceProvisioning: 'manual' },
      'Applications.Core/applications': inEnvironment,
      'Radius.Core/recipePacks': { recipes: {} },
    };
    const room = 63 - `${s.name}-`.length;
    const names = [
      'a',
      'Cart',
      'cart_2',
      '2cart',
      'cart-',
      'a.b',
      ...[room, room + 1, 63, 64].map((n) => 'a'.repeat(n)),
    ];
    const [ours, theirs] = [[], []];
    for (const [type, properties] of Object.entries(bodies)) {
      for (const resource of names.map((name) => `${type}/${name}`)) {
        const { id } = s.address(resource);
        const isApplication = type.endsWith('applications');
        if (nameProblem(id) ?? (isApplication && applicationNameProblem(id, { properties }, s.name)))
          ours.push(resource);
        await s
          .putByHand(resource, { properties })
          .catch(({ status }) => theirs.push(status === 400 ? resource : status));
      }
    }
    expect(ours).toEqual(theirs);
  }),
);

test(
  'the steps that init prints deploy dev and prod side by side, and plain Bicep compiles its files',
  inScenario(async (s) => {
    const { folder: home, init, shell } = await workplace(s, {});
    expect(await shell(await init("it's"))).toContain(`Deployment/${s.name}-dev-${s.name}/web (1/1 ready)`);
    await new TestRelease(cluster, s.name, `${s.name}-prod`).ready();
    expect(await s.readyPods(`dev-${s.name}`)).toHaveLength(1);
    await eventually(async () => expect(await s.readyPods(`prod-${s.name}`)).toHaveLength(2));

    // Bicep's cache stands in for the registry that the config names.
    const cache = '.bicep/br/biceptypes.azurecr.io/radius/0.60$';
    await writeFiles(join(home, cache), { manifest: '{}', metadata: '{}' });
    await outputOf('tar', ['-xzf', stack.env.FLUX_RADIUS_TYPES, '-C', join(home, cache)]);
    for (const file of ['dev/environment.bicepparam', 'prod/app.bicepparam']) {
      const args = ['build-params', '--no-restore', '--stdout', join(home, "it's", file)];
      const { code, stderr } = await runProgram('bicep', args, { env: { ...stack.env, HOME: home } });
      expect([code, stderr]).toEqual([0, expect.not.stringMatching(/: (Error|Warning) /)]);
    }
  }),
);

test(
  'init writes nothing if one of its files exists',
  inScenario(async (s) => {
    const { folder } = s.placeFor('shop');
    await writeFiles(folder, { 'flux/releases.yaml': 'mine' });
    expect(await new TestCli(s).run('init --url https://example.test/shop', { cwd: folder })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^✗ nothing was written.*flux\/releases.yaml\n$/),
    });
    expect(await readdir(folder, { recursive: true })).toEqual(['flux', 'flux/releases.yaml']);
    expect(await readFile(join(folder, 'flux/releases.yaml'), 'utf8')).toBe('mine');
  }),
);

test(
  'the release for a radius-gitops-config.yaml takes over the resource that exists',
  inScenario(async (s) => {
    const cli = new TestCli(s);
    const environment = 'Applications.Core/environments/prod';
    await s.putByHand(undefined, {});
    await s.putByHand(environment, { properties: { compute: { kind: 'kubernetes', namespace: s.name } } });
    const source = await s.git('repo', {
      ...environmentFiles(s.name),
      'radius-gitops-config.yaml': `config:\n  - name: env.bicep\n    params: env.bicepparam\n    resourceGroup: ${s.name}\n`,
    });
    const options = { cwd: source.place.folder, env: cli.env };

    const { stdout } = await cli.ok('init', options);
    expect(stdout).toMatch(
      /git rm.*--replicas=0.*finalizers.*delete deploymenttemplate\/env.bicep.*--replicas=1.*apply/s,
    );
    await source.commit({ 'radius-gitops-config.yaml': null });
    await outputOf('kubectl', ['apply', '-f', 'flux/releases.yaml'], options);
    await new TestRelease(cluster, s.name, 'env').ready();
    expect((await s.resource(environment)).tags['flux-radius-owner']).toMatch(/\/env$/);
    expect(await s.writes()).toEqual([`PUT ${environment}`]);
  }),
);

test(
  "the handover removes the finalizers of one template's objects, and of no other's",
  inScenario(async (s) => {
    const shell = (script, input) => outputOf('sh', ['-c', script], { env: stack.env, input });
    const apply = async (object) =>
      JSON.parse(await shell('kubectl apply -o json -f -', JSON.stringify(object)));
    // The stack does not run Radius's controller, and only metadata matters here.
    for (const kind of ['DeploymentTemplate', 'DeploymentResource']) {
      const plural = `${kind.toLowerCase()}s`;
      const versions = [
        { name: 'v1alpha3', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } },
      ];
      await apply({
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: `${plural}.radapp.io` },
        spec: { group: 'radapp.io', scope: 'Namespaced', names: { kind, plural }, versions },
      });
    }
    const apiVersion = 'radapp.io/v1alpha3';
    const create = (kind, name, ownerReferences) => {
      const metadata = { namespace: s.name, name, finalizers: ['radapp.io/finalizer'], ownerReferences };
      return eventually(() => apply({ apiVersion, kind, metadata }));
    };
    for (const [name, resources] of Object.entries({ 'app.bicep': ['web', 'db'], 'other.bicep': ['kept'] })) {
      const { kind, metadata } = await create('DeploymentTemplate', name);
      for (const resource of resources)
        await create('DeploymentResource', resource, [{ apiVersion, kind, name, uid: metadata.uid }]);
    }

    await shell(forgetCommands({ name: 'app.bicep', namespace: s.name }).join('\n'));
    const { items } = JSON.parse(
      await shell(`kubectl -n ${s.name} get deploymenttemplates,deploymentresources -o json`),
    );
    const guarded = items.filter(
      ({ kind, metadata }) => kind === 'DeploymentTemplate' || metadata.finalizers,
    );
    expect(guarded.map(({ metadata }) => metadata.name)).toEqual(['other.bicep', 'kept']);
  }),
);
