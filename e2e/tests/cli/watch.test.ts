import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { RADIUS_RELEASE } from '../../../api/names.ts';
import { SOURCE_KINDS } from '../../../pkg/flux/sources.ts';
import { KubeClient } from '../../../pkg/kube/client.ts';
import { KubeConnection } from '../../../pkg/kube/connection.ts';
import { CONFIG_MAP } from '../../../pkg/kube/objects.ts';
import { Informer } from '../../../pkg/runtime/informer.ts';
import { Cluster } from '../../harness/cluster.ts';
import { eventually } from '../../harness/eventually.ts';
import { Scenario } from '../../harness/scenario.ts';
import { startTemporaryStack } from '../../harness/temporary-stack.ts';

// A control plane of its own, with neither Flux nor Radius, since these tests stop it.
let temporary, cluster;
beforeAll(async () => {
  temporary = await startTemporaryStack({ only: ['controller', 'git'] });
  cluster = new Cluster(temporary.stack);
});
afterAll(async () => {
  cluster.close();
  await temporary[Symbol.asyncDispose]();
  expect(cluster.violations).toEqual([]);
});

function follow(s, client, options = {}) {
  const [stop, errors] = [new AbortController(), []];
  const informer = new Informer(client, CONFIG_MAP, {
    namespace: s.name,
    onError: (error) => errors.push(error),
    ...options,
  });
  const running = informer.run(stop.signal);
  const holds = (names) =>
    eventually(() =>
      expect([...informer.values()].map(({ metadata }) => metadata.name).sort()).toEqual(names),
    );
  return { errors, holds, [Symbol.asyncDispose]: () => (stop.abort(), running) };
}

test('a watch whose version has expired lists again, and misses neither an addition nor a deletion', async () => {
  const s = await Scenario.create(cluster);
  await s.setData('ConfigMap', 'old', {});
  // The first watch starts late: after two changes, and a restart that makes the server forget them.
  const statuses = [];
  let watches = 0;
  const client = {
    list: (...args) => cluster.kube.list(...args),
    async *watch(kind, selection, from, signal) {
      if (watches++ > 0) return yield* cluster.kube.watch(kind, selection, from, signal);
      await s.setData('ConfigMap', 'fresh', {});
      await cluster.kube.delete(CONFIG_MAP, { namespace: s.name, name: 'old' }, signal);
      await cluster.stack.stop('kube-apiserver');
      await cluster.stack.start('kube-apiserver');
      await eventually(() => cluster.kube.list(CONFIG_MAP, selection, signal));
      try {
        yield* cluster.kube.watch(kind, selection, from, signal);
      } catch (error) {
        statuses.push(error.status);
        throw error;
      }
    },
  };
  await using follower = follow(s, client);
  await follower.holds(['fresh']);
  expect(statuses).toEqual([410]);
  expect(follower.errors.filter(({ status }) => status === 410)).toEqual([]);
});

test('a watch whose connection goes silent is replaced', async () => {
  const s = await Scenario.create(cluster);
  const config = parse(await readFile(cluster.stack.env.KUBECONFIG, 'utf8'));
  const server = new URL(config.clusters[0].cluster.server);
  const links = [];
  const relay = createServer((near) => {
    const far = connect(Number(server.port), server.hostname);
    for (const socket of [near, far]) socket.on('error', () => undefined);
    near.pipe(far).pipe(near);
    links.push({ near, far });
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  config.clusters[0].cluster.server = `https://127.0.0.1:${relay.address().port}`;
  const kubeconfig = join(cluster.stack.dir, 'relayed.kubeconfig');
  await writeFile(kubeconfig, stringify(config));
  const connection = new KubeConnection({ kubeconfig });

  try {
    await using follower = follow(s, new KubeClient(connection, 'e2e'), { watchSeconds: 2, graceMs: 1000 });
    for (const names of [['a'], ['a', 'b']]) {
      await s.setData('ConfigMap', names.at(-1), {});
      await follower.holds(names);
    }
    // The sockets stay open, and nothing comes back through them.
    for (const { near, far } of links) far.unpipe(near);
    await s.setData('ConfigMap', 'c', {});
    await follower.holds(['a', 'b', 'c']);
    expect(follower.errors.map(({ message }) => message)).toContain('no answer within 3 s');
  } finally {
    connection.close();
    for (const { near, far } of links) for (const socket of [near, far]) socket.destroy();
    relay.close();
  }
});

test.each(['SIGTERM', 'SIGKILL'])(
  'the controller carries on after the API server is stopped with %s',
  async (signal) => {
    const s = await Scenario.create(cluster);
    const release = await s.release('before', { sourceRef: { kind: 'GitRepository', name: 'absent' } });
    await release.reaches('ArtifactFailed');
    await cluster.stack.stop('kube-apiserver', signal);
    await cluster.stack.start('kube-apiserver');

    await (
      await s.release('after', { sourceRef: { kind: 'GitRepository', name: 'absent' } })
    ).reaches('ArtifactFailed');
    await release.delete();
    await release.gone();
    expect(
      (await cluster.kube.list(RADIUS_RELEASE, { namespace: s.name }, cluster.signal)).items,
    ).toHaveLength(1);
  },
);

test('the controller runs without Flux and Radius, and picks Flux up when it is installed', async () => {
  const s = await Scenario.create(cluster);
  await expect(cluster.kube.list(SOURCE_KINDS.GitRepository, {}, cluster.signal)).rejects.toMatchObject({
    status: 404,
  });
  const release = await s.release('shop', { sourceRef: { kind: 'GitRepository', name: 'shop' } });
  await release.reaches('ArtifactFailed');

  await cluster.stack.start('source-controller');
  await s.git('shop', {
    'env.bicep':
      "extension radius\nresource env 'Radius.Core/environments@2025-08-01-preview' = { name: 'prod', properties: {} }",
    'env.bicepparam': "using './env.bicep'",
  });
  // The API server's own 404 must not be taken for Radius's word that a resource does not exist.
  expect(await release.reaches('RadiusUnavailable')).toMatchObject({
    message: expect.stringContaining('HTTP 404'),
    isStalled: false,
  });
});
