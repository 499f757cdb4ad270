import { json } from 'node:stream/consumers';
import { expect, jest, test } from '@jest/globals';
import { failureOf } from '../pkg/base/testing/failure-of.ts';
import { serve } from '../pkg/http/testing/loopback-server.ts';
import { plainTransport } from '../pkg/http/transport.ts';
import { KubeClient } from '../pkg/kube/client.ts';
import { Remotes } from './remotes.ts';

const { signal } = new AbortController();
const kube = { get: async () => ({ data: { token: btoa('sesame') } }) };
const secretRef = { name: 'auth' };
const objectWith = (spec) => ({ metadata: { namespace: 'shop' }, spec });

test.each([
  ["Radius's token", { radius: { secretRef } }, 'Bearer sesame'],
  ["a cloud's key", { radius: {}, aws: { accessKey: { secretRef } } }, undefined],
  ["a cloud's client secret", { radius: {}, azure: { secretRef } }, undefined],
])('%s goes over plain HTTP only with insecure', async (_name, spec, authorization) => {
  const seen = [];
  await using server = await serve(({ headers }, response) => {
    seen.push(headers.authorization);
    response.end('{}');
  });
  const remotes = new Remotes({ kube });
  const remote = (more) =>
    remotes.of(objectWith({ ...spec, radius: { ...spec.radius, url: server.url, ...more } }));
  const read = ({ radius }) => radius.get({ id: '/planes/radius/local', apiVersion: 'v' }, signal);

  const refusal = { kind: 'stalled', message: expect.stringContaining('or set radius.insecure') };
  expect(await failureOf(remote().open(signal))).toMatchObject(refusal);
  await read(remote({ insecure: true }));
  expect(await failureOf(read(remote()))).toMatchObject(refusal);
  expect(seen).toEqual([authorization]);
});

test('plain HTTP with no credentials is allowed, and a refused release still counts as using that Radius', async () => {
  const remotes = new Remotes({ kube });
  const url = 'http://127.0.0.1:1';
  const [open, refused] = [objectWith({ radius: { url } }), objectWith({ radius: { url, secretRef } })];
  expect(await remotes.of(open).open(signal)).toEqual({ secrets: [] });
  expect(await remotes.sharing(open, [refused], signal)).toEqual([refused]);
});

/** A hub whose API server gives tokens to the account `deployer` alone, and notes who asked for what. */
async function hubWith(data) {
  const requests = [];
  const server = await serve(async (request, response) => {
    if (request.method === 'GET') return response.end(JSON.stringify({ data }));
    const user = request.headers['impersonate-user'];
    requests.push([user, request.url, (await json(request)).spec.audiences]);
    if (user?.endsWith(':deployer'))
      response.end(JSON.stringify({ status: { token: `token${requests.length}` } }));
    else
      response
        .writeHead(403)
        .end(JSON.stringify({ message: 'cannot create resource "serviceaccounts/token"' }));
  });
  const remotesWith = (options) =>
    new Remotes({ kube: new KubeClient(plainTransport(server.url), 'test'), ...options });
  return Object.assign(server, { requests, remotesWith });
}

const generic = { provider: 'generic', address: '127.0.0.1:1' };
const actingAs = (serviceAccountName, name = 'prod') =>
  objectWith({ serviceAccountName, kubeConfig: { configMapRef: { name } } });
const tokenPath = (account) => `/api/v1/namespaces/shop/serviceaccounts/${account}/token`;

test.each([
  [{}, 'deployer', ['127.0.0.1:1']],
  [{ serviceAccountName: 'other\n', audiences: 'a\r\n\n b\n' }, 'other', ['a', 'b']],
])("with %j, the object's account asks for a token of %s", async (data, subject, audiences) => {
  await using hub = await hubWith({ ...generic, ...data });
  const remote = hub.remotesWith().of(actingAs('deployer'));
  expect([await remote.open(signal), await remote.open(signal)]).toEqual(
    Array(2).fill({ secrets: ['token1'] }),
  );
  expect(hub.requests).toEqual([['system:serviceaccount:shop:deployer', tokenPath(subject), audiences]]);
  using _later = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 9 * 60_000);
  expect(await remote.open(signal)).toEqual({ secrets: ['token2'] });
});

test("no object borrows another's token or the client's own rights, and one that is denied still shares the Radius", async () => {
  await using hub = await hubWith({ ...generic, serviceAccountName: 'deployer' });
  const remotes = hub.remotesWith();
  await remotes.of(actingAs('deployer')).open(signal);
  for (const object of [actingAs('guest'), actingAs(undefined)])
    expect(await failureOf(remotes.of(object).open(signal))).toMatchObject({ reason: 'AccessDenied' });
  await hub.remotesWith({ defaultServiceAccount: 'deployer' }).of(actingAs(undefined)).open(signal);
  expect(hub.requests.map(([user]) => user.split(':').at(-1))).toEqual([
    'deployer',
    'guest',
    'default',
    'deployer',
  ]);

  const denied = actingAs('guest', 'copy');
  expect(await remotes.sharing(actingAs('deployer'), [denied, objectWith({})], signal)).toEqual([denied]);
});

test.each([
  [{ provider: 'aws' }, 'does not say provider: generic'],
  [{ address: '' }, 'has no https URL'],
  [{ address: 'http://127.0.0.1:1' }, 'has no https URL'],
  [
    { serviceAccountName: '../../flux-system/serviceaccounts/flux-radius-controller' },
    'has a serviceAccountName that is not a name',
  ],
  [{ 'ca.crt': 'LS0tLS1CRUdJTg==' }, 'has a ca.crt that cannot be used'],
])('a ConfigMap with %j gets no token', async (data, problem) => {
  await using hub = await hubWith({ ...generic, ...data });
  expect(await failureOf(hub.remotesWith().of(actingAs('deployer')).open(signal))).toMatchObject({
    reason: 'InvalidCredentials',
    message: expect.stringContaining(`the ConfigMap shop/prod ${problem}`),
  });
  expect(hub.requests).toEqual([]);
});
