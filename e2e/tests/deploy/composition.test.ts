import { expect, test } from '@jest/globals';
import { CONFIG_MAP, SECRET } from '../../../pkg/kube/objects.ts';
import { deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

test(
  "one release's output reaches another's parameter, and follows a change",
  inScenario(async (s) => {
    const database = (host) =>
      deployment(
        'db',
        extender('db', `host: '${host}'\nport: 5432\nsecrets: { password: 'marker' }`),
        'output host string = db.properties.host\noutput port int = db.properties.port',
        '#disable-next-line outputs-should-not-contain-secrets\noutput password string = db.listSecrets().password',
      );
    const parameters = 'param host string\nparam port int\n@secure()\nparam password string';
    const app = await s.git(
      'app',
      deployment('app', parameters, extender('client', "url: '${password}@${host}:${port + 1}'")),
    );
    const consumer = await s.release('consumer', {
      sourceRef: app.ref,
      dependsOn: [{ name: 'producer' }],
      parametersFrom: [{ kind: 'Secret', name: 'db' }],
    });
    expect((await consumer.reaches('DependencyNotReady')).message).toContain(
      `${s.name}/producer does not exist`,
    );

    const platform = await s.git('platform', { ...environmentFiles(s.name), ...database('one') });
    await s.release('producer', {
      sourceRef: platform.ref,
      writeOutputsTo: { configMapName: 'db', secretName: 'db' },
    });
    await consumer.ready();
    const url = async () => (await s.resource('Applications.Core/extenders/client')).properties.url;
    const data = async (kind) =>
      (await cluster.kube.get(kind, { namespace: s.name, name: 'db' }, cluster.signal)).data;
    expect(await url()).toBe('marker@one:5433');
    expect(await data(CONFIG_MAP)).toEqual({ host: 'one', port: '5432' });
    expect(Object.keys(await data(SECRET))).toEqual(['host', 'password', 'port']);

    await platform.commit(database('two'));
    await eventually(async () => expect(await url()).toBe('marker@two:5433'));
  }),
);

test(
  'outputs never overwrite an object that someone else made',
  inScenario(async (s) => {
    await s.setData('ConfigMap', 'taken', { by: 'hand' });
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...deployment('app', "output by string = 'git'"),
    });
    const release = await s.release('shop', {
      sourceRef: source.ref,
      writeOutputsTo: { configMapName: 'taken' },
    });
    expect((await release.reaches('OwnershipConflict')).message).toContain('ConfigMap taken exists');
  }),
);

test(
  'a circle of dependsOn is named, and its end wakes the releases with no polling',
  inScenario(async (s) => {
    await using _controller = await cluster.restartController(
      '--min-retry-delay=1h',
      '--max-retry-delay=1h',
      '--requeue-dependency=1h',
    );
    const { ref: sourceRef } = await s.git('all', { 'README.md': 'empty' });
    const [a, b] = [
      await s.release('a', { sourceRef, dependsOn: [{ name: 'b' }] }),
      await s.release('b', { sourceRef, dependsOn: [{ name: 'a' }] }),
    ];
    await eventually(async () => {
      expect((await a.reaches('DependencyNotReady')).message).toContain(
        `circle (${s.name}/a → ${s.name}/b → ${s.name}/a)`,
      );
    });
    await b.patch({ spec: { dependsOn: null } });
    await Promise.all([a.ready(), b.ready()]);
  }),
);
