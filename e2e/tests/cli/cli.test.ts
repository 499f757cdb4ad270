import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse, parseAllDocuments } from 'yaml';
import { BICEP_VERSION, CONTROLLER_NAME, SourceLabel } from '../../../api/names.ts';
import manifest from '../../../package.json' with { type: 'json' };
import { SOURCE_KINDS } from '../../../pkg/flux/sources.ts';
import { DEPLOYMENT, EVENT } from '../../../pkg/kube/objects.ts';
import { LEASE } from '../../../pkg/runtime/lease.ts';
import { bindRole } from '../../harness/accounts.ts';
import { application, container, environmentFiles } from '../../harness/bicep.ts';
import { currentContext, TestCli } from '../../harness/cli.ts';
import { eventually } from '../../harness/eventually.ts';
import { writeFiles } from '../../harness/files.ts';
import { outputOf, runProgram } from '../../harness/program.ts';
import { TestRelease } from '../../harness/release.ts';
import { useStack } from '../../harness/suite.ts';
import { repository } from '../../stack/toolchain.ts';

const { cluster, inScenario } = useStack();

const ENVIRONMENT = 'Applications.Core/environments/prod';
const KUSTOMIZATION = {
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  plural: 'kustomizations',
};

const withCli = (body) => inScenario((s) => body(s, new TestCli(s)));
const isInstalled = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;

/** A test that needs a program which the toolchain lacks. */
function testWith(program) {
  if (isInstalled(program)) return test;
  process.stderr.write(`\nNOT TESTED: ${program} is not on PATH, so the CLI was not run under it\n`);
  return test.skip;
}

/** Binds the manual's roles for an SRE and a reader, and gives the flag that acts with them. */
async function asSre(s) {
  const roles = join(repository, 'docs/examples/tenancy/people-roles.yaml');
  await outputOf('kubectl', ['apply', '-f', roles], { env: cluster.stack.env });
  await Promise.all([bindRole(s, 'sre', 'radius-release-sre', s.name), bindRole(s, 'sre', 'radius-reader')]);
  return `--as system:serviceaccount:${s.name}:sre`;
}

test(
  'a release is created, looked at, exported and deleted',
  withCli(async (s, cli) => {
    const sre = await asSre(s);
    await s.git('shop', {
      ...environmentFiles(s.name),
      'app.bicep': application('shop', 'param image string', container('web', 'image')),
      'app.bicepparam': "using './app.bicep'\n",
    });
    const create = `create shop --source GitRepository/shop --group ${s.name} --parameter image=example.test/web:1`;
    expect((await cli.ok(`${create} --prune=true --label team=a`)).stderr).toMatch(
      /^✚ generating.*✔ RadiusRelease created\n◎ waiting.*✔ applied revision main@sha1:\w{40}\n$/s,
    );
    expect(await s.readyPods('shop')).toHaveLength(1);
    const shop = new TestRelease(cluster, s.name, 'shop');
    expect((await shop.get()).metadata.managedFields.map(({ manager }) => manager)).toContain('flux-radius');
    expect((await cli.ok(`reconcile shop --with-source ${sre}`)).stderr).toMatch(
      /✔ fetched revision.*✔ applied revision/s,
    );

    const [table, everywhere, unready, tree, treeData, events, exported] = await Promise.all([
      cli.ok(`-n ${s.name} get`, { env: { FLUX_SYSTEM_NAMESPACE: 'elsewhere' } }),
      cli.ok('get -A -l team=a -o json'),
      cli.ok('get --status-selector ready!=true --no-header'),
      cli.ok(`tree shop ${sre}`),
      cli.ok('tree shop --compact -o yaml'),
      cli.ok('events shop'),
      cli.ok('export --all'),
    ]);
    expect(table.stdout).toMatch(
      /^NAME\tREVISION *\tSUSPENDED\tREADY\tMESSAGE\nshop\tmain@sha1:\w{8}\tFalse *\tTrue \tApplied revision: \S+\n$/,
    );
    expect(JSON.parse(everywhere.stdout)).toContainEqual(
      expect.objectContaining({ namespace: s.name, name: 'shop', ready: 'True', suspended: false }),
    );
    expect(unready.stdout).toBe('');
    expect(tree.stdout).toContain(
      `│   └── Applications.Core/containers/web\n│       ├── Deployment/${s.name}-shop/web (1/1 ready)\n`,
    );
    expect(parse(treeData.stdout).children.map(({ role }) => role)).toEqual([
      'source',
      'deployment',
      'deployment',
    ]);
    expect(events.stdout).toMatch(
      /NewArtifact\s+GitRepository\/shop.*RadiusRelease\/shop\s.*containers\/web created/s,
    );
    const offline = await cli.ok(`${create} --prune --label team=a --export --kubeconfig /no/such/file`);
    expect(parse(exported.stdout)).toEqual(parse(offline.stdout));

    expect((await cli.ok(`${create} --deletion-policy Delete`)).stderr).toContain('✔ RadiusRelease updated');
    const { metadata, spec } = await shop.get();
    expect([metadata.labels, spec.prune]).toEqual([undefined, false]);

    const declined = await cli.run('delete shop', { input: '' });
    expect(declined).toMatchObject({ code: 1, stderr: expect.stringContaining('✗ nothing was deleted') });
    expect(declined.stderr).toContain(`its 3 resources in the Radius group ${s.name} will be deleted`);
    const subject = `RadiusRelease shop in ${s.name} namespace of context ${await currentContext(s)}`;
    expect(declined.stderr).toContain(`Delete ${subject}?`);
    expect((await shop.get()).metadata.deletionTimestamp).toBeUndefined();
    expect((await cli.ok('delete shop', { input: 'y\n' })).stderr).toContain(`deleting ${subject}\n`);
    await shop.gone();
    expect(await s.resource(ENVIRONMENT)).toBeUndefined();
  }),
);

test.concurrent(
  'reconcile fetches the source, and fails with the reason when the release stalls; watchers see it',
  withCli(async (s, cli) => {
    const files = environmentFiles(s.name);
    const source = await s.git('env', files);
    const release = await s.release('env', { sourceRef: source.ref });
    await release.ready();
    await using statuses = cli.start('get --watch');
    await using warnings = cli.start('events --watch --types warning -o json');
    await eventually(() => expect(statuses.output).toContain('Applied revision'));

    await source.push({ 'env.bicepparam': "using './env.bicep'\nparam namespace = nonsense\n" });
    const stalled = await cli.run('reconcile env --with-source');
    expect(stalled.code).toBe(1);
    expect(stalled.stderr).toMatch(
      /✔ fetched revision.*✗ RadiusRelease env reconciliation failed: BuildFailed: .*env.bicepparam:2:19/s,
    );
    await eventually(() => expect(statuses.output).toMatch(/False *\tenv.bicepparam:2:19/));
    expect(statuses.output.match(/^NAME/gm)).toHaveLength(1);
    await eventually(() => expect(JSON.parse(warnings.output.split('\n')[0]).reason).toBe('BuildFailed'));

    // The earlier stall is not taken for the answer.
    await source.push(files);
    const { stderr } = await cli.ok('reconcile env --with-source');
    expect(stderr).toContain(`✔ applied revision ${(await release.get()).status.lastAppliedRevision}`);
  }),
);

test.concurrent(
  'all releases are suspended and resumed, and one that fails does not hide the others',
  withCli(async (s, cli) => {
    const { ref } = await s.git('env', environmentFiles(s.name));
    const releases = [
      await s.release('bad', { sourceRef: ref, path: './none' }),
      await s.release('good', { sourceRef: ref }),
    ];
    const suspended = () => Promise.all(releases.map(async (each) => (await each.get()).spec.suspend));

    expect(await cli.run('suspend good typo')).toMatchObject({
      code: 1,
      stderr: `✗ RadiusRelease object 'typo' not found in "${s.name}" namespace\n`,
    });
    expect(await suspended()).toEqual([undefined, undefined]);
    await cli.ok('suspend --all');
    expect(await suspended()).toEqual([true, true]);
    expect(await cli.run('reconcile good')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is suspended'),
    });

    const { code, stderr } = await cli.run('resume --all --wait');
    expect(code).toBe(1);
    expect(stderr).toMatch(
      /✗ .*bad reconciliation failed: PathNotFound.*✔ RadiusRelease good is ready.*1 of 2/s,
    );
    expect(await suspended()).toEqual([undefined, undefined]);

    await releases[1].patch({ spec: { prune: false } });
    expect((await cli.ok('delete good --silent')).stderr).toContain('will stay, because prune is off');
    await releases[1].gone();
    expect(await s.resource(ENVIRONMENT)).toBeDefined();
  }),
);

test.concurrent(
  'resume and delete say when a labelled source would undo them',
  withCli(async (s, cli) => {
    const metadata = { namespace: s.name, name: 'shop', labels: { [SourceLabel.release]: 'enabled' } };
    const spec = { url: `${cluster.stack.env.GIT_URL}/none.git`, interval: '1h', suspend: true };
    await cluster.kube.create(SOURCE_KINDS.GitRepository, { metadata, spec }, cluster.signal);
    await eventually(() => new TestRelease(cluster, s.name, 'shop').get());
    const [resumed, deleted] = await Promise.all([cli.run('resume shop'), cli.run('delete shop')]);
    await cluster.kube.delete(SOURCE_KINDS.GitRepository, metadata, cluster.signal);
    expect(resumed).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/source .*: it is suspended\n$/),
    });
    expect(deleted.stderr).toContain('it comes back while GitRepository shop has the label');
  }),
);

test.concurrent(
  'a failure that is retried is shown while the command waits, until the timeout',
  withCli(async (_s, cli) => {
    await using waiting = cli.start('create shop --source missing');
    await eventually(() => expect(waiting.output).toMatch(/⚠️ ArtifactFailed: .*missing does not exist/));
    expect(await cli.run('resume shop --timeout 2s')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('✗ timed out after 2s'),
    });
  }),
);

test.concurrent(
  'text from the cluster reaches the terminal without control characters',
  withCli(async (s, cli) => {
    const message = 'a\u001b]0;title\u0007\u009b2J\u202e\nb';
    const involvedObject = { kind: 'RadiusRelease', namespace: s.name, name: 'gone' };
    const event = { metadata: { namespace: s.name, name: 'e' }, involvedObject, type: 'Warning', message };
    await cluster.kube.create(EVENT, event, cluster.signal);
    const [table, data] = await Promise.all([
      cli.ok('events --for RadiusRelease/gone'),
      cli.ok('events -o json'),
    ]);
    expect(table.stdout).toContain('\ta\\u001b]0;title\\u0007\\u009b2J\\u202e b\n');
    expect(data.stdout).toMatch(/^[ -~\n]+$/);
    expect(JSON.parse(data.stdout)[0].message).toBe(message);
  }),
);

test.concurrent(
  'a parent Kustomization waits for its release, leaves a suspension alone, and fails fast on a stall',
  withCli(async (s, cli) => {
    const exported = async (flags) => ({
      'flux/env.yaml': (await cli.ok(`create env --source repo --group ${s.name} --export ${flags}`)).stdout,
    });
    const source = await s.git('repo', { ...environmentFiles(s.name), ...(await exported('--interval 1h')) });
    const metadata = { namespace: s.name, name: 'parent' };
    // Its timeout is far beyond the test's patience, so only the stall can fail it.
    const spec = {
      sourceRef: source.ref,
      path: './flux',
      prune: false,
      wait: true,
      interval: '1h',
      timeout: '1h',
    };
    const setParent = (more) =>
      cluster.kube.apply(KUSTOMIZATION, { metadata, spec: { ...spec, ...more } }, cluster.signal);
    const parentReaches = (condition) =>
      eventually(async () => {
        const { status } = await cluster.kube.get(KUSTOMIZATION, metadata, cluster.signal);
        expect(status.conditions.find(({ type }) => type === 'Ready')).toMatchObject(condition);
      });
    const release = new TestRelease(cluster, s.name, 'env');

    try {
      await setParent({});
      await parentReaches({ status: 'True' });
      expect((await release.get()).status.conditions).toMatchObject([
        { type: 'Ready', status: 'True' },
        { type: 'Healthy' },
      ]);

      await cli.ok('suspend env');
      const revision = await source.commit(await exported('--interval 2h'));
      await parentReaches({ status: 'True', message: expect.stringContaining(revision) });
      expect((await release.get()).spec).toMatchObject({ interval: '2h', suspend: true });
      await cli.ok('resume env');

      await source.commit(await exported('--path ./none'));
      await parentReaches({
        reason: 'HealthCheckFailed',
        message: expect.stringMatching(/stalled.*RadiusRelease/s),
      });
    } finally {
      await cluster.kube.delete(KUSTOMIZATION, metadata, cluster.signal);
    }
  }),
);

test(
  "check and version report on the controllers' Deployments",
  withCli(async (s, cli) => {
    // The stack's controllers are processes, so these stand in for them.
    async function deploy(name, image, labels) {
      const metadata = { namespace: s.name, name, labels };
      const template = { metadata: { labels: { name } }, spec: { containers: [{ name: 'manager', image }] } };
      await cluster.kube.apply(
        DEPLOYMENT,
        { metadata, spec: { selector: { matchLabels: { name } }, template } },
        cluster.signal,
      );
    }
    await deploy('source-controller', 'example.test/does-not-exist:1', {
      'app.kubernetes.io/part-of': 'flux',
    });
    await deploy(CONTROLLER_NAME, 'example.test:5000/controller:v9.8.7');
    const controller = { namespace: s.name, name: CONTROLLER_NAME };
    const lease = {
      metadata: { ...controller, annotations: { [BICEP_VERSION]: '6.5.4' } },
      spec: { holderIdentity: 'leader' },
    };
    await cluster.kube.create(LEASE, lease, cluster.signal);
    await eventually(async () =>
      expect((await cluster.kube.get(DEPLOYMENT, controller, cluster.signal)).status.readyReplicas).toBe(1),
    );

    const [all, pre, versions, client] = await Promise.all([
      cli.ok('check'),
      cli.run(`check --pre --flux-namespace ${s.name} --bicep-path /no/bicep`),
      cli.ok('version -o json'),
      cli.ok('version --client --kubeconfig /no/such/file'),
    ]).finally(() => cluster.kube.delete(DEPLOYMENT, controller, cluster.signal));
    expect(all.stderr).toMatch(
      /✔ Kubernetes 1.*✔ Radius.*✔ Bicep 0.*✔ gitrepositories.*✔ radiusreleases.*✔ flux-radius-controller: 1\/1.*✔ the controller has Bicep 6\.5\.4\n.*⚠️ it is not known whether the kernel confines.*Alerts can.*✔ all checks passed/s,
    );
    expect(pre.code).toBe(1);
    expect(pre.stderr).toMatch(
      /⚠️ \/no\/bicep is not installed.*✗ source-controller: 0\/1 ready[^\n]*\n✗ check failed\n$/s,
    );
    expect(JSON.parse(versions.stdout)).toEqual({
      'flux-radius': `v${manifest.version}`,
      [CONTROLLER_NAME]: 'v9.8.7',
      bicep: '6.5.4',
    });
    expect(client.stdout).toBe(`flux-radius: v${manifest.version}\n`);
  }),
);

test(
  'the namespace can follow the context, and mistakes get one line',
  withCli(async (s, cli) => {
    const config = JSON.parse(
      await outputOf('kubectl', ['config', 'view', '--raw', '-o', 'json'], { env: cli.env }),
    );
    config.contexts.push({ name: 'other', context: { ...config.contexts[0].context, namespace: 'theirs' } });
    const { folder } = s.placeFor('kube');
    await writeFiles(folder, { config: JSON.stringify(config) });
    const flags = `--kubeconfig ${join(folder, 'config')} --context`;

    const mistakes = {
      [`${flags} other get --ns-follows-kube-context`]:
        'no RadiusRelease objects found in "theirs" namespace',
      [`get ${flags} typo`]: 'the kubeconfig has no context "typo"',
      'get --colour': "unknown option '--colour'",
      'get -n Apps': 'A namespace has up to 63',
      'create shop --source HelmChart/shop': 'spec.sourceRef.kind "HelmChart" must be one of',
    };
    for (const [line, message] of Object.entries(mistakes)) {
      const { code, stdout, stderr } = await cli.run(line);
      expect([code, stdout, stderr]).toEqual([1, '', expect.stringMatching(/^✗ .*\n$/)]);
      expect(stderr).toContain(message);
    }
    expect((await cli.ok(`__complete ${flags} o`)).stdout).toBe('other\n:4\n');
  }),
);

async function withNames(s) {
  const { ref } = await s.git('repo', { README: '' });
  await s.release('shop', { sourceRef: ref, suspend: true });
}

test(
  'completion looks up names, and is silent when it cannot',
  withCli(async (s, cli) => {
    await withNames(s);
    const answers = {
      [`tree -n=${s.name} s`]: 'shop\n:4\n',
      'create x --source ': 'GitRepository/repo\n:4\n',
      [`get -n ${s.name}`]: `${s.name}\n:4\n`,
      'tree --kubeconfig /no/such/file ': ':4\n',
      'tree -n Bad ': ':4\n',
    };
    for (const [line, stdout] of Object.entries(answers))
      expect(await cli.run(`__complete ${line}`)).toEqual({ code: 0, stdout, stderr: '' });

    const script = `source <(flux-radius completion bash)
      COMP_LINE='flux-radius get --output=j'; COMP_POINT=\${#COMP_LINE}; _flux_radius; echo "\${COMPREPLY[@]}"
      COMP_LINE='flux-radius re'; COMP_POINT=\${#COMP_LINE}; _flux_radius; echo "\${COMPREPLY[@]}"`;
    expect(await outputOf('bash', ['-c', script], { env: cli.env })).toBe('json\nreconcile resume');
  }),
);

test('help loads no library but commander', async () => {
  const hook = `import { registerHooks } from 'node:module';
      registerHooks({ load: (url, context, next) => (console.error(url), next(url, context)) });`;
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(hook)}` };
  const { stdout, stderr } = await runProgram('node', [join(repository, 'cli/main.ts'), '--help'], { env });
  expect(stdout).toContain('reconcile');
  expect([...new Set(stderr.match(/(?<=node_modules\/)[^/]+/g))]).toEqual(['commander']);
});

testWith('flux')(
  'the flux CLI runs it as a plugin, completion included',
  withCli(async (s, cli) => {
    await withNames(s);
    const plugin = await outputOf('sh', ['-c', 'command -v flux-radius'], { env: cli.env });
    const env = { ...cli.env, FLUXCD_PLUGINS: dirname(plugin) };
    const program = await outputOf('sh', ['-c', 'command -v flux']);
    const flux = (line) => runProgram(program, line.split(' '), { env });
    const { stdout } = await flux(`-n ${s.name} radius export shop`);
    expect(parseAllDocuments(stdout).map((each) => each.getIn(['metadata', 'name']))).toEqual(['shop']);
    expect((await flux('radius reconcile shop')).code).toBe(1);
    expect((await flux('__complete radius resume s')).stdout).toBe('shop\n:4\n');
  }),
);
