import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { LIMITS } from '../../base/limits.ts';
import { loopbackAgent } from '../testing/test-compiler.ts';
import { parseAddress } from './address.ts';
import { parseDockerConfig } from './credentials.ts';
import { Registries } from './registries.ts';
import { loopbackKeyPair, startRegistry } from './testing/test-registry.ts';

const keyPair = await loopbackKeyPair();
const login = { username: 'team', password: 'pass:word' };
const basic = `Basic ${btoa('team:pass:word')}`;
let [registry, elsewhere, registries] = [];

beforeEach(async () => {
  [registry, elsewhere] = await Promise.all([startRegistry(keyPair), startRegistry(keyPair)]);
  registries = new Registries({
    allowedRegistries: [registry.host],
    limits: { ...LIMITS, fileBytes: 100 },
    registryAgent: loopbackAgent(keyPair.cert),
  });
  registry.publish('m', '1', 'one');
});
afterEach(async () => {
  jest.restoreAllMocks();
  registries.close();
  await Promise.all([registry, elsewhere].map((each) => each[Symbol.asyncDispose]()));
});

const accessWith = (auths = {}) => ({
  credentials: parseDockerConfig(JSON.stringify({ auths })),
  modules: new Map(),
});
const member = () => accessWith({ [registry.host]: login });

async function pull(access = accessWith(), reference = `${registry.host}/m:1`) {
  const request = {
    address: parseAddress(`br:${reference}`, {}),
    kind: 'module',
    access,
    hasFallback: false,
  };
  const { file, isStale } = await registries.pull(request, new AbortController().signal);
  return `${(await file.read()).toString()}${isStale ? ', stale' : ''}`;
}

/** Has the registry let in only the bearer of one header. */
function demand(authorization, challenge, otherwise) {
  registry.intercept = (request, response) => {
    if (request.url.startsWith('/v2/') && request.headers.authorization !== authorization)
      response.writeHead(401, { 'www-authenticate': challenge }).end();
    else otherwise?.(request, response);
  };
}
const bearer = ({ host }, scheme = 'https') =>
  `Bearer realm="${scheme}://${host}/token",service="s",scope="repository:other:push"`;
const tokenService = ({ url, method, headers }, response) => {
  if (!url.startsWith('/token')) return;
  response.end(
    JSON.stringify({ token: headers.authorization === basic || method === 'POST' ? 'member' : 'guest' }),
  );
};

test('a moved tag is noticed by the next rendering, at one request, and not within one', async () => {
  const first = accessWith();
  expect([await pull(first), await pull(), registry.requests.length]).toEqual(['one', 'one', 3]);
  const digest = registry.publish('m', '1', 'two');
  expect([await pull(first), await pull()]).toEqual(['one', 'two']);
  expect(await pull(accessWith(), `${registry.host}/m@${digest}`)).toBe('two');
  expect(await pull({ ...accessWith(), modules: first.modules })).toBe('one');
});

test('a tag that has not moved costs a HEAD, a digest nothing, and all share one connection', async () => {
  const pinned = `${registry.host}/m@${registry.publish('m', '1', 'one')}`;
  const methods = [];
  demand('Bearer member', bearer(registry), (request, response) => {
    methods.push(request.method);
    tokenService(request, response);
  });
  await pull(member());
  await pull(member(), pinned);
  methods.length = 0;
  for (const reference of [undefined, pinned, undefined, pinned])
    expect(await pull(member(), reference)).toBe('one');
  expect([methods, registry.connections]).toEqual([['HEAD', 'HEAD'], 1]);
});

test.each([405, 200])(
  'a registry that answers a HEAD with a bare %d is asked for the manifest',
  async (status) => {
    registry.intercept = ({ method }, response) => method === 'HEAD' && response.writeHead(status).end();
    await pull();
    registry.publish('m', '1', 'two');
    expect(await pull()).toBe('two');
  },
);

test.each([
  ['429', (response) => response.writeHead(429, { 'retry-after': '0.01' }).end()],
  ['503', (response) => response.writeHead(503).end()],
  ['a closed connection', (response) => response.destroy().end()],
])('a first pull outlasts %s', async (_name, refuse) => {
  registry.intercept = (_request, response) => registry.requests.length % 2 === 1 && refuse(response);
  expect(await pull()).toBe('one');
});

test('a long Retry-After holds for every module of that registry, but not for another login', async () => {
  registry.intercept = (_request, response) => response.writeHead(429, { 'retry-after': '3600' }).end();
  await expect(pull()).rejects.toThrow('is not asked again before');
  registry.intercept = undefined;
  const now = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_000_000);
  await expect(pull(accessWith(), `${registry.host}/other:1`)).rejects.toMatchObject({ problem: 'outage' });
  expect(registry.requests).toHaveLength(1);
  expect(await pull(member())).toBe('one');
  now.mockReturnValue(Date.now() + 601_000);
  expect(await pull()).toBe('one');
});

test('a registry that is not allowed gets no connection', async () => {
  await expect(pull(accessWith(), `${elsewhere.host}/m:1`)).rejects.toThrow('--allowed-registries');
  expect(elsewhere.connections).toBe(0);
});

test('no cache serves a private module without its credential, even in an outage', async () => {
  const digest = registry.publish('m', '1', 'one');
  demand('Bearer member', bearer(registry), tokenService);
  expect(await pull(member())).toBe('one');
  expect(registry.requests[1]).toBe(`/token?service=s&scope=repository%3Am%3Apull ${basic}`);
  const strangers = () => [
    pull(),
    pull(accessWith(), `${registry.host}/m@${digest}`),
    pull(accessWith({ [registry.host]: { ...login, password: 'guess' } })),
    pull(accessWith({ [`${registry.host}/other`]: login, [elsewhere.host]: login })),
  ];
  const problems = async () => (await Promise.allSettled(strangers())).map(({ reason }) => reason?.problem);
  expect(await problems()).toEqual(Array(4).fill('denied'));

  registry.intercept = (_request, response) => response.writeHead(503).end();
  expect(await problems()).toEqual(Array(4).fill('outage'));
  expect(await pull(member())).toBe('one, stale');
});

test("a manifest that names another repository's digest does not get its content", async () => {
  await pull();
  registry.publish('own', '1', 'one');
  registry.intercept = ({ url }, response) => url.includes('/blobs/') && response.writeHead(404).end();
  await expect(pull(accessWith(), `${registry.host}/own:1`)).rejects.toThrow('does not exist');
});

test('a registry that is out is left alone for a while, and a denial ends the use of the old copy', async () => {
  await pull();
  const answer = (status) => (registry.intercept = (_request, response) => response.writeHead(status).end());
  answer(500);
  expect([await pull(), await pull(), registry.requests.length]).toEqual(['one, stale', 'one, stale', 3]);
  jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 61_000);
  answer(403);
  await expect(pull()).rejects.toThrow('was denied (HTTP 403)');
  answer(500);
  await expect(pull()).rejects.toThrow('cannot be reached (HTTP 500)');
});

test('credentials do not follow a redirect, nor answer a challenge from behind it', async () => {
  elsewhere.publish('m', '1', 'one');
  demand(basic, 'Basic realm="r"', ({ url }, response) =>
    response.writeHead(307, { location: `https://${elsewhere.host}${url}` }).end(),
  );
  expect(await pull(accessWith({ [`https://${registry.host}/v1/`]: { auth: btoa('team:pass:word') } }))).toBe(
    'one',
  );
  elsewhere.intercept = (_request, response) =>
    response.writeHead(401, { 'www-authenticate': bearer(elsewhere) }).end();
  await expect(pull(member())).rejects.toThrow(`it redirects to ${elsewhere.host}, which asks for a login`);
  expect(elsewhere.requests).toEqual(Array(4).fill(expect.stringMatching(/^\/v2\/\S+$/)));
});

test('a token service on another host gets credentials only if it is listed with the same', async () => {
  demand('Bearer member', bearer(elsewhere));
  elsewhere.intercept = tokenService;
  await expect(pull(member())).rejects.toThrow(`it asks for a login at ${elsewhere.host}`);
  await expect(pull(accessWith({ [elsewhere.host]: login }))).rejects.toThrow('was denied');
  expect(elsewhere.requests).toEqual(Array(2).fill(expect.stringMatching(/^\/token\S+$/)));
  expect(await pull(accessWith({ [registry.host]: login, [elsewhere.host]: login }))).toBe('one');
});

test('an identity token is exchanged', async () => {
  demand('Bearer member', bearer(registry), tokenService);
  expect(await pull(accessWith({ [registry.host]: { identitytoken: 'a&b' } }))).toBe('one');
  expect(registry.requests[1]).toContain('refresh_token=a%26b');
});

test.each([
  ['other content', 'blobs', (response) => response.end('two'), 'does not match its digest'],
  ['more content than it said', 'blobs', (response) => response.end('x'.repeat(100_000)), 'a faulty answer'],
  ['a page', 'manifests', (response) => response.end('<html>'), 'is not JSON'],
  ['an image', 'manifests', (response) => response.end('{"layers":[{}]}'), 'is not a Bicep module'],
  ['an index', 'manifests', (response) => response.end('{"manifests":[{}]}'), 'is an index'],
  [
    'a loop',
    'manifests',
    (response) => response.writeHead(302, { location: '1' }).end(),
    'too many redirects',
  ],
  [
    'a redirect to HTTP',
    'blobs',
    (response) => response.writeHead(302, { location: `http://${elsewhere.host}` }).end(),
    'without HTTPS',
  ],
  [
    'a token service on HTTP',
    'manifests',
    (response) => response.writeHead(401, { 'www-authenticate': bearer(elsewhere, 'http') }).end(),
    'does not use HTTPS',
  ],
])('%s is refused', async (_name, part, answer, expected) => {
  registry.intercept = ({ url }, response) => url.includes(part) && answer(response);
  await expect(pull(member())).rejects.toThrow(expected);
  expect(elsewhere.connections).toBe(0);
});

test('by default it goes through the proxy, and checks the certificate', async () => {
  const tunnels = [];
  await using proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = connect(Number(registry.host.split(':')[1]), '127.0.0.1');
    pipeline(socket, onward, socket, () => undefined);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  jest.replaceProperty(process, 'env', { HTTPS_PROXY: `127.0.0.1:${proxy.address().port}` });
  registries = new Registries({ allowedRegistries: ['*'], limits: LIMITS });
  await expect(pull()).rejects.toThrow('cannot be reached (DEPTH_ZERO_SELF_SIGNED_CERT)');
  expect([tunnels, registry.requests]).toEqual([[registry.host], []]);
});

test('a module past the limit is not downloaded', async () => {
  registry.publish('m', '1', 'x'.repeat(101));
  await expect(pull()).rejects.toMatchObject({
    reason: 'LimitExceeded',
    message: expect.stringContaining('--max-file-size'),
  });
  expect(registry.requests).toHaveLength(1);
});
