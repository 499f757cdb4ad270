// The controller runs here as it is installed, without the flags that the other tests give it.
import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { RADIUS_CREDENTIAL, SourceLabel } from '../../../api/names.ts';
import { SOURCE_KINDS } from '../../../pkg/flux/sources.ts';
import { addAccount, bindRole } from '../../harness/accounts.ts';
import { environmentFiles, shopFiles } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { Cluster } from '../../harness/cluster.ts';
import { eventually } from '../../harness/eventually.ts';
import { outputOf } from '../../harness/program.ts';
import { startProxy } from '../../harness/proxy.ts';
import { Scenario } from '../../harness/scenario.ts';
import { startTemporaryStack } from '../../harness/temporary-stack.ts';

const IRSA = {
  interval: '1h',
  deletionPolicy: 'Delete',
  aws: { irsa: { roleARN: 'arn:aws:iam::1:role/a' } },
};

let temporary, cluster;
beforeAll(async () => {
  temporary = await startTemporaryStack({
    controllerFlags: [],
    except: ['kustomize-controller', 'engine', 'registry', 's3'],
  });
  cluster = new Cluster(temporary.stack);
});
afterAll(async () => {
  cluster?.close();
  await temporary?.[Symbol.asyncDispose]();
  expect(cluster.violations).toEqual([]);
});

const kubectl = (line) => outputOf('kubectl', line.split(' '), { env: cluster.stack.env });

/** Waits until the object, which is `kind/name`, has this reason, and gives its message. */
const verdict = (s, object, reason) =>
  eventually(async () => {
    const { status } = JSON.parse(await kubectl(`get ${object} -n ${s.name} -o json`));
    const ready = status.conditions.find(({ type }) => type === 'Ready');
    expect(ready).toMatchObject({ reason });
    return ready.message;
  }, 200);

/** All that anyone has asked of Radius through the API server. */
const radiusRequests = async () =>
  (await readFile(`${cluster.stack.dir}/audit.log`, 'utf8'))
    .split('\n')
    .filter((line) => line.includes('/planes/'));

test("a tenant reaches nothing until the denial's command is run, and then only its own group", async () => {
  const { kube, signal, stack } = cluster;
  const platform = await Scenario.create(cluster, 'flux-system');
  const environments = await platform.git('environments', environmentFiles('prod'));
  await (await platform.release('prod', { sourceRef: environments.ref })).ready();
  const environment = platform.address('Applications.Core/environments/prod').id;

  // These are the objects that `flux create tenant` makes.
  const tenant = await Scenario.create(cluster, 'team');
  await Promise.all([addAccount(tenant, 'team'), bindRole(tenant, 'team', 'cluster-admin', 'team')]);
  await tenant.setData('Secret', 'cluster', { value: await readFile(stack.env.KUBECONFIG, 'utf8') });
  const source = await tenant.git('labelled', shopFiles('web:1'));
  const sourceRef = source.ref;
  const proxied = [];
  await using proxy = await startProxy(stack.env.RADIUS_URL, {
    handle: ({ url }, _response, forward) => (proxied.push(url), forward()),
  });

  const before = await radiusRequests();
  const labels = { [SourceLabel.release]: 'enabled', [SourceLabel.group]: platform.name };
  await kube.patch(
    SOURCE_KINDS.GitRepository,
    source.place,
    { type: 'merge', body: { metadata: { labels } } },
    signal,
  );
  const shop = await tenant.release('shop', { sourceRef, environment });
  const borrower = await tenant.release('borrower', {
    sourceRef: { ...environments.ref, namespace: platform.name },
    group: 'a',
  });
  await tenant.release('named', { sourceRef, group: 'b', serviceAccountName: 'team' });
  await tenant.release('url', { sourceRef, group: 'c', radius: { url: proxy.url } });
  await tenant.release('remote', { sourceRef, group: 'd', kubeConfig: { secretRef: { name: 'cluster' } } });
  await kube.create(RADIUS_CREDENTIAL, { metadata: { namespace: 'team', name: 'aws' }, spec: IRSA }, signal);

  const grants = {
    'radiusrelease/shop': 'team/default --group team --use flux-system',
    'radiusrelease/labelled': 'team/default --group flux-system',
    'radiusrelease/borrower':
      'team/default --resource gitrepositories.source.toolkit.fluxcd.io/environments --target-namespace flux-system --verb get',
    'radiusrelease/named': 'team/team --group b',
    'radiusrelease/url': 'team/default --group c',
    'radiusrelease/remote': 'team/default --group d',
    'radiuscredential/aws': 'team/default --all-groups --verb administer',
  };
  const cli = new TestCli(tenant);
  const asked = async (object) => /`flux radius (.*)`/.exec(await verdict(tenant, object, 'AccessDenied'))[1];
  for (const [object, flags] of Object.entries(grants)) expect(await asked(object)).toBe(`grant ${flags}`);
  const { stderr: listed } = await cli.run('check');
  for (const flags of Object.values(grants)) expect(listed).toContain(`\n  flux radius grant ${flags}\n`);
  await kubectl('delete radiuscredential/aws radiusrelease/url radiusrelease/remote -n team');
  expect([await radiusRequests(), proxied]).toEqual([before, []]);
  expect((await borrower.get()).status.sources).toBeUndefined();

  const written = await platform.writes();
  await cli.ok(await asked('radiusrelease/shop'));
  await shop.request();
  await shop.ready();
  expect(await kubectl('get deployments -n prod-shop -o name')).toBe('deployment.apps/web');
  await kubectl('annotate radiusrelease/labelled -n team reconcile.fluxcd.io/requestedAt=again');
  await kubectl('wait radiusrelease/labelled -n team --for=jsonpath={.status.lastHandledReconcileAt}=again');
  await verdict(tenant, 'radiusrelease/labelled', 'AccessDenied');
  expect(await platform.writes()).toEqual(written);

  await cli.ok(await asked('radiusrelease/borrower'));
  await borrower.request();
  expect((await borrower.reaches('AccessDenied')).message).toContain('grant team/default --group a`');

  // The account goes with the namespace, and the release still deletes what it made.
  await kubectl('delete namespace team --timeout=90s');
  expect(await tenant.resource('Applications.Core/containers/web')).toBeUndefined();
});

test('what ran on trust is left as it is once denied, and the commands that check lists make it ready', async () => {
  const s = await Scenario.create(cluster, 'legacy');
  const cli = new TestCli(s);
  const source = await s.git('all', { ...environmentFiles(s.name), ...shopFiles('web:1') });
  const release = await s.release('shop', { sourceRef: source.ref });
  let listed;
  {
    await using _trusting = await cluster.restartController('--trusted-namespaces=legacy');
    await release.request();
    await release.ready();
    listed = (await cli.run('check')).stderr.match(/(?<=^ {2}flux radius )grant legacy.*/gm);
  }
  const writes = await s.writesDuring(async () => {
    await release.reaches('AccessDenied');
    expect(listed).toEqual([
      'grant legacy/default --group legacy --verb administer,deploy',
      'grant legacy/default --resource deployments.apps --target-namespace legacy --verb create',
    ]);
    for (const line of listed) await cli.ok(line);
    await release.request();
    await release.ready();
  });
  expect(writes).toEqual([]);
});
