import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { forgetCommands } from '../../../cli/init/handover.ts';
import { environmentFiles } from '../../harness/bicep.ts';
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

test(
  'the steps that init prints deploy dev and prod side by side, and plain Bicep compiles its files',
  inScenario(async (s) => {
    const cli = new TestCli(s);
    const { folder: home } = s.placeFor('home');
    await writeFiles(home, {});
    // The stack's folder may lie inside a checkout.
    const options = { cwd: home, env: { ...cli.env, ...GIT, GIT_CEILING_DIRECTORIES: stack.dir } };
    await outputOf('git', [
      'init',
      '--bare',
      '--initial-branch=main',
      join(stack.dir, 'git', `${s.name}.git`),
    ]);

    const init = `init it's --name ${s.name} --url ${stack.env.GIT_URL}/${s.name}.git`;
    const { stdout } = await cli.ok(init, options);
    const steps = stdout
      .match(/(?<=^ {5}).*/gm)
      .join('\n')
      .replaceAll('flux radius', 'flux-radius');
    expect(await outputOf('sh', ['-ec', steps], options)).toContain(
      `Deployment/${s.name}-dev-${s.name}/web (1/1 ready)`,
    );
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
