import { expect, test } from '@jest/globals';
import { RADIUS_POLICY, SUSPEND_REASON } from '../../../api/names.ts';
import { parse } from 'yaml';
import { CONFIG_MAP, EVENT } from '../../../pkg/kube/objects.ts';
import { addAccount } from '../../harness/accounts.ts';
import { application, CORE, deployment, environmentFiles, shopFiles } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { eventually } from '../../harness/eventually.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const withCli = (body) => inScenario((s) => body(s, new TestCli(s)));
const WEB = 'Applications.Core/containers/web';

/** The container is declared on line 8. */
const template = (flavour) =>
  application(
    'shop',
    `param tag string
resource web 'Applications.Core/containers@${CORE}' = {
  name: 'web'
  properties: {
    application: app.id
    container: {
      image: 'example.test/web:\${tag}'
      env: { FLAVOUR: { value: '${flavour}' } }
      ports: { http: { containerPort: 80 } }
    }
  }
}
output flavour string = '${flavour}'`,
  );

test(
  'a promotion is listed, compared and traced, and is rolled back while the release is suspended',
  withCli(async (s, cli) => {
    const { 'env.bicep': environment, ...parameters } = environmentFiles(s.name);
    const templates = await s.oci('templates', { 'env.bicep': environment, 'app.bicep': template('old') });
    const params = await s.git('params', { ...parameters, 'app.bicepparam': "using './app.bicep'\n" });
    const release = await s.release('shop', {
      sourceRef: params.ref,
      templateSources: [templates.ref],
      parameters: { tag: '1' },
      writeOutputsTo: { configMapName: 'outputs' },
    });
    const oldTemplates = (await release.ready()).lastAppliedSources[1].revision;
    const short = (revision) => revision.slice(0, 'latest@sha256:'.length + 8);
    const running = async () => {
      const { image, env } = (await s.resource(WEB)).properties.container;
      return [image, env.FLAVOUR.value];
    };

    await release.patch({ spec: { suspend: true, parameters: { tag: '2' } } });
    const newTemplates = await templates.commit({ 'app.bicep': template('new') });
    await cli.ok('resume shop');
    await params.commit({ 'app.bicepparam': "using './app.bicep'\nparam tag = nonsense\n" });
    await release.reaches('BuildFailed');
    await params.commit({ 'app.bicepparam': "using './app.bicep'\n" });
    await release.ready();

    await cli.ok('suspend -l !other --reason incident');
    await params.commit({ 'waits.bicepparam': "using './env.bicep'\nparam namespace = 'waits'\n" });
    const writes = await s.writesDuring(async () =>
      expect((await cli.ok('rollback shop')).stderr).toMatch(
        /back to version 1 .* in context .*stays suspended/s,
      ),
    );
    expect([[...new Set(writes)], await running()]).toEqual([[`PUT ${WEB}`], ['example.test/web:1', 'old']]);

    const [pod] = await s.readyPods('shop');
    await addAccount(s, 'reader');
    await s.kubectl(
      'shop',
      '-n',
      s.name,
      'create',
      'role',
      'reader',
      '--verb=get,list',
      '--resource=radiusreleases',
    );
    await s.kubectl(
      'shop',
      '-n',
      s.name,
      'create',
      'rolebinding',
      'reader',
      '--role=reader',
      `--serviceaccount=${s.name}:reader`,
    );
    const [history, diff, revisionsOnly, wide, tree, ofPod, ofService, ofResource, ofOutputs] =
      await Promise.all(
        [
          'history shop',
          'history shop --diff 1 2',
          `history shop --diff 1 2 --as system:serviceaccount:${s.name}:reader`,
          'get -o wide',
          'tree shop --compact',
          `trace -n ${s.name}-shop pod/${pod.metadata.name}`,
          `trace -n ${s.name}-shop svc/web -o json`,
          `trace container/web --release-namespace ${s.name} -o json`,
          'trace cm/outputs -o json',
        ].map(async (line) => (await cli.ok(line)).stdout),
      );
    const rows = history
      .trimEnd()
      .split('\n')
      .map((row) => row.split(/ *\t/));
    expect(rows.map(([version, , , ...rest]) => [version, ...rest])).toEqual([
      ['VERSION', 'HELD', 'TEMPLATES', 'CAUSE', 'RESULT'],
      [
        'failed',
        'False',
        `templates ${short(newTemplates)}`,
        expect.stringContaining('GitRepository/params'),
        expect.stringMatching(/^BuildFailed: app.bicepparam:2/),
      ],
      [
        '2',
        'False',
        `templates ${short(newTemplates)}`,
        'OCIRepository/templates, spec.parameters',
        `${WEB} changed`,
      ],
      ['1', 'True', `templates ${short(oldTemplates)}`, '', expect.stringContaining(`${WEB} added`)],
    ]);
    const revisions = `OCIRepository/${s.name}/templates: ${short(oldTemplates)} → ${short(newTemplates)}\n`;
    expect(revisionsOnly).toBe(revisions);
    expect(diff).toContain(
      `${revisions}\n${WEB} changed\n\n--- [OCIRepository/templates] app.bicep (version 1)\n`,
    );
    expect(diff).toMatch(/^-output flavour string = 'old'\n\+output flavour string = 'new'$/m);
    expect(diff).toMatch(/^- {2}tag: .1.\n\+ {2}tag: .2.$/m);
    expect(wide).toMatch(
      new RegExp(`\ttemplates ${short(oldTemplates)}\t1 *\tTrue\tTrue *\tTrue *\tSuspended: incident`),
    );
    expect(tree).toContain('shop (held at version 1)\n');
    expect(tree).toContain(`templates (${short(oldTemplates)}; not applied: ${short(newTemplates)})`);

    const resource = {
      id: s.address(WEB).id,
      location: '[OCIRepository/templates] app.bicep:8:10',
      files: ['app.bicepparam'],
    };
    for (const text of [
      `Deployment/${s.name}-shop/web\n`,
      resource.id,
      resource.location,
      `(${oldTemplates}; not applied`,
    ])
      expect(ofPod).toContain(text);
    for (const json of [ofService, ofResource])
      expect(JSON.parse(json)).toMatchObject([
        { resource, release: { namespace: s.name, name: 'shop', version: 1 } },
      ]);
    expect(JSON.parse(ofOutputs)).toMatchObject([{ release: { name: 'shop' } }]);
    expect(await cli.run('trace serviceaccount/reader')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^✗ no release in context .* has made/),
    });
    const metrics = await (await fetch(cluster.stack.env.METRICS_URL)).text();
    expect(metrics).toContain(
      `flux_radius_held_version{kind="RadiusRelease",name="shop",namespace="${s.name}"} 1`,
    );

    await params.commit({ 'waits.bicepparam': null });
    await cli.ok('rollback shop --clear');
    await cli.ok('resume shop');
    expect(await running()).toEqual(['example.test/web:2', 'new']);
    expect((await release.get()).metadata.annotations[SUSPEND_REASON]).toBeUndefined();
    expect(await s.writesDuring(() => cli.ok('reconcile shop --force'))).toEqual([
      'PUT Applications.Core/environments/prod',
      'PUT Applications.Core/applications/shop',
      `PUT ${WEB}`,
    ]);
  }),
);

test(
  'a pod whose first rollout fails is traced too',
  withCli(async (s, cli) => {
    const source = await s.git('all', { ...environmentFiles(s.name), ...shopFiles('does-not-exist:1') });
    await s.release('shop', { sourceRef: source.ref });
    const pod = await eventually(
      async () => /pod\/\S+/.exec(await s.kubectl('shop', 'get', 'pods', '-o', 'name'))[0],
    );
    const [{ resource }] = JSON.parse((await cli.ok(`trace -n ${s.name}-shop ${pod} -o json`)).stdout);
    expect(resource).toMatchObject({ id: s.address(WEB).id, location: 'app.bicep:7:10' });
  }),
);

test(
  'a policy is listed and exported, with its events',
  withCli(async (s, cli) => {
    const policy = { metadata: { name: s.name }, spec: { groups: [s.name], retain: ['Radius.Data/*/*'] } };
    await cluster.kube.create(RADIUS_POLICY, policy, cluster.signal);
    const involvedObject = { kind: RADIUS_POLICY.kind, name: s.name };
    const event = { metadata: { namespace: 'default', name: s.name }, involvedObject, message: 'noted' };
    await cluster.kube.create(EVENT, event, cluster.signal);
    const [table, exported, events, refused] = await Promise.all([
      cli.ok(`get --kind policies ${s.name}`),
      cli.ok(`export --kind policy ${s.name}`),
      cli.ok(`events --kind policy ${s.name}`),
      cli.run(`suspend --kind policy ${s.name}`),
    ]).finally(() => cluster.kube.delete(RADIUS_POLICY, policy.metadata, cluster.signal));
    expect(table.stdout).toMatch(new RegExp(`^NAME *\tSELECTED\tVIOLATING\tREADY\tMESSAGE\n${s.name}\t`));
    expect(parse(exported.stdout)).toEqual({
      apiVersion: RADIUS_POLICY.apiVersion,
      kind: RADIUS_POLICY.kind,
      ...policy,
    });
    expect(events.stdout).toMatch(new RegExp(`RadiusPolicy/${s.name}\tnoted`));
    expect(refused).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Give release or credential.'),
    });
  }),
);

test(
  'outputs get the common metadata, lose it with the spec, and come back when they are edited',
  inScenario(async (s) => {
    const files = { ...environmentFiles(s.name), ...deployment('app', "output host string = 'db'") };
    const commonMetadata = { labels: { team: 'shop', tier: 'one' }, annotations: { note: 'hello' } };
    const release = await s.release('shop', {
      sourceRef: (await s.git('all', files)).ref,
      writeOutputsTo: { configMapName: 'outputs' },
      commonMetadata,
    });
    await release.ready();
    const name = { namespace: s.name, name: 'outputs' };
    const read = () => cluster.kube.get(CONFIG_MAP, name, cluster.signal);
    expect((await read()).metadata).toMatchObject(commonMetadata);

    const body = { metadata: { labels: { theirs: 'kept', team: 'edited' } }, data: { host: 'x', more: 'x' } };
    await cluster.kube.patch(CONFIG_MAP, name, { type: 'merge', body }, cluster.signal);
    await eventually(async () => {
      const { metadata, data } = await read();
      expect([metadata.labels.team, data]).toEqual(['shop', { host: 'db' }]);
    });

    await release.patch({ spec: { commonMetadata: { labels: { tier: null }, annotations: null } } });
    await release.ready();
    const { metadata, data } = await read();
    expect([metadata.labels, metadata.annotations.note, data]).toEqual([
      { team: 'shop', theirs: 'kept' },
      undefined,
      { host: 'db' },
    ]);

    await release.patch({ spec: { commonMetadata: { labels: { team: 'not a label' } } } });
    expect((await release.reaches('InvalidParameters')).message).toContain('spec.commonMetadata');
  }),
);
