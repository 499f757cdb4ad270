import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterEach, expect, test } from '@jest/globals';
import { plainTransport } from '../../http/transport.ts';
import { RadiusClient } from './client.ts';
import { innermostError } from '../errors.ts';
import { retryAfterMs } from '../../http/retry-after.ts';

// Replies that the local stack's Radius cannot be made to give. The end-to-end tests cover the rest.
const signal = new AbortController().signal;
const address = { id: '/planes/radius/local/resourceGroups/g/providers/A.B/things/one', apiVersion: 'v' };
const live = { record: {}, etag: '"7"' };
const closers = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

async function radiusThatReplies(...replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({
      line: `${request.method} ${request.url}`,
      at: Date.now(),
      headers: request.headers,
      body: await text(request),
    });
    const [status, body, headers] = replies.shift();
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const transport = plainTransport(`http://127.0.0.1:${server.address().port}/base/`);
  closers.push(() => (transport.close(), server.close()));
  const { promise: answered, resolve } = Promise.withResolvers();
  const onRequest = () => setImmediate(resolve);
  return { radius: new RadiusClient({ transport, pathPrefix: '', onRequest }), requests, answered };
}

test('an operation is polled at our own host, and its innermost error is reported', async () => {
  const operation =
    'https://ucp.invalid/apis/api.ucp.dev/v1alpha3/planes/radius/local/operationStatuses/1?api-version=v';
  const error = {
    code: 'DeploymentFailed',
    message: 'Failed',
    details: [{ code: 'OK' }, { code: 'RecipeDownloadFailed', message: 'no tag' }],
  };
  const { radius, requests } = await radiusThatReplies(
    [201, {}, { 'azure-asyncoperation': operation }],
    [200, { status: 'Updating' }],
    [200, { status: 'Failed', error }],
  );
  await expect(radius.put(address, { big: 2n ** 63n - 1n }, live, signal)).rejects.toMatchObject({
    status: undefined,
    message: 'RecipeDownloadFailed: no tag',
  });
  expect(requests[0]).toMatchObject({ body: '{"big":9223372036854775807}', headers: { 'if-match': '"7"' } });
  expect(requests[2].line).toBe('GET /base/planes/radius/local/operationStatuses/1?api-version=v');
});

test('callers share a read of an environment, but never one that began before they asked', async () => {
  const { radius, requests } = await radiusThatReplies([200, { name: 'old' }], [200, { name: 'new' }]);
  const id = '/planes/radius/local/resourceGroups/g/providers/Applications.Core/environments/prod';
  const read = async (spelling) => (await radius.get({ id: spelling, apiVersion: 'v' }, signal)).record.name;
  const first = read(id);
  await new Promise(setImmediate);
  expect(await Promise.all([first, read(id), read(id.toLowerCase())])).toEqual(['old', 'new', 'new']);
  expect(requests).toHaveLength(2);
});

const ASYNC = { 'azure-asyncoperation': 'https://ucp.invalid/planes/radius/local/operationStatuses/1' };
const inState = (provisioningState) => ({ properties: { provisioningState } });
const targets = (requests) => requests.map(({ line }) => line.replace(/ .*\/(\w+\/\w+).*/, ' $1'));

test('a write is followed on its resource, whose last read it gives', async () => {
  const { radius, requests } = await radiusThatReplies(
    [201, inState('Accepted'), ASYNC],
    [200, inState('Updating')],
    [200, inState('Succeeded'), { etag: '"8"' }],
  );
  expect(await radius.put(address, {}, live, signal)).toEqual({ record: inState('Succeeded'), etag: '"8"' });
  expect(targets(requests)).toEqual(['PUT things/one', 'GET things/one', 'GET things/one']);
});

test.each([
  ['has failed', [200, inState('Failed')]],
  ['has gone', [404, { error: { code: 'NotFound', message: 'gone' } }]],
  ['has no state', [200, {}]],
])('if the resource %s, the operation has the last word', async (_how, resource) => {
  const { radius } = await radiusThatReplies([201, inState('Accepted'), ASYNC], resource, [
    200,
    { status: 'Failed', error: { code: 'Internal', message: 'no room' } },
  ]);
  await expect(radius.put(address, {}, live, signal)).rejects.toThrow('Internal: no room');
});

test('a resource that claims success from the start is not believed', async () => {
  const { radius, requests } = await radiusThatReplies(
    [201, inState('Succeeded'), ASYNC],
    [200, { status: 'Succeeded' }],
  );
  expect(await radius.put(address, {}, live, signal)).toBeUndefined();
  expect(targets(requests)).toEqual(['PUT things/one', 'GET operationStatuses/1']);
});

test('a name stays one segment of the URL', async () => {
  const { radius, requests } = await radiusThatReplies([200, {}]);
  await radius.put(
    { id: address.id.replace('one', 'a?b#c %2e é'), apiVersion: 'v&force=true' },
    {},
    undefined,
    signal,
  );
  expect(requests[0].line).toMatch(/\/things\/a%3Fb%23c%20%252e%20%C3%A9\?api-version=v%26force%3Dtrue$/);
  expect(requests[0].headers['if-none-match']).toBe('*');
});

test.each([
  [404, '404 page not found'],
  [404, { kind: 'Status', message: 'the server could not find the requested resource' }],
  [403, { kind: 'Status', message: 'forbidden' }],
  [503, { error: { code: 'Internal', message: 'down' } }],
  [200, '<html>a proxy</html>'],
])("HTTP %d with %j is an outage, not Radius's word that a resource is gone", async (status, body) => {
  const { radius } = await radiusThatReplies([status, body], [status, body], [status, body]);
  const outage = { reason: 'RadiusUnavailable', kind: 'failed' };
  await expect(radius.get(address, signal)).rejects.toMatchObject(outage);
  await expect(radius.delete(address, live, signal)).rejects.toMatchObject(outage);
  await expect(radius.list({ type: 'A.B/things', apiVersion: 'v' }, undefined, signal)).rejects.toMatchObject(
    outage,
  );
});

test('a list follows the query of each next link, and waits out a 429', async () => {
  const { radius, requests } = await radiusThatReplies(
    [200, { value: [{ id: 'a' }], nextLink: 'http://inner.invalid/x?api-version=v&skipToken=$1' }],
    [429, 'slow down', { 'retry-after': '0.01' }],
    [200, { value: [{ id: 'b' }] }],
  );
  expect(await radius.list({ type: 'A.B/things', apiVersion: 'v' }, 'g', signal)).toEqual([
    { id: 'a' },
    { id: 'b' },
  ]);
  expect(requests[2].line).toBe(
    'GET /base/planes/radius/local/resourceGroups/g/providers/A.B/things?api-version=v&skipToken=$1',
  );
});

test('errors are read in any letter case', () => {
  expect(innermostError({ Error: { Code: 'InvalidTemplate', Message: 'no such parameter' } })).toBe(
    'InvalidTemplate: no such parameter',
  );
});

test('a 429 holds back the other requests too', async () => {
  const { radius, requests, answered } = await radiusThatReplies(
    [429, 'slow down', { 'retry-after': '0.3' }],
    [200, {}],
    [200, {}],
  );
  const first = radius.get(address, signal);
  await answered;
  await Promise.all([first, radius.get(address, signal)]);
  expect(Math.min(requests[1].at, requests[2].at) - requests[0].at).toBeGreaterThanOrEqual(300);
});

test.each([
  ['2', 2000],
  ['Thu, 01 Jan 1970 00:00:07 GMT', 7000],
  ['86400', 60_000],
  ['soon', 1000],
  [undefined, 1000],
])('Retry-After: %s is a wait of %d ms', (header, ms) => {
  expect(retryAfterMs({ 'retry-after': header }, 0)).toBe(ms);
});

test('a collection that is known to be long is not listed for the sake of a few', async () => {
  const long = [200, { value: [{ id: 'a' }, { id: 'b' }, { id: 'c' }] }];
  const { radius, requests } = await radiusThatReplies(long, long);
  const list = (most) => radius.listUpTo(most, { type: 'A.B/things', apiVersion: 'v' }, 'g', signal);
  expect([(await list(2))?.length, (await list(2))?.length, (await list(3))?.length]).toEqual([
    3,
    undefined,
    3,
  ]);
  expect(requests.map(({ line }) => line.replace(/.*\?/, ''))).toEqual(Array(2).fill('api-version=v&top=20'));
});
