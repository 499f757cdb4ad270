import { expect, test } from '@jest/globals';
import { application, container, CORE, environmentFiles } from '../../harness/bicep.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const gateway = (hostname) => `resource gateway 'Applications.Core/gateways@${CORE}' = {
  name: 'public'
  properties: {
    application: app.id
    hostname: { fullyQualifiedHostname: '${hostname}' }
    routes: [{ path: '/', destination: 'http://\${web.name}:3000' }]
  }
}`;

const shop = (...resources) => ({
  'app.bicep': application(
    'shop',
    container('web', "'example.test/web:1', ports: { http: { containerPort: 3000 } }"),
    ...resources,
  ),
  'app.bicepparam': "using './app.bicep'",
});

test(
  "a gateway deploys, fails with Contour's verdict, and is pruned with its routes",
  inScenario(async (s) => {
    await cluster.stack.start('contour');
    const proxies = async () => JSON.parse(await s.kubectl('shop', 'get', 'httpproxies', '-o', 'json')).items;
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...shop(gateway('is-refused.example.com')),
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    expect((await release.reaches('DeploymentFailed')).message).toMatch(
      /gateways\/public.*the host name is refused/,
    );

    await source.commit(shop(gateway('shop.example.com')));
    await release.ready();
    expect((await s.resource('Applications.Core/gateways/public')).properties.url).toBe(
      'http://shop.example.com',
    );
    expect(await proxies()).toMatchObject([
      { spec: { virtualhost: { fqdn: 'shop.example.com' } }, status: { currentStatus: 'valid' } },
      { spec: { routes: [{ services: [{ name: 'web', port: 3000 }] }] } },
    ]);

    expect(await s.writesDuring(() => release.request().then(() => release.ready()))).toEqual([]);

    await source.commit(shop());
    await release.ready();
    expect(await proxies()).toEqual([]);
  }),
);
