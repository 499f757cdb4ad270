// Faults that other controllers have had, and that no other file covers. docs/testing.md lists them all.
import { expect, test } from '@jest/globals';
import { CONFIG_MAP } from '../../../pkg/kube/objects.ts';
import { application, container, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { currentContext, TestCli } from '../../harness/cli.ts';
import { eventually } from '../../harness/eventually.ts';
import { outputOf } from '../../harness/program.ts';
import { Scenario } from '../../harness/scenario.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const { stack } = cluster;

const EXTENDERS = 'Applications.Core/extenders';
const QUEUE = ['queuemessages.ucp.dev', '--namespace=radius-system'];
/** Radius takes it, and then fails it for want of a recipe. */
const failing = (name) => extender(name).replace("'manual'", "'recipe'");
const namesIn = ({ inventory }) => inventory.entries.map(({ id }) => id.replace(/.*\//, ''));
const kubectl = (...args) => outputOf('kubectl', args, { env: stack.env });

async function deployed(s, files, spec = {}) {
  await (
    await s.release('platform', { sourceRef: (await s.git('platform', environmentFiles(s.name))).ref })
  ).ready();
  const source = await s.git('app', { 'README.md': '', ...files });
  const release = await s.release('shop', { sourceRef: source.ref, ...spec });
  await release.ready();
  return { source, release };
}

test.concurrent(
  'a deployment that keeps failing is tried ever more rarely, and says that it has failed',
  inScenario(async (s) => {
    const { source, release } = await deployed(s, {});
    await source.commit(deployment('app', failing('db')));
    await release.reaches('DeploymentFailed');
    const starts = await eventually(async () => {
      const puts = (await cluster.requestsTo(s.name)).filter(({ line }) => line === `PUT ${EXTENDERS}/db`);
      expect(puts.length).toBeGreaterThanOrEqual(5);
      return puts.map(({ at }) => at);
    });
    // A failing recipe runs once in each attempt. These are lower bounds, which no slow machine can break.
    for (const [attempt, delayMs] of [750, 1500, 3000, 6000].entries())
      expect(starts[attempt + 1] - starts[attempt]).toBeGreaterThanOrEqual(delayMs);
  }),
);

test.concurrent(
  'what a partly failed deployment made is pruned after a revert, the failed resource too',
  inScenario(async (s) => {
    const { source, release } = await deployed(s, {});
    await source.commit(deployment('app', extender('made'), failing('broken')));
    expect(namesIn(await release.reaches('DeploymentFailed'))).toEqual(['broken', 'made']);

    await source.commit({ 'app.bicepparam': null });
    expect(namesIn(await release.ready())).toEqual([]);
    for (const name of ['made', 'broken']) expect(await s.resource(`${EXTENDERS}/${name}`)).toBeUndefined();
  }),
);

test(
  'a resource whose prune fails stays in the inventory through later commits, until it is deleted',
  inScenario(async (s) => {
    const { source, release } = await deployed(s, deployment('app', extender('old'), extender('kept')));
    await stack.stop('dynamic-rp');
    try {
      for (const value of ['1', '2']) {
        await source.commit(deployment('app', extender('kept', `value: ${value}`)));
        expect(namesIn(await release.reaches('RadiusUnavailable'))).toEqual(['kept', 'old']);
      }
    } finally {
      await stack.start('dynamic-rp');
    }
    await release.request();
    expect(namesIn(await release.ready())).toEqual(['kept']);
    expect(await s.resource(`${EXTENDERS}/old`)).toBeUndefined();
  }),
);

test(
  'removing the last parameter file prunes, and a release with nothing left goes even without Radius',
  inScenario(async (s) => {
    const { source, release } = await deployed(s, deployment('app', extender('db')));
    await source.commit({ 'app.bicepparam': null, 'app.bicep': null });
    expect(namesIn(await release.ready())).toEqual([]);
    expect(await s.resource(`${EXTENDERS}/db`)).toBeUndefined();

    await stack.stop('ucpd');
    try {
      await release.delete();
      await release.gone();
    } finally {
      await stack.start('ucpd');
    }
  }),
);

test.concurrent(
  'a release goes with its resources after its ConfigMap has gone, and after one was deleted by hand',
  inScenario(async (s) => {
    await s.setData('ConfigMap', 'values', { size: '1' });
    const files = deployment('app', 'param size int', extender('db', 'size: size'), extender('cache'));
    const { release } = await deployed(s, files, { parametersFrom: [{ kind: 'ConfigMap', name: 'values' }] });
    await cluster.kube.delete(CONFIG_MAP, { namespace: s.name, name: 'values' }, cluster.signal);
    await release.reaches('DependencyNotReady');
    await s.deleteByHand(`${EXTENDERS}/cache`);

    expect(await s.writesDuring(() => release.delete().then(() => release.gone()))).toEqual([
      `DELETE ${EXTENDERS}/db`,
    ]);
  }),
);

test.concurrent(
  'what a module has made in another group is pruned, and deleted with the release',
  inScenario(async (s) => {
    const other = await Scenario.create(cluster);
    await other.putByHand(undefined, {});
    const part = (...names) => ({
      'part.bicep': deployment('part', ...names.map((name) => extender(name)))['part.bicep'],
    });
    const module = `module part 'part.bicep' = {\nname: 'part'\nscope: resourceGroup('${other.name}')\nparams: { environment: environment }\n}`;
    const present = async () =>
      Promise.all(['old', 'kept'].map(async (name) => Boolean(await other.resource(`${EXTENDERS}/${name}`))));
    const { source, release } = await deployed(s, { ...deployment('app', module), ...part('old', 'kept') });
    expect(await present()).toEqual([true, true]);

    await source.commit(part('kept'));
    await release.ready();
    expect(await present()).toEqual([false, true]);

    await release.delete();
    await release.gone();
    expect(await present()).toEqual([false, false]);
    expect(await other.resource()).toBeDefined();
  }),
);

test(
  'an operation that Radius has lost is reported, and the command in the message frees the release',
  inScenario(async (s) => {
    const web = 'Applications.Core/containers/web';
    const app = (tag) => ({
      'app.bicep': application('shop', container('web', `'example.test/web:${tag}'`)),
      'app.bicepparam': "using './app.bicep'",
    });
    const { source, release } = await deployed(s, app(1));
    await stack.stop('kubelet');
    try {
      await source.commit(app(2));
      await eventually(async () =>
        expect((await s.resource(web)).properties.provisioningState).toBe('Updating'),
      );
      await stack.stop('applications-rp', 'SIGKILL');
      const { items } = JSON.parse(await kubectl('get', ...QUEUE, '--output=json'));
      const lost = items.filter(({ spec }) => JSON.stringify(spec).includes(s.name));
      await kubectl('delete', ...QUEUE, '--ignore-not-found', ...lost.map(({ metadata }) => metadata.name));
    } finally {
      await Promise.all([stack.start('kubelet'), stack.start('applications-rp')]);
    }
    // A run that is still polling reports it only at its timeout.
    await cluster.restartController();

    expect((await release.reaches('OperationInProgress')).message).toContain('flux radius unlock');
    const cli = new TestCli(s);
    const { stderr } = await cli.ok('unlock shop');
    expect(stderr).toContain(`unlocking the resources of shop in context ${await currentContext(s)}\n`);
    expect(stderr).toContain(`${web} is Updating with no operation`);
    await release.ready();
    expect((await s.writes()).filter((write) => write.startsWith('DELETE'))).toEqual([]);
    expect(await cli.run('unlock shop')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no resource'),
    });
    expect((await s.readyPods('shop')).map(({ spec }) => spec.containers[0].image)).toEqual([
      'example.test/web:2',
    ]);
  }),
);
