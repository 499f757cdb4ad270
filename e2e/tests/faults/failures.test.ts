import { expect, test } from '@jest/globals';
import { EVENT } from '../../../pkg/kube/objects.ts';
import { application, container, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { useStack } from '../../harness/suite.ts';

const { inScenario } = useStack();

const good = deployment('prod/app', 'param size int = 1', extender('victim', 'size: size'));

test.concurrent.each([
  [
    'a syntax error',
    { 'prod/app.bicep': good['prod/app.bicep'].replace('size: size', 'size size') },
    'BuildFailed',
    /^prod\/app\.bicep:9:10: BCP018: /,
  ],
  [
    'a missing template',
    { 'prod/app.bicepparam': "// moved\nusing './gone.bicep'\n" },
    'TemplateNotFound',
    /^prod\/app\.bicepparam:2:7: .*tried prod\/gone\.bicep/,
  ],
  [
    'a wrong parameter type',
    { 'prod/app.bicepparam': "using './app.bicep'\n\nparam size = 'ten'\n" },
    'InvalidParameters',
    /^prod\/app\.bicepparam:3:14: the parameter "size" must be an int, not a string/,
  ],
  [
    'an Azure resource',
    {
      'prod/app.bicep': `${good['prod/app.bicep']}resource zone 'Microsoft.Network/dnsZones@2018-05-01' = { name: 'a.test', location: 'global' }`,
    },
    'BuildFailed',
    /^prod\/app\.bicep:12:10: .*the Direct engine cannot run the Azure resource type Microsoft\.Network\/dnsZones/,
  ],
])(
  '%s stalls with file and line, deletes nothing, lets the other files deploy, and recovers',
  (_fault, broken, reason, message) =>
    inScenario(async (s) => {
      const source = await s.git('all', {
        ...environmentFiles(s.name),
        ...good,
        ...deployment('other', extender('old')),
      });
      const release = await s.release('shop', { sourceRef: source.ref, engine: 'Direct' });
      const { lastAppliedRevision } = await release.ready();

      let status;
      const writes = await s.writesDuring(async () => {
        await source.commit({ ...broken, ...deployment('other', extender('fresh')) });
        status = await release.reaches(reason);
      });
      expect(status).toMatchObject({
        isStalled: true,
        message: expect.stringMatching(message),
        lastAppliedRevision,
      });
      expect(status.deployments.map(({ path, state }) => `${path} ${state}`)).toEqual([
        'env.bicepparam Ready',
        'other.bicepparam Ready',
        'prod/app.bicepparam Stalled',
      ]);
      expect(writes).toEqual(['PUT Applications.Core/extenders/fresh']);
      await eventually(async () => {
        expect(await release.events()).toContainEqual({ type: 'Warning', reason, message: status.message });
      });

      expect(await s.writesDuring(() => source.commit(good).then(() => release.ready()))).toEqual([
        'DELETE Applications.Core/extenders/old',
      ]);
      expect(await s.resource('Applications.Core/extenders/victim')).toBeDefined();
    })(),
);

test.concurrent(
  'a failed deployment is retried with back-off, prunes nothing, and is undone by a revert in Git',
  inScenario(async (s) => {
    const working = { 'app.bicep': application('shop', container('web'), extender('kept')) };
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...working,
      'app.bicepparam': "using './app.bicep'",
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    const { lastAppliedRevision } = await release.ready();

    await source.commit({
      'app.bicep': application('shop', container('web', "'example.test/does-not-exist:2'")),
    });
    const status = await release.reaches('DeploymentFailed');
    expect(status).toMatchObject({
      isStalled: false,
      lastAppliedRevision,
      conditions: [{ reason: 'ProgressingWithRetry' }, {}, { type: 'Healthy' }],
    });
    expect(status.message).toMatch(
      /^app\.bicep:7:10: Applications\.Core\/containers\/web failed to deploy: .*ErrImagePull/s,
    );
    const reportedFailures = async () => {
      const selection = { namespace: s.name, fieldSelector: 'reason=DeploymentFailed' };
      const { items } = await s.cluster.kube.list(EVENT, selection, s.cluster.signal);
      return items.reduce((sum, { count }) => sum + count, 0);
    };
    // A retry looks at the pods again, and does not repeat a body whose pods are still broken.
    expect(
      await s.writesDuring(() => eventually(async () => expect(await reportedFailures()).toBeGreaterThan(1))),
    ).toEqual([]);

    const revision = await source.commit(working);
    expect((await release.ready()).lastAppliedRevision).toBe(revision);
    const { properties } = await s.resource('Applications.Core/containers/web');
    expect(properties).toMatchObject({
      provisioningState: 'Succeeded',
      container: { image: 'example.test/web:1' },
    });
    expect((await s.readyPods('shop')).map(({ spec }) => spec.containers[0].image)).toEqual([
      'example.test/web:1',
    ]);
    expect((await s.writes()).filter((write) => write.startsWith('DELETE'))).toEqual([]);
  }),
);

test.concurrent(
  'two files that declare one resource differently stall before any write, until include chooses one',
  inScenario(async (s) => {
    const parameters = (size) => `using './app.bicep'\nparam size = ${size}`;
    await (
      await s.release('platform', { sourceRef: (await s.git('platform', environmentFiles(s.name))).ref })
    ).ready();
    const source = await s.git('app', {
      'app.bicep': good['prod/app.bicep'],
      'app.dev.bicepparam': parameters(1),
      'app.prod.bicepparam': parameters(9),
    });
    let release;
    const writes = await s.writesDuring(async () => {
      release = await s.release('shop', { sourceRef: source.ref });
      expect((await release.reaches('DuplicateResource')).message).toMatch(
        /app\.dev\.bicepparam.*app\.prod\.bicepparam.*include/,
      );
    });
    expect(writes).toEqual([]);

    await release.patch({ spec: { include: ['**/*.prod.*'] } });
    await release.ready();
    expect((await s.resource('Applications.Core/extenders/victim')).properties.size).toBe(9);
  }),
);

test.concurrent(
  'a wrong path or a misspelt value in the spec stalls the release, and deletes nothing',
  inScenario(async (s) => {
    const source = await s.git('all', { ...environmentFiles(s.name), ...good });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    const writes = await s.writesDuring(async () => {
      await release.patch({ spec: { path: './prd' } });
      expect(await release.reaches('PathNotFound')).toMatchObject({ isStalled: true });
      await release.patch({ spec: { path: null, parameters: { sise: 2 } } });
      expect((await release.reaches('InvalidParameters')).message).toMatch(
        /^spec\.parameters\.sise: .*did you mean "size"/,
      );
      await release.patch({ spec: { parameters: null } });
      await release.ready();
    });
    expect(writes).toEqual([]);
  }),
);

test.concurrent(
  'a secret that Radius quotes in an error is masked',
  inScenario(async (s) => {
    const template = application(
      'shop',
      '@secure()\nparam token string',
      container('web', undefined, "connections: { api: { source: 'x${token}' } }"),
    );
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      'app.bicep': template,
      'app.bicepparam': "using './app.bicep'",
    });
    await s.setData('Secret', 'api', { token: 'marker-1234' });
    const release = await s.release('shop', {
      sourceRef: source.ref,
      parametersFrom: [{ kind: 'Secret', name: 'api' }],
    });
    expect((await release.reaches('DeploymentFailed')).message).toContain('(secure)');
    await eventually(async () =>
      expect(JSON.stringify(await release.events())).toContain('DeploymentFailed'),
    );
    expect(JSON.stringify([release.history, await release.events()])).not.toContain('marker-1234');
  }),
);
