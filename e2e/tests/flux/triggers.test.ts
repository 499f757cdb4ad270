import { describe, expect, test } from '@jest/globals';
import { application, container, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const NOTE = 'Applications.Core/extenders/note';
const noteText = async (s) => (await s.resource(NOTE))?.properties.text;

test.concurrent(
  'a change in the template source alone, or in a module alone, is deployed',
  inScenario(async (s) => {
    const main = (prefix) => `param environment string
module note './modules/note.bicep' = { name: 'note', params: { environment: environment, prefix: '${prefix}' } }
`;
    const module = (suffix) =>
      `extension radius\nparam environment string\nparam prefix string\n${extender('note', `text: '\${prefix}-${suffix}'`)}`;
    const platform = await s.git('platform', environmentFiles(s.name));
    await s.release('platform', { sourceRef: platform.ref });
    const templates = await s.git('templates', {
      'bicep/app.bicep': main('a'),
      'bicep/modules/note.bicep': module('1'),
    });
    const parameters = await s.git('parameters', {
      'prod/app.bicepparam': "using '../../shop/bicep/app.bicep'",
    });
    const release = await s.release('shop', {
      sourceRef: parameters.ref,
      templateSources: [{ ...templates.ref, alias: 'shop' }],
    });
    const { lastAppliedRevision } = await release.ready();
    expect(await noteText(s)).toBe('a-1');

    await templates.commit({ 'bicep/app.bicep': main('b') });
    await release.ready();
    expect(await noteText(s)).toBe('b-1');

    const revision = await templates.commit({ 'bicep/modules/note.bicep': module('2') });
    expect(await release.ready()).toMatchObject({ lastAppliedRevision, sources: [{}, { revision }] });
    expect(await noteText(s)).toBe('b-2');
  }),
);

describe.each(['bicepconfig.json', '.bicepconfig'])('%s', (name) => {
  test(
    'a change in it alone is noticed',
    inScenario(async (s) => {
      const config = (level) =>
        JSON.stringify({ analyzers: { core: { rules: { 'no-unused-vars': { level } } } } });
      const files = {
        ...environmentFiles(s.name),
        ...deployment('apps/app', 'var unused = 1', extender('note')),
      };
      const source = await s.git('all', { ...files, [name]: config('off') });
      const release = await s.release('shop', { sourceRef: source.ref });
      expect((await release.ready()).deployments[0].warnings).toBeUndefined();

      await source.commit({ [name]: config('error') });
      expect((await release.reaches('BuildFailed')).message).toMatch(/^apps\/app\.bicep:3:5: no-unused-vars/);

      await source.commit({ [name]: config('warning') });
      expect((await release.ready()).deployments[0].warnings).toEqual([
        expect.stringContaining('no-unused-vars'),
      ]);
    }),
  );
});

test.concurrent(
  'new content under the same revision is deployed',
  inScenario(async (s) => {
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...deployment('app', extender('note')),
    });
    const revision = await source.fetch({ ignore: 'app.bicepparam' });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    expect(await s.resource(NOTE)).toBeUndefined();

    expect(await source.fetch()).toBe(revision);
    await release.ready();
    expect(await s.resource(NOTE)).toBeDefined();
  }),
);

test.concurrent(
  'values come from the file, parametersFrom and parameters, in that order, and follow their objects',
  inScenario(async (s) => {
    const template = deployment(
      'app',
      "param a string = 'default'\nparam b string\nparam c int\nparam d string\nparam stage string",
      extender('note', "text: '${a} ${b} ${c + 1} ${d} ${stage}'"),
    );
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...template,
      'app.bicepparam': `using './app.bicep'
param b = 'file'
param c = 1
param d = 'file'
param stage = '\${readEnvironmentVariable('STAGE')}/\${readEnvironmentVariable('ZONE')}/\${readEnvironmentVariable('PATH', 'unset')}'`,
    });
    const release = await s.release('shop', {
      sourceRef: source.ref,
      parametersFrom: [
        { kind: 'ConfigMap', name: 'values' },
        { kind: 'Secret', name: 'absent', optional: true },
      ],
      parameters: { d: 'spec' },
      envFrom: [{ kind: 'ConfigMap', name: 'variables' }],
      env: { STAGE: 'prod' },
    });
    expect((await release.reaches('DependencyNotReady')).message).toContain(
      `ConfigMap ${s.name}/values does not exist`,
    );

    await s.setData('ConfigMap', 'variables', { STAGE: 'overridden', ZONE: 'a' });
    await s.setData('ConfigMap', 'values', { c: '41\n', d: 'configmap', unused: 'ignored' });
    await release.ready();
    expect(await noteText(s)).toBe('default file 42 spec prod/a/unset');

    await s.setData('ConfigMap', 'variables', { ZONE: 'b' });
    await eventually(async () => expect(await noteText(s)).toBe('default file 42 spec prod/b/unset'));
  }),
);

test(
  'an unchanged reconcile writes nothing to Radius, and a timed one writes no status either',
  inScenario(async (s) => {
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      'app.bicep': application(
        'shop',
        '@secure()\nparam password string = newGuid()\nparam stamp string = utcNow()',
        extender('db', "host: 'db.${stamp}'\nsecrets: { password: password }"),
        container('web', "'example.test/${db.properties.host}:1'", 'connections: { db: { source: db.id } }'),
      ),
      'app.bicepparam': "using './app.bicep'",
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    expect(await s.writes()).toHaveLength(5);

    const reconciles = async () => {
      const metrics = await (await fetch(cluster.stack.env.METRICS_URL)).text();
      return Number(new RegExp(`duration_seconds_count{.*namespace="${s.name}"} (\\d+)`).exec(metrics)[1]);
    };
    const writes = await s.writesDuring(async () => {
      const requestedAt = await release.request();
      expect((await release.ready()).lastHandledReconcileAt).toBe(requestedAt);
      await release.patch({ spec: { interval: '1s' } });
      await release.ready();

      const [{ metadata }, before] = [await release.get(), await reconciles()];
      await eventually(async () => expect(await reconciles()).toBeGreaterThan(before + 1), 250);
      expect((await release.get()).metadata.resourceVersion).toBe(metadata.resourceVersion);
    });
    expect(writes).toEqual([]);
  }),
);

test(
  'a commit that lands in the middle of a deployment is deployed next',
  inScenario(async (s) => {
    const app = (tag) => ({
      'app.bicep': application('shop', container('web', `'example.test/web:${tag}'`)),
    });
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...app(1),
      'app.bicepparam': "using './app.bicep'",
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();

    // With nobody to start its pod, Radius's operation cannot end.
    await cluster.stack.stop('kubelet');
    let revision;
    try {
      await source.commit(app(2));
      await eventually(async () => {
        expect((await s.resource('Applications.Core/containers/web')).properties.provisioningState).toBe(
          'Updating',
        );
      });
      revision = await source.commit(app(3));
      expect((await release.get()).status.conditions).toMatchObject([
        { type: 'Reconciling' },
        { status: 'Unknown' },
      ]);
    } finally {
      await cluster.stack.start('kubelet');
    }
    expect((await release.ready()).lastAppliedRevision).toBe(revision);
    expect((await s.resource('Applications.Core/containers/web')).properties.container.image).toBe(
      'example.test/web:3',
    );
  }),
);

test.concurrent(
  'a suspended release deploys nothing, and catches up when it is resumed',
  inScenario(async (s) => {
    const files = (text) => deployment('app', extender('note', `text: '${text}'`));
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...files('one'),
      ...deployment('other/x', extender('x')),
    });
    const release = await s.release('shop', { sourceRef: source.ref, exclude: ['other'] });
    const witness = await s.release('witness', { sourceRef: source.ref, path: './other' });
    await Promise.all([release.ready(), witness.ready()]);

    await release.patch({ spec: { suspend: true } });
    await source.commit(files('two'));
    await witness.ready();
    expect(await noteText(s)).toBe('one');

    await release.patch({ spec: { suspend: false } });
    await release.ready();
    expect(await noteText(s)).toBe('two');
  }),
);
