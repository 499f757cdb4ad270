// The hub is a cluster with nothing but our controller. The suite's own stack is the cluster that has Radius.
import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { readyCondition } from '../../../api/release.ts';
import { serve } from '../../../pkg/http/testing/loopback-server.ts';
import { addAccount, bindRole, grantOnGroup } from '../../harness/accounts.ts';
import { deployment, environmentFiles, extender, shopFiles } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { Cluster } from '../../harness/cluster.ts';
import { eventually } from '../../harness/eventually.ts';
import { writeFiles } from '../../harness/files.ts';
import { outputOf } from '../../harness/program.ts';
import { startProxy } from '../../harness/proxy.ts';
import { Scenario } from '../../harness/scenario.ts';
import { useStack } from '../../harness/suite.ts';
import { startTemporaryStack } from '../../harness/temporary-stack.ts';
import { ensureKeyPair } from '../../stack/credentials.ts';
import { StackState } from '../../stack/state.ts';

const { cluster: spoke } = useStack();
const WEB = 'Applications.Core/containers/web';
const sourceRef = { kind: 'ConfigMap', name: 'files' };
const kubeConfig = { secretRef: { name: 'spoke' } };
const kubectl = (...args) => outputOf('kubectl', args, { env: spoke.stack.env });

let temporary, hub, hubToken;
beforeAll(async () => {
  temporary = await startTemporaryStack({ only: ['controller'] });
  hub = new Cluster(temporary.stack);
  await kubectl(
    'apply',
    '--filename',
    new URL('../../../docs/examples/remote/spoke.yaml', import.meta.url).pathname,
  );
  hubToken = await kubectl('create', 'token', 'flux-radius-hub', '--namespace', 'radius-system');
});
afterAll(async () => {
  hub.close();
  await temporary[Symbol.asyncDispose]();
  expect(hub.violations).toEqual([]);
});

/** The same scenario in both clusters. */
const inBoth = (body) => async () => {
  const here = await Scenario.create(hub);
  await body(here, await Scenario.create(spoke, here.name)).finally(() => here.abandon());
};

async function kubeconfigOfSpoke({ user = { token: hubToken }, cluster = {} } = {}) {
  const config = parse(await readFile(spoke.stack.env.KUBECONFIG, 'utf8'));
  config.users[0].user = user;
  Object.assign(config.clusters[0].cluster, cluster);
  return stringify(config);
}

async function keyPair(name) {
  const { certificate, key } = await ensureKeyPair(StackState.read(hub.stack.dir), name, ['IP:127.0.0.1']);
  return { cert: await readFile(certificate, 'utf8'), key: await readFile(key, 'utf8') };
}

async function saysSoon(release, reason, text) {
  await release.request();
  await eventually(async () =>
    expect(readyCondition(await release.get())).toMatchObject({
      reason,
      message: expect.stringContaining(text),
    }),
  );
}

const everythingWritten = async (release) =>
  JSON.stringify([
    release.history,
    await release.events(),
    await readFile(`${hub.stack.dir}/controller.log`, 'utf8'),
  ]);

/** The spoke trusts no issuer but itself, so for `configMapRef` it is its own hub. */
async function deploysWithoutStoredToken(s) {
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(() => s.abandon());
  await Promise.all([
    addAccount(s, 'default'),
    addAccount(s, 'hub'),
    // It may create tokens, and only the other account may reach Radius.
    bindRole(s, 'default', 'edit', s.name),
    bindRole(s, 'hub', 'flux-radius-hub'),
  ]);
  const [{ cluster }] = parse(await kubeconfigOfSpoke()).clusters;
  const generic = {
    provider: 'generic',
    address: cluster.server,
    'ca.crt': atob(cluster['certificate-authority-data']),
    serviceAccountName: 'hub',
  };
  await s.setData('ConfigMap', 'spoke', generic);
  await s.setData('ConfigMap', 'files', environmentFiles(s.name));
  const release = await s.release('shop', { sourceRef, kubeConfig: { configMapRef: { name: 'spoke' } } });
  // The default audience is the address, which this API server does not accept.
  await saysSoon(release, 'RadiusUnavailable', 'HTTP 401');

  await s.setData('ConfigMap', 'spoke', { ...generic, audiences: 'https://kubernetes.default.svc' });
  await release.ready();
  expect(await s.resource('Applications.Core/environments/prod')).toBeDefined();
}

test(
  'through kubeConfig, a hub without Radius deploys, checks health, repairs and prunes in another cluster',
  inBoth(async (here, there) => {
    await here.setData('ConfigMap', 'files', { ...environmentFiles(here.name), ...shopFiles('web:1', 2) });
    const release = await here.release('shop', { sourceRef, kubeConfig });
    await saysSoon(release, 'DependencyNotReady', `the Secret ${here.name}/spoke does not exist`);

    for (const [change, text] of [
      [
        { user: { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: 'true' } } },
        '--insecure-kubeconfig-exec',
      ],
      [{ cluster: { 'insecure-skip-tls-verify': true } }, '--insecure-kubeconfig-tls'],
      [{ user: { tokenFile: `${hub.stack.dir}/token` } }, 'names a file in tokenFile'],
    ]) {
      await here.setData('Secret', 'spoke', { value: await kubeconfigOfSpoke(change) });
      await saysSoon(release, 'InvalidCredentials', text);
    }
    await here.setData('Secret', 'spoke', {
      value: await kubeconfigOfSpoke({ user: { token: 'expired-token' } }),
    });
    await saysSoon(release, 'RadiusUnavailable', 'HTTP 401');

    await here.setData('Secret', 'spoke', { value: await kubeconfigOfSpoke() });
    const { inventory } = await release.ready();
    expect(await there.readyPods('shop')).toHaveLength(2);
    expect(inventory.entries.flatMap(({ workloads = [] }) => workloads)).toHaveLength(1);
    await expect(release.patch({ spec: { kubeConfig: null } })).rejects.toThrow('kubeConfig is immutable');

    await there.kubectl('shop', 'scale', 'deployment', 'web', '--replicas=1');
    await release.request();
    await release.ready();
    expect(await there.readyPods('shop')).toHaveLength(2);

    const { folder } = here.placeFor('checkout');
    await writeFiles(folder, { ...environmentFiles(here.name), ...shopFiles('web:2', 2) });
    const cli = new TestCli(here);
    expect((await cli.run(`diff shop --path ${folder}`)).stdout).toMatch(
      /example.test\/web:1.*example.test\/web:2/s,
    );
    expect((await cli.ok('tree shop')).stdout).toMatch(/Deployment\/.*web.*2\/2 ready/);

    await release.delete();
    await release.gone();
    expect(await there.resource()).toBeUndefined();
    expect(await everythingWritten(release)).not.toMatch(new RegExp(`expired-token|${hubToken.slice(-20)}`));

    await deploysWithoutStoredToken(there);
  }),
);

test(
  "a tenant's groups are granted on the hub, and its objects are written as its account in the other cluster",
  inBoth(async (here, there) => {
    const settings = `extension kubernetes with { namespace: '${here.name}', kubeConfig: '' }
resource settings 'core/ConfigMap@v1' = { metadata: { name: 'settings' }, data: { a: '1' } }`;
    await here.setData('ConfigMap', 'files', {
      ...environmentFiles(here.name),
      'a.bicep': settings,
      'a.bicepparam': "using 'a.bicep'",
    });
    await here.setData('Secret', 'spoke', { 'value.yaml': await kubeconfigOfSpoke() });
    await Promise.all([here, there].map((each) => addAccount(each, 'team')));
    await Promise.all([
      grantOnGroup(there, 'team', '*', 'deploy', 'administer'),
      bindRole(there, 'team', 'edit', there.name),
    ]);
    const release = await here.release('shop', { sourceRef, kubeConfig, serviceAccountName: 'team' });
    await saysSoon(release, 'AccessDenied', 'needs "deploy"');

    await grantOnGroup(here, 'team', here.name, 'deploy', 'administer');
    await release.ready();
    expect(
      await kubectl('get', 'configmap', 'settings', '--namespace', there.name, '--output=jsonpath={.data.a}'),
    ).toBe('1');
  }),
);

test(
  'through radius.url, the token and certificate rotate, and reach no host that a reply names',
  inBoth(async (here, there) => {
    const strayRequests = [];
    await using stranger = await serve((request, response) => {
      strayRequests.push(request.url);
      response.end();
    });
    const [server, client] = await Promise.all([keyPair('radius'), keyPair('client')]);
    const gate = { token: 'first-token', isRedirecting: false, polls: 0 };
    await using proxy = await startProxy(spoke.stack.env.RADIUS_URL, {
      tls: { ...server, ca: client.cert, requestCert: true },
      handle(request, response, forward) {
        const { authorization } = request.headers;
        if (authorization !== `Bearer ${gate.token}`)
          return response
            .writeHead(401)
            .end(JSON.stringify({ error: { message: `${authorization} is refused` } }));
        if (gate.isRedirecting)
          return response.writeHead(307, { location: stranger.url + request.url }).end();
        if (/operationStatuses/i.test(request.url)) gate.polls++;
        forward(({ headers }) => {
          for (const name of ['azure-asyncoperation', 'location'].filter((each) => headers[each]))
            headers[name] = headers[name].replace(/^https?:\/\/[^/]+/, stranger.url);
        });
      },
    });
    const credentials = (token) => ({
      token: `${token}\n`,
      'ca.crt': server.cert,
      'tls.crt': client.cert,
      'tls.key': client.key,
    });

    await here.setData('ConfigMap', 'files', { ...environmentFiles(here.name), ...shopFiles('web:1') });
    await here.setData('Secret', 'radius', { token: gate.token });
    const release = await here.release('shop', {
      sourceRef,
      radius: { url: proxy.url, secretRef: { name: 'radius' } },
    });
    await saysSoon(release, 'RadiusUnavailable', 'self-signed certificate');
    await here.setData('Secret', 'radius', credentials(gate.token));
    await release.ready();
    expect(await there.readyPods('shop')).toHaveLength(1);

    gate.token = 'second-token';
    await saysSoon(release, 'RadiusUnavailable', 'HTTP 401: Bearer (secure) is refused');
    await here.setData('Secret', 'radius', credentials(gate.token));
    await release.ready();

    gate.isRedirecting = true;
    await saysSoon(release, 'RadiusUnavailable', 'no redirect is followed');
    gate.isRedirecting = false;

    const object =
      "extension kubernetes with { namespace: 'a', kubeConfig: '' }\nresource a 'core/Service@v1' = { metadata: { name: 'a' } }";
    await here.setData('ConfigMap', 'files', { 'a.bicep': object, 'a.bicepparam': "using 'a.bicep'" });
    await saysSoon(release, 'AccessDenied', 'radius.url names none');

    await release.delete();
    await release.gone();
    expect(await there.resource(WEB)).toBeUndefined();
    expect(gate.polls).toBeGreaterThan(0);
    expect(strayRequests).toEqual([]);
    expect(await everythingWritten(release)).not.toMatch(/first-token|second-token|PRIVATE KEY/);
  }),
);

test(
  'a cluster that never answers delays no other release, and holds back no delete of the same ID elsewhere',
  inBoth(async (here, there) => {
    const stuck = new Set();
    await using silent = await startProxy(spoke.stack.env.RADIUS_URL, {
      tls: await keyPair('radius'),
      handle: (request) => stuck.add(request.once('close', () => stuck.delete(request))),
    });
    const cluster = {
      server: new URL(silent.url).origin,
      'certificate-authority-data': btoa((await keyPair('radius')).cert),
    };
    await here.setData('Secret', 'silent', { value: await kubeconfigOfSpoke({ cluster }) });
    await here.setData('Secret', 'spoke', { value: await kubeconfigOfSpoke() });
    await here.setData('ConfigMap', 'files', {
      ...environmentFiles(here.name),
      ...deployment('app', extender('db')),
    });
    const lost = [];
    for (let count = 0; count < 8; count++)
      lost.push(
        await here.release(`lost-${count}`, { sourceRef, kubeConfig: { secretRef: { name: 'silent' } } }),
      );
    await eventually(() => expect(stuck.size).toBeGreaterThanOrEqual(4));
    const first = [...stuck][0];

    const release = await here.release('shop', { sourceRef, kubeConfig });
    await release.ready();
    // It was served while the very first request to the other cluster was still unanswered.
    expect(stuck.has(first)).toBe(true);

    await here.setData('ConfigMap', 'files', environmentFiles(here.name));
    await eventually(async () =>
      expect(await there.resource('Applications.Core/extenders/db')).toBeUndefined(),
    );
    expect(
      lost
        .flatMap(({ history }) => history)
        .flatMap(({ status }) => status.conditions ?? [])
        .map(({ type }) => type),
    ).not.toContain('Stalled');
  }),
);
