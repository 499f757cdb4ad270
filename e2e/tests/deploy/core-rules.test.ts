// One case on real parts for each kind of fault that the simulation explores in depth.
import { expect, test } from '@jest/globals';
import { deployment, environmentFiles, extender, shopFiles } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { startProxy } from '../../harness/proxy.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const { stack } = cluster;

const [DB, WEB] = ['Applications.Core/extenders/db', 'Applications.Core/containers/web'];
const imageOf = (s) =>
  s.kubectl('shop', 'get', 'deployment', 'web', '-o', 'jsonpath={.spec.template.spec.containers[0].image}');

async function deployed(s, files, spec = {}) {
  const source = await s.git('all', { ...environmentFiles(s.name), ...files });
  const release = await s.release('shop', { sourceRef: source.ref, ...spec });
  await release.ready();
  return { source, release };
}

/** Commits `web:2` alone. Its rollout cannot end until the result is disposed of. */
async function startSlowRollout(s, source) {
  await stack.stop('kubelet');
  await source.commit(shopFiles('web:2'));
  await eventually(async () => expect(await imageOf(s)).toContain('web:2'));
  return { [Symbol.asyncDispose]: () => stack.start('kubelet') };
}

test(
  'an edit during a rollout is repaired before the release is Ready',
  inScenario(async (s) => {
    const { source, release } = await deployed(s, shopFiles('web:1'));
    {
      await using _slow = await startSlowRollout(s, source);
      await s.kubectl('shop', 'rollout', 'undo', 'deployment', 'web');
    }
    await release.ready();
    expect(await imageOf(s)).toContain('web:2');
  }),
);

test(
  'a revert during a rollout saves what the commit had dropped',
  inScenario(async (s) => {
    const files = shopFiles('web:1', 1, extender('db'));
    const { source, release } = await deployed(s, files);
    {
      await using _slow = await startSlowRollout(s, source);
      await source.commit(files);
    }
    await release.ready();
    expect(await s.writes()).not.toContain(`DELETE ${DB}`);
    expect(await imageOf(s)).toContain('web:1');
  }),
);

test(
  'a release prunes although another of its source and group depends on it',
  inScenario(async (s) => {
    const files = { ...deployment('data', extender('db')), ...deployment('app/main', extender('user')) };
    const { source, release } = await deployed(s, files, { exclude: ['app'] });
    const app = await s.release('app', { sourceRef: source.ref, path: 'app', dependsOn: [{ name: 'shop' }] });
    await app.ready();

    await source.commit({ 'data.bicepparam': null });
    await Promise.all([release.ready(), app.ready()]);
    expect(await s.resource(DB)).toBeUndefined();
  }),
);

test(
  'one 500 from Radius neither rolls a commit back nor lets it through without approval',
  inScenario(async (s) => {
    const failing = new Set();
    await using proxy = await startProxy(stack.env.RADIUS_URL, {
      handle({ method, url }, response, forward) {
        if (!url.includes('/extenders/db') || !failing.delete(method)) return forward();
        response.writeHead(500).end(JSON.stringify({ error: { code: 'Internal', message: 'no database' } }));
      },
    });
    const version = (number) => deployment('app', extender('db', `version: ${number}`));
    const stored = async () => (await s.resource(DB)).properties.version;
    const spec = { radius: { url: proxy.url }, remediation: { rollback: true } };
    const { source, release } = await deployed(s, version(1), spec);

    failing.add('PUT');
    await source.commit(version(2));
    await release.ready();
    expect([await stored(), failing.size]).toEqual([2, 0]);

    await release.patch({ spec: { approvePlan: 'manual' } });
    await release.ready();
    failing.add('GET');
    await source.commit(version(3));
    await release.reaches('ApprovalRequired');
    expect([await stored(), failing.size]).toEqual([2, 0]);
  }),
);

test(
  'a container whose first deployment failed stops running when it is removed',
  inScenario(async (s) => {
    const { source, release } = await deployed(s, {});
    const withWeb = shopFiles('does-not-exist:1');
    await source.commit(withWeb);
    await release.reaches('DeploymentFailed');
    expect(await imageOf(s)).toContain('does-not-exist');

    await source.commit({ 'app.bicepparam': null });
    await release.ready();
    expect(await s.resource(WEB)).toBeUndefined();
    expect(await s.kubectl('shop', 'get', 'deployments', '-o', 'name')).toBe('');
  }),
);
