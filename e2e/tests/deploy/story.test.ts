import { expect, test } from '@jest/globals';
import { withoutWriteTag } from '../../../pkg/radius/tags.ts';
import { CORE, environmentFiles } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const template = `extension radius
param environment string
param replicaCount int
param debug bool
param args array
param labels object
param graceSeconds int
param largest int
@secure()
param password string

resource app 'Applications.Core/applications@${CORE}' = {
  name: 'shop'
  properties: { environment: environment }
}
resource web 'Applications.Core/containers@${CORE}' = {
  name: 'web'
  tags: { team: 'checkout' }
  properties: {
    application: app.id
    container: {
      image: 'example.test/web:1'
      args: args
      env: {
        PASSWORD: { value: password }
        LARGEST: { value: string(largest) }
      }
    }
    extensions: [
      { kind: 'manualScaling', replicas: replicaCount }
      { kind: 'kubernetesMetadata', labels: labels }
    ]
    runtimes: { kubernetes: { pod: { terminationGracePeriodSeconds: graceSeconds, shareProcessNamespace: debug } } }
  }
}
`;

const parameters = (replicaCount) => `using './app.bicep'
param replicaCount = ${replicaCount}
param debug = true
param args = ['--port', '8080', '[not an expression]', 'caf\u00e9 \\'au lait\\'']
param labels = { tier: 'front', 'example.test/owner': 'sre' }
param graceSeconds = 17
param largest = 9223372036854775807
`;

test(
  'an operator, a developer and an SRE each commit to a source of their own, and ten pods run',
  inScenario(async (s) => {
    const password = 'hunter2 "quoted" \\ $x';
    const platform = await s.git('platform', environmentFiles(s.name));
    const developer = await s.oci('shop-app', { 'app.bicep': template });
    const sre = await s.git('shop-params', { 'app.bicepparams': parameters(1) });
    await s.setData('Secret', 'db', { pw: password });
    await (await s.release('platform', { sourceRef: platform.ref })).ready();
    const shop = await s.release('shop', {
      sourceRef: sre.ref,
      templateSources: [developer.ref],
      parametersFrom: [{ kind: 'Secret', name: 'db', key: 'pw', parameter: 'password' }],
    });
    await shop.ready();
    expect(await s.readyPods('shop')).toHaveLength(1);

    let revision;
    const writes = await s.writesDuring(async () => {
      revision = await sre.commit({ 'app.bicepparams': parameters(10) });
      await shop.ready();
    });
    expect(writes).toEqual(['PUT Applications.Core/containers/web']);
    const [pod] = await eventually(async () => {
      const pods = await s.readyPods('shop');
      expect(pods).toHaveLength(10);
      return pods;
    });

    expect(pod.metadata.labels).toMatchObject({ tier: 'front', 'example.test/owner': 'sre' });
    expect(pod.spec).toMatchObject({ terminationGracePeriodSeconds: 17, shareProcessNamespace: true });
    expect(pod.spec.containers[0].args).toEqual([
      '--port',
      '8080',
      '[not an expression]',
      "caf\u00e9 'au lait'",
    ]);
    expect(pod.spec.containers[0].env).toEqual([
      { name: 'LARGEST', value: '9223372036854775807' },
      { name: 'PASSWORD', value: password },
    ]);
    expect(withoutWriteTag(await s.resource('Applications.Core/containers/web')).tags).toEqual({
      team: 'checkout',
      'flux-radius-owner': expect.stringMatching(new RegExp(`^[0-9a-f-]{36}/${s.name}/shop$`)),
    });

    const application = s.address('Applications.Core/applications/shop');
    const graph = await cluster.radius.invoke(application, 'getGraph', {}, cluster.signal);
    expect(graph.resources).toMatchObject([{ name: 'web', provisioningState: 'Succeeded' }]);

    const status = await shop.ready();
    expect(status).toMatchObject({
      message: `Applied revision: ${revision}`,
      lastAppliedRevision: revision,
      environment: expect.stringMatching(/Applications.Core\/environments\/prod$/),
      sources: [{ kind: 'GitRepository', name: 'shop-params', revision }, developer.ref],
      deployments: [
        { path: 'app.bicepparams', template: 'app.bicep', source: 'OCIRepository/shop-app', state: 'Ready' },
      ],
    });
    expect(status.inventory.entries.map(({ id }) => id)).toEqual([
      application.id,
      s.address('Applications.Core/containers/web').id,
    ]);
    await eventually(async () => {
      expect(await shop.events()).toEqual(
        expect.arrayContaining([
          { type: 'Normal', reason: 'Progressing', message: 'Applications.Core/containers/web updated' },
          { type: 'Normal', reason: 'ReconciliationSucceeded', message: `Applied revision: ${revision}` },
        ]),
      );
    });
    expect(JSON.stringify([shop.history, await shop.events()])).not.toContain('hunter2');

    await s.setData('Secret', 'db', { pw: 'rotated' });
    await eventually(async () => {
      const { properties } = await s.resource('Applications.Core/containers/web');
      expect(properties.container.env.PASSWORD).toEqual({ value: 'rotated' });
    });

    await sre.commit({ 'app.bicepparams': null, 'README.md': 'empty' });
    expect(await shop.ready()).toMatchObject({
      inventory: { entries: [] },
      warnings: ['./ holds no parameter file'],
    });
    expect((await s.writes()).slice(-2)).toEqual([
      'DELETE Applications.Core/containers/web',
      'DELETE Applications.Core/applications/shop',
    ]);
    await eventually(async () => expect(await s.readyPods('shop')).toEqual([]));
    expect(await s.resource('Applications.Core/environments/prod')).toBeDefined();
  }),
);
