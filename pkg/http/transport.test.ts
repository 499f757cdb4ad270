import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterEach, expect, jest, test } from '@jest/globals';
import { serve } from './testing/loopback-server.ts';
import { plainTransport } from './transport.ts';

const get = (path, signal = new AbortController().signal) => ({ method: 'GET', path, signal });
afterEach(() => void jest.restoreAllMocks());

test('appends the path to the base URL, and follows no redirect', async () => {
  await using server = await serve((request, response) =>
    response.writeHead(302, { location: '/other' }).end(request.url),
  );
  const response = await plainTransport(`${server.url}/base/`).send(get('/a?b=1'));
  expect([response.statusCode, await text(response)]).toEqual([302, '/base/a?b=1']);
});

test('sends again when a reused connection is closed, but not when a new one is', async () => {
  let requests = 0;
  await using server = await serve((request, response) =>
    ++requests === 2 || request.url === '/broken' ? request.socket.destroy() : response.end('ok'),
  );
  const transport = plainTransport(server.url);
  await text(await transport.send(get('/')));
  expect(await text(await transport.send(get('/')))).toBe('ok');
  await expect(transport.send(get('/broken'))).rejects.toMatchObject({ code: 'ECONNRESET' });
});

test('gives up when its signal aborts', async () => {
  const caller = new AbortController();
  await using server = await serve(() => caller.abort());
  await expect(plainTransport(server.url).send(get('/', caller.signal))).rejects.toMatchObject({
    name: 'AbortError',
  });
});

/** Sends a request through a proxy that does only this when it is asked for a tunnel. */
async function throughProxy(onConnect, signal) {
  const proxy = createServer().on('connect', (_request, socket) => {
    sockets.push(socket);
    onConnect(socket);
  });
  const sockets = [];
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  jest.replaceProperty(process, 'env', { HTTPS_PROXY: `ann:sesame@127.0.0.1:${proxy.address().port}` });
  try {
    return await plainTransport('https://radius.localhost').send(get('/', signal));
  } finally {
    for (const socket of sockets) socket.destroy();
    proxy.close();
  }
}

test("a proxy's refusal is told without its password", async () => {
  await expect(throughProxy((socket) => socket.end('HTTP/1.1 407 No\r\n\r\n'))).rejects.toThrow(
    /radius\.localhost:443 via http:\/\/127\.0\.0\.1:\d+: HTTP\/1\.1 407/,
  );
});

test('gives up on a silent proxy when its signal aborts', async () => {
  const caller = new AbortController();
  await expect(throughProxy(() => caller.abort(), caller.signal)).rejects.toMatchObject({
    name: 'AbortError',
  });
});
