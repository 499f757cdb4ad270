import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { application, container, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { eventually } from '../../harness/eventually.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const { stack } = cluster;

const WEB = 'Applications.Core/containers/web';
const app = (...resources) => ({
  'app.bicep': application('shop', ...resources),
  'app.bicepparam': "using './app.bicep'",
});

async function emptyApplication(s) {
  const source = await s.git('all', { ...environmentFiles(s.name), ...app() });
  const release = await s.release('shop', { sourceRef: source.ref });
  await release.ready();
  return { source, release };
}

/** Starts a deployment of a new container, which cannot end until the kubelet is back. */
async function startSlowDeployment(s, source) {
  await stack.stop('kubelet');
  await source.commit(app(container('web')));
  await eventually(async () => expect((await s.resource(WEB)).properties.provisioningState).toBe('Updating'));
  return { [Symbol.asyncDispose]: () => stack.start('kubelet') };
}

test(
  'while Radius is down a release retries and forgets nothing, and then it catches up',
  inScenario(async (s) => {
    const source = await s.git('all', { ...environmentFiles(s.name), ...deployment('app', extender('old')) });
    const release = await s.release('shop', { sourceRef: source.ref });
    const { inventory } = await release.ready();

    await stack.stop('ucpd', 'SIGKILL');
    try {
      await source.commit(deployment('app', extender('fresh')));
      const status = await release.reaches('RadiusUnavailable');
      expect(status.isStalled).toBe(false);
      expect(status.inventory.entries.map(({ id }) => id)).toEqual(inventory.entries.map(({ id }) => id));
    } finally {
      await stack.start('ucpd');
    }
    await release.ready();
    expect((await s.writes()).slice(-2)).toEqual([
      'PUT Applications.Core/extenders/fresh',
      'DELETE Applications.Core/extenders/old',
    ]);
  }),
);

test(
  'what a killed controller was creating is in the inventory, and is pruned after a revert',
  inScenario(async (s) => {
    const { source, release } = await emptyApplication(s);
    {
      await using _slow = await startSlowDeployment(s, source);
      await stack.stop('controller', 'SIGKILL');
    }
    expect((await release.get()).status.inventory.entries.map(({ id }) => id)).toContain(s.address(WEB).id);

    await source.commit(app());
    const writes = await s.writesDuring(() => stack.start('controller').then(() => release.ready()));
    expect(writes).toEqual([`DELETE ${WEB}`]);
  }),
);

test(
  'SIGTERM lets a deployment finish, and the next start writes nothing',
  inScenario(async (s) => {
    const { source, release } = await emptyApplication(s);
    const lastLogged = async () =>
      JSON.parse((await readFile(join(stack.dir, 'controller.log'), 'utf8')).trim().split('\n').at(-1));

    let stopped;
    {
      await using _slow = await startSlowDeployment(s, source);
      stopped = stack.stop('controller');
      await eventually(async () =>
        expect(await lastLogged()).toMatchObject({ msg: 'Stopping', level: 'info', ts: expect.any(String) }),
      );
    }
    await stopped;
    await release.ready();
    expect(await lastLogged()).toMatchObject({ msg: 'Stopped' });

    await release.request();
    expect(await s.writesDuring(() => stack.start('controller').then(() => release.ready()))).toEqual([]);
  }),
);

test(
  'a deployment that outlasts its timeout fails, and goes on once Radius is done',
  inScenario(async (s) => {
    const { source, release } = await emptyApplication(s);
    await release.patch({ spec: { timeout: '5s' } });
    {
      await using _slow = await startSlowDeployment(s, source);
      expect((await release.reaches('DeploymentFailed')).message).toContain('was not deployed in time');
    }
    await release.patch({ spec: { timeout: null } });
    await release.ready();
    expect((await s.writes()).filter((write) => write.endsWith(WEB))).toEqual([`PUT ${WEB}`]);
  }),
);

test(
  'an operation in flight holds no worker, and after a restart is waited for and not repeated',
  inScenario(async (s) => {
    await using _controller = await cluster.restartController('--concurrent=1');
    const { source, release } = await emptyApplication(s);
    {
      await using _slow = await startSlowDeployment(s, source);
      await (
        await s.release('quick', { sourceRef: (await s.git('quick', deployment('a', extender('a')))).ref })
      ).ready();

      await cluster.restartController();
      expect((await release.reaches('OperationInProgress')).message).toMatch(
        /no write of \S*containers\/web while it waits for Deployment.*flux radius unlock/,
      );
      expect(await new TestCli(s).run('unlock shop')).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/Radius still has that operation.*no operation is lost/s),
      });
    }
    const { inventory } = await release.ready();
    expect((await s.writes()).filter((write) => write.endsWith(WEB))).toEqual([`PUT ${WEB}`]);
    expect(inventory.entries.filter(({ attempt }) => attempt)).toEqual([]);
    expect(await s.readyPods('shop')).toHaveLength(1);
  }),
);

test(
  'a commit that lands during an interrupted operation is still deployed',
  inScenario(async (s) => {
    const { source, release } = await emptyApplication(s);
    {
      await using _slow = await startSlowDeployment(s, source);
      await stack.stop('controller', 'SIGKILL');
      await source.commit(app(container('web', "'example.test/web:2'")));
      await stack.start('controller');
    }
    await release.ready();
    expect((await s.resource(WEB)).properties.container.image).toBe('example.test/web:2');
  }),
);

test(
  'with --radius-url, Radius is not reached through the API server',
  inScenario(async (s) => {
    await using _controller = await cluster.restartController('--radius-url', stack.env.RADIUS_URL);
    const source = await s.git('all', { ...environmentFiles(s.name), ...app(container('web')) });
    await (await s.release('shop', { sourceRef: source.ref })).ready();
    expect(await s.readyPods('shop')).toHaveLength(1);
    expect(await s.writes()).toEqual([]);
  }),
);
