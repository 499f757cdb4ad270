import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { API_GROUP, RADIUS_POLICY, RADIUS_RELEASE } from '../../../api/names.ts';
import { isGroupId, shortId } from '../../../pkg/radius/ids.ts';
import { application, container, CORE, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { currentContext, TestCli } from '../../harness/cli.ts';
import { account, ciAccount, warmDiff } from '../../harness/diff.ts';
import { writeFiles } from '../../harness/files.ts';
import { outputOf, runProgram } from '../../harness/program.ts';
import { TestRelease } from '../../harness/release.ts';
import { Scenario } from '../../harness/scenario.ts';
import { useStack } from '../../harness/suite.ts';
import { repository } from '../../stack/toolchain.ts';

const { cluster, inScenario } = useStack();

const MARKER = 'marker-secret';
const withCli = (body) => inScenario((s) => body(s, new TestCli(s)));

/** All that an account has asked of Radius, other than to read. */
async function radiusWritesBy(s, name) {
  const lines = (await readFile(join(cluster.stack.dir, 'audit.log'), 'utf8')).split('\n').slice(0, -1);
  const own = lines.filter((line) => line.includes(`:${s.name}:${name}"`)).map((line) => JSON.parse(line));
  expect(own).not.toEqual([]);
  return own.filter(({ verb, requestURI }) => verb !== 'get' && !/\/listSecrets\?/.test(requestURI));
}

const headline = ({ id, action, isUncertain }) =>
  `${isUncertain ? 'may ' : ''}${action} ${isGroupId(id) ? 'the group' : id.replace(/.*\//, '')}`;

const asWrite = ({ id, action }) =>
  `${action === 'delete' ? 'DELETE' : 'PUT'} ${isGroupId(id) ? 'the group' : shortId(id)}`;

/** A simulated environment runs no recipe, but Radius is asked to deploy all the same. */
function shop(s, { image, password, queueRecipe, otherRecipe, port, isConnected, hasDb }) {
  const recipe = (tag) =>
    `{ default: { templateKind: 'bicep', templatePath: 'example.test/recipe:${tag}' } }`;
  const recipes = `simulated: true
    recipes: {
      'Applications.Core/extenders': ${recipe(queueRecipe)}
      'Applications.Datastores/redisCaches': ${recipe(otherRecipe)}
    }`;
  return {
    ...environmentFiles(s.name, recipes),
    'app.bicepparam': `using './app.bicep'\nparam password = '${MARKER}-${password}'\n`,
    'app.bicep': application(
      'shop',
      '@secure()\nparam password string\n@secure()\nparam token string',
      `resource queue 'Applications.Core/extenders@${CORE}' = {
        name: 'queue'
        properties: { environment: environment }
      }`,
      hasDb ? extender('db', `port: ${port}\nsecrets: { token: token }`) : '',
      container(
        'web',
        `'example.test/web:${image}', ports: { http: { containerPort: 80 } }, env: { PASSWORD: { value: password }, TOKEN: { value: token } }`,
        isConnected ? 'connections: { db: { source: db.id } }' : '',
      ),
    ),
  };
}

test(
  'what diff prints is what the controller then writes',
  withCli(async (s, cli) => {
    await s.setData('Secret', 'token', { token: `${MARKER}-token` });
    const source = await s.git('shop', { README: '' });
    const parametersFrom = [{ kind: 'Secret', name: 'token', key: 'token' }];
    const release = await s.release('shop', { sourceRef: source.ref, parametersFrom });
    // Neither may write to Kubernetes. Radius's listSecrets is a POST.
    const reader = await account(s, 'reader', [
      { apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list'] },
      { apiGroups: ['api.ucp.dev'], resources: ['*'], verbs: ['create'] },
    ]);
    const ci = await account(s, 'ci', [
      { apiGroups: [API_GROUP, 'api.ucp.dev'], resources: ['*'], verbs: ['get', 'list'] },
    ]);
    await using withSecrets = await warmDiff(s, reader);
    await using withoutSecrets = await warmDiff(s, ci);
    await release.ready();

    const state = {
      image: 1,
      password: 1,
      queueRecipe: 1,
      otherRecipe: 1,
      port: 1,
      isConnected: false,
      hasDb: true,
    };
    async function diff(format, code) {
      const finished = await cli.run(
        `diff shop --path ${source.place.folder} --kubeconfig ${reader} -o ${format}`,
      );
      expect(finished).toMatchObject({ code });
      expect(finished.stdout + finished.stderr).not.toContain(MARKER);
      return finished.stdout;
    }
    /** Previews a change with and without the Secrets, commits it, and returns the first preview. */
    async function play(change, headlines, beforeCommit = async (_byRecord, _exact) => undefined) {
      await writeFiles(source.place.folder, shop(s, Object.assign(state, change)));
      const exact = await withSecrets.diff('shop', source.place.folder);
      const byRecord = await withoutSecrets.diff('shop', source.place.folder);
      expect(JSON.stringify([exact, byRecord])).not.toContain(MARKER);
      expect(exact.changes.map(headline).sort()).toEqual(headlines);
      expect(byRecord.changes.map(asWrite).sort()).toEqual(exact.changes.map(asWrite).sort());
      await beforeCommit(byRecord, exact);
      const writes = await s.writesDuring(() => source.commit({}).then(() => release.ready()));
      expect(writes.sort()).toEqual(exact.changes.map(asWrite).sort());
      return Object.fromEntries(exact.changes.map((each) => [each.id.replace(/.*\//, ''), each]));
    }

    const all = ['db', 'prod', 'queue', 'shop', 'the group', 'web'].map((name) => `create ${name}`);
    const created = await play({}, all, async (_byRecord, exact) => {
      expect(JSON.parse(await diff('json', 1))).toEqual(exact);
    });
    expect(created.web.body.properties.container.env.PASSWORD).toEqual({ value: '(secure)' });

    const updated = await play({ image: 2 }, ['update web']);
    expect(updated.web.fields).toEqual([
      { path: '/properties/container/image', before: 'example.test/web:1', after: 'example.test/web:2' },
    ]);

    await play({ password: 2 }, ['update web'], async () => {
      for (const output of await Promise.all([diff('text', 1), diff('markdown', 1)]))
        expect(output).toContain(
          '! update Applications.Core/containers/web\n    /properties/container/env/PASSWORD/value: (secure) → (secure)\n',
        );
    });

    const redeployed = await play({ queueRecipe: 2 }, ['redeploy queue', 'update prod']);
    expect(redeployed.queue.causes).toEqual(['its recipe changed']);

    await play({ isConnected: true }, ['update web']);
    const rippled = await play({ port: 2 }, ['may redeploy web', 'update db']);
    expect(rippled.web.causes).toEqual(['it connects to Applications.Core/extenders/db']);

    await play({ otherRecipe: 2 }, ['update prod']);
    await play({ isConnected: false, hasDb: false }, ['delete db', 'update web']);
    await play({}, [], async ({ unseen, notes }, exact) => {
      expect(JSON.parse(await diff('json', 0))).toEqual(exact);
      expect(unseen.map(({ paths }) => paths)).toEqual([['/properties/container/env/TOKEN/value']]);
      expect(notes.join()).toContain("compared with Radius's records");
    });

    expect([await radiusWritesBy(s, 'reader'), await radiusWritesBy(s, 'ci')]).toEqual([[], []]);
  }),
);

test(
  'diff takes templates from an artifact or a checkout, and tells deletes, hand-overs and errors apart',
  withCli(async (s, cli) => {
    const template = (...more) => deployment('db', extender('db'), ...more)['db.bicep'];
    const environment = environmentFiles(s.name);
    const templates = await s.git('templates', {
      'env.bicep': environment['env.bicep'],
      'db.bicep': template(extender('old'), extender('kept')),
    });
    const source = await s.git('params', {
      'env.bicepparam': environment['env.bicepparam'],
      'db.bicepparam': "using './db.bicep'\n",
    });
    const spec = { sourceRef: source.ref, templateSources: [templates.ref] };
    const release = await s.release('shop', { ...spec, retain: ['*/*/kept'] });
    await (await s.release('sibling', { ...spec, include: ['none'] })).ready();
    await release.ready();
    await release.patch({ spec: { suspend: true } });

    const diff = `diff shop --path ${source.place.folder}`;
    const checkout = `--template-source templates=${templates.place.folder}`;
    await writeFiles(templates.place.folder, { 'db.bicep': template() });
    const [published, local] = await Promise.all([cli.run(diff), cli.run(`${diff} ${checkout}`)]);
    expect(published).toMatchObject({ code: 0, stdout: 'No changes.\n' });
    expect(local).toMatchObject({
      code: 1,
      stdout: `# let go Applications.Core/extenders/kept: retain keeps it
- delete Applications.Core/extenders/old: handed over instead, if its file has moved to the release ${s.name}/sibling
# note: the release is suspended: nothing changes until it is resumed
1 to delete, 1 to let go.
`,
    });

    await writeFiles(templates.place.folder, { 'db.bicep': 'nonsense' });
    const mistakes = {
      [`${diff} ${checkout}`]: 'db.bicep:1:1',
      [`${diff} --template-source typo=.`]: 'no template source "typo" (it has: templates)',
      [`${diff}/none`]: 'is not a folder',
      [`${diff} --timeout soon`]: '--timeout',
      'diff shop': '--path',
    };
    for (const [line, message] of Object.entries(mistakes))
      expect(await cli.run(line)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    const env = { GITHUB_WORKSPACE: join(templates.place.folder, '..') };
    expect(await cli.run(`${diff} ${checkout} -o github`, { env })).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/^::error file=templates\/db.bicep,line=1,col=1::/m),
      stderr: expect.stringMatching(/^✗ \d+ errors?\n$/),
    });
  }),
);

/** Runs a step of the example workflow as GitHub would, and returns the job's summary with its result. */
async function workflowStep(s, cli, name, cwd, kubeconfig) {
  const { env, steps } = parse(await readFile(join(repository, 'docs/examples/ci/workflow.yaml'), 'utf8'))
    .jobs.review;
  const { folder } = s.placeFor('runner');
  await writeFiles(folder, { summary: '' });
  const runner = {
    RUNNER_TEMP: folder,
    GITHUB_STEP_SUMMARY: join(folder, 'summary'),
    KUBECONFIG: '/dev/null',
  };
  const finished = await runProgram('bash', ['-e', '-c', steps.find((step) => step.name === name).run], {
    cwd,
    env: { ...cli.env, ...env, ...runner, KUBECONFIG_TEXT: await readFile(kubeconfig, 'utf8') },
  });
  return { ...finished, summary: await readFile(runner.GITHUB_STEP_SUMMARY, 'utf8') };
}

test(
  "with CI's role, diff --release of a promotion lists the writes that then happen",
  withCli(async (s, cli) => {
    const app = (...more) =>
      application(
        'shop',
        'param image string\n@secure()\nparam token string',
        extender('db', 'secrets: { token: token }'),
        container('web', 'image, env: { TOKEN: { value: db.listSecrets().token } }'),
        ...more,
      );
    const environment = environmentFiles(s.name);
    const templates = await s.oci('app', { 'app.bicep': app(extender('old')) });
    const url = `${cluster.stack.env.REGISTRY}/${s.name}-app`;
    const tag = (name) => outputOf('crane', ['tag', `${url}:latest`, name], { env: cluster.stack.env });
    await tag('1.0.0');
    await templates.fetch({ ref: { tag: '1.0.0' } });
    await templates.push({ 'app.bicep': app(extender('cache')) });
    await tag('1.1.0');
    const platform = await s.git('platform', { 'env.bicep': environment['env.bicep'] });
    await platform.tag('v1.0.0');

    const spec = (image) => ({
      sourceRef: { kind: 'GitRepository', name: 'params' },
      path: './prod',
      templateSources: [templates.ref, platform.ref],
      group: s.name,
      parameters: { image },
      parametersFrom: [{ kind: 'Secret', name: 'token' }],
      interval: '1h',
      prune: true,
    });
    const manifests = (image, ref, platformRef = { branch: 'main' }) => ({
      'prod/release.yaml': [
        ['OCIRepository', 'app', { url: `oci://${url}`, insecure: true, ref }],
        ['GitRepository', 'platform', { url: platform.url, ref: platformRef }],
        [RADIUS_RELEASE.kind, 'shop', spec(image), RADIUS_RELEASE.apiVersion],
      ]
        .map(([kind, name, fields, apiVersion = 'source.toolkit.fluxcd.io/v1']) =>
          stringify({ apiVersion, kind, metadata: { name, namespace: s.name }, spec: fields }),
        )
        .join('---\n'),
    });
    await s.setData('Secret', 'token', { token: MARKER });
    const source = await s.git('params', {
      'prod/env.bicepparam': environment['env.bicepparam'].replace('./', '../../platform/'),
      'prod/app.bicepparam': "using '../../app/app.bicep'\n",
      ...manifests('example.test/web:1', { tag: '1.0.0' }),
    });
    const release = await s.release('shop', spec('example.test/web:1'));
    await release.ready();
    const [ci, cwd] = [await ciAccount(s), source.place.folder];
    const fromFile = { release: [join(cwd, 'prod/release.yaml')] };
    await using preview = await warmDiff(s, ci);
    expect(
      await cli.run(`diff --release prod/release.yaml --strict --kubeconfig ${ci}`, { cwd }),
    ).toMatchObject({
      code: 0,
      stderr: '',
      stdout: expect.stringMatching(/\nNo changes.\n$/),
    });

    await writeFiles(cwd, manifests('example.test/web:2', { semver: '1.x' }, { semver: '^1' }));
    expect(await preview.diff('shop', cwd)).toMatchObject({
      changes: [],
      isPartial: true,
      warnings: [
        /RadiusRelease differs .*\(parameters\)/,
        /OCIRepository differs/,
        /GitRepository differs/,
      ].map((pattern) => expect.stringMatching(pattern)),
    });
    // The release's own folder stands for its checkout, and --strict makes errors of those warnings.
    const strict = await cli.run(`diff shop --path ./prod --strict -o json --kubeconfig ${ci}`, { cwd });
    expect(strict).toMatchObject({ code: 2, stderr: expect.stringMatching(/^✗ .*RadiusRelease differs/) });
    expect(JSON.parse(strict.stdout)).toMatchObject({
      changes: [],
      warnings: [],
      errors: Array(3).fill(expect.stringContaining(' differs ')),
    });
    const { changes, notes } = await preview.diff('shop', cwd, fromFile);
    expect(changes.map(headline).sort()).toEqual(['create cache', 'delete old', 'update web']);
    expect(notes.join()).toMatch(/app was fetched at 1\.1\.0.*platform was fetched at v1\.0\.0@sha1:/);
    expect(await workflowStep(s, cli, 'Build', cwd, ci)).toMatchObject({ code: 0 });
    expect(await workflowStep(s, cli, 'Diff', cwd, ci)).toMatchObject({
      code: 0,
      summary: expect.stringContaining('1 to create, 1 to update, 1 to delete.'),
    });

    const writes = await s.writesDuring(async () => {
      await release.patch({ spec: { suspend: true } });
      await Promise.all([source.commit({}), templates.fetch({ ref: { semver: '1.x' } })]);
      await release.patch({ spec: { ...spec('example.test/web:2'), suspend: null } });
      await release.ready();
    });
    expect(writes.sort()).toEqual(changes.map(asWrite).sort());

    await writeFiles(cwd, manifests('example.test/web:2', { tag: '9.9.9' }));
    await expect(preview.diff('shop', cwd, fromFile)).rejects.toThrow(
      /release.yaml:\d+:\d+: .* at 9.9.9 does not exist/,
    );

    const policy = (name, fields) => ({
      apiVersion: RADIUS_POLICY.apiVersion,
      kind: RADIUS_POLICY.kind,
      metadata: { name },
      spec: {
        groups: [s.name],
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': s.name } },
        ...fields,
      },
    });
    const guard = policy(s.name, {
      retain: ['*/extenders/cache'],
      requireApproval: [{ actions: ['Create'] }],
      freezes: [{ from: '2020-01-01T00:00:00Z', to: '2999-01-01T00:00:00Z' }],
    });
    await cluster.kube.create(RADIUS_POLICY, guard, cluster.signal);
    await writeFiles(cwd, {
      ...manifests('example.test/web:latest', { tag: '1.0.0' }),
      'policy.yaml': stringify(
        policy('pinned', {
          validations: [
            {
              match: ['*/containers/*'],
              expression: "!resource.properties.container.image.endsWith(':latest')",
            },
          ],
        }),
      ),
    });
    const guarded = await preview.diff('shop', cwd, fromFile);
    expect(guarded.changes.map(headline).sort()).toEqual(['create old', 'let go cache', 'update web']);
    expect(guarded.held).toEqual([
      `new changes are frozen by the policy ${s.name} until 2999-01-01T00:00:00Z`,
      `the policy ${s.name} asks for an approval to create Applications.Core/extenders/old`,
    ]);
    const denied = await preview.diff('shop', cwd, { ...fromFile, policy: [join(cwd, 'policy.yaml')] });
    expect(denied.errors).toEqual([
      expect.stringMatching(/app.bicep:\d+:\d+: .*web breaks the policy pinned/),
    ]);
    expect((await cli.run('delete shop', { input: 'n\n' })).stderr).toContain(
      `extenders/cache: the policy ${s.name} retains it`,
    );
    await cluster.kube.delete(RADIUS_POLICY, guard.metadata, cluster.signal);

    // A new release of another group would put a container of the same name into the same namespace.
    const other = await Scenario.create(cluster);
    const { folder } = other.placeFor('shop');
    const manifest = { ...RADIUS_RELEASE, plural: undefined, metadata: { name: other.name } };
    await writeFiles(folder, {
      ...environment,
      'app.bicep': application('shop', container('web')),
      'app.bicepparam': "using './app.bicep'\n",
      'release.yaml': stringify({
        ...manifest,
        spec: { sourceRef: source.ref, interval: '1h', prune: true },
      }),
    });
    const clash = await preview.diff(other.name, folder, { release: [join(folder, 'release.yaml')] });
    expect(clash.held).toEqual([expect.stringContaining(`would overwrite Deployment/${s.name}-shop/web`)]);
    expect(clash.changes.map(headline).sort()).toEqual(['create prod', 'create shop', 'create the group']);
  }),
  480_000,
);

test(
  'plans are approved, and a release is rolled back through its history',
  withCli(async (s, cli) => {
    const files = (image) => ({
      ...environmentFiles(s.name),
      'app.bicep': application('shop', container('web', `'example.test/${image}'`)),
      'app.bicepparam': "using './app.bicep'\n",
    });
    const running = async () =>
      (await s.resource('Applications.Core/containers/web')).properties.container.image;
    const source = await s.git('shop', files('web:1'));
    const release = new TestRelease(cluster, s.name, 'shop');
    const unapproved = {
      code: 1,
      stderr: expect.stringContaining(`run flux radius approve shop -n ${s.name}`),
    };

    expect(await cli.run(`create shop --source shop --group ${s.name} --approve-plan manual`)).toMatchObject(
      unapproved,
    );
    expect(await cli.run('reconcile shop')).toMatchObject(unapproved);
    await release.patch({ spec: { suspend: true } });
    expect(await cli.run('resume shop')).toMatchObject(unapproved);
    const { id } = (await release.get()).status.pendingPlan;
    expect((await cli.ok('__complete approve shop ')).stdout).toBe(`${id}\n:4\n`);
    expect(await cli.run('approve shop plan-0')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`the pending plan is ${id}, not plan-0`),
    });
    expect(await s.writes()).toEqual([]);
    const approved = await cli.ok(`approve shop ${id}`);
    expect(approved.stdout).toContain('create Applications.Core/containers/web\n');
    expect(approved.stderr).toContain(` in context ${await currentContext(s)}\n`);
    expect(await s.readyPods('shop')).toHaveLength(1);
    expect((await cli.run('approve shop')).stderr).toContain('has no plan that waits');

    await release.patch({ spec: { approvePlan: null } });
    await source.push(files('web:2'));
    await cli.ok('reconcile shop --with-source');
    expect((await cli.ok('rollback shop')).stderr).toContain('back to version 1');
    expect(await running()).toBe('example.test/web:1');
    const [table, data, versions] = await Promise.all(
      ['history shop', 'history shop -o json', '__complete rollback shop '].map((line) => cli.ok(line)),
    );
    expect(table.stdout).toMatch(/^VERSION\tREVISION.*\n2 *\tmain@sha1:\w{8}\t.*False.*\n1 .*True.*\n$/);
    expect(JSON.parse(data.stdout)).toMatchObject([
      { version: 2, held: false },
      { version: 1, held: true },
    ]);
    expect(versions.stdout).toBe('2\n1\n:4\n');

    await cli.ok('rollback shop --clear');
    expect(await running()).toBe('example.test/web:2');
    expect((await release.get()).spec.rollbackTo).toBeUndefined();
  }),
);
