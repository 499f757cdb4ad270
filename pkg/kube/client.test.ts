import { expect, test } from '@jest/globals';
import { MIB } from '../base/limits.ts';
import { serve } from '../http/testing/loopback-server.ts';
import { plainTransport } from '../http/transport.ts';
import { KubeClient } from './client.ts';
import { CONFIG_MAP } from './objects.ts';

const { signal } = new AbortController();
const clientOf = ({ url }) => new KubeClient(plainTransport(url), 'test');
const create = (server) => clientOf(server).create(CONFIG_MAP, { metadata: { name: 'a' } }, signal);

/** Refuses the first requests, and counts them all. */
async function busyServer(refusals, status, headers) {
  const server = await serve((_request, response) => {
    if (server.requests++ < refusals) response.writeHead(status, headers).end('{"message":"busy"}');
    else response.end('{"metadata":{"name":"a"}}');
  });
  return Object.assign(server, { requests: 0 });
}

test.each([429, 503])('a write that meets %d with Retry-After is sent again', async (status) => {
  await using server = await busyServer(2, status, { 'retry-after': '0.001' });
  expect([await create(server), server.requests]).toEqual([{ metadata: { name: 'a' } }, 3]);
});

test.each([
  [429, { 'retry-after': '0.001' }, 11],
  [503, {}, 1],
  [403, { 'retry-after': '0.001' }, 1],
])('a lasting %d with %j fails after %d tries', async (status, headers, tries) => {
  await using server = await busyServer(Infinity, status, headers);
  await expect(create(server)).rejects.toMatchObject({ status, message: 'busy' });
  expect(server.requests).toBe(tries);
});

test('a watch leaves the wait to its caller, and says how long it is', async () => {
  await using server = await busyServer(1, 429, { 'retry-after': '30' });
  const events = clientOf(server).watch(CONFIG_MAP, {}, { resourceVersion: '1', timeoutSeconds: 60 }, signal);
  await expect(events.next()).rejects.toMatchObject({ status: 429, retryAfterMs: 30_000 });
});

/** Lists objects of these sizes, and notes the limit of each request. */
async function pagingServer(sizes, { ignoresLimit = false } = {}) {
  const server = await serve(({ url }, response) => {
    const query = new URL(url, server.url).searchParams;
    const [start, limit] = ['continue', 'limit'].map((name) => Number(query.get(name)));
    const end = ignoresLimit ? Infinity : start + limit;
    server.limits.push(limit);
    const items = sizes.slice(start, end).map((size, index) => ({
      metadata: { name: String(start + index), annotations: { copy: 'x'.repeat(size) } },
    }));
    const metadata = { resourceVersion: '7', continue: end < sizes.length ? String(end) : undefined };
    response.end(JSON.stringify({ items, metadata }));
  });
  return Object.assign(server, { limits: [] });
}

const nameOnly = ({ metadata: { name } }) => ({ metadata: { name } });
const named = (count) =>
  Array.from({ length: count }, (_each, index) => ({ metadata: { name: String(index) } }));

test('a page that exceeds the limit for any reply is asked for in parts', async () => {
  await using server = await pagingServer(Array(300).fill(230_000));
  const { items } = await clientOf(server).list(CONFIG_MAP, {}, signal);
  expect(items.map(nameOnly)).toEqual(named(300));
});

test('pages that are trimmed shrink down to one large object, and grow again after it', async () => {
  await using server = await pagingServer([1.4 * MIB, ...Array(2000).fill(10)]);
  expect(await clientOf(server).list(CONFIG_MAP, {}, signal, nameOnly)).toEqual({
    items: named(2001),
    resourceVersion: '7',
  });
  expect([Math.min(...server.limits), server.limits.at(-1)]).toEqual([1, 500]);
});

test('a server that ignores the limit is still read', async () => {
  await using server = await pagingServer([MIB, MIB], { ignoresLimit: true });
  expect((await clientOf(server).list(CONFIG_MAP, {}, signal, nameOnly)).items).toEqual(named(2));
});
