import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { serve } from './testing/loopback-server.ts';
import { plainTransport } from './transport.ts';

const get = (path, signal = new AbortController().signal) => ({ method: 'GET', path, signal });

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
