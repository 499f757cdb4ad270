import { once } from 'node:events';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';

export interface Proxy extends AsyncDisposable {
  /** The target's URL, with the proxy's scheme and host. */
  url: string;
}

export interface ProxyOptions {
  tls?: https.ServerOptions;
  /** Answers a request itself, or calls `forward`, whose argument may change the reply's headers or answer in its place. */
  handle?: (
    request: IncomingMessage,
    response: ServerResponse,
    forward: (edit?: (reply: IncomingMessage) => unknown) => void,
  ) => void;
}

/** A loopback proxy to a plain-HTTP server. */
export async function startProxy(target: string, { tls, handle }: ProxyOptions = {}): Promise<Proxy> {
  const { origin, pathname } = new URL(target);
  const listener: http.RequestListener = (request, response) => {
    const forward = (edit?: (reply: IncomingMessage) => unknown): void => {
      const { authorization, ...headers } = request.headers;
      const onward = http.request(
        origin + (request.url ?? ''),
        { method: request.method, headers },
        (reply) => {
          if (edit?.(reply) === 'handled') return;
          reply
            .on('error', () => response.destroy())
            .pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
        },
      );
      request.pipe(onward.on('error', () => response.destroy()));
    };
    if (handle) handle(request, response, forward);
    else forward();
  };
  const server = (tls ? https.createServer(tls, listener) : http.createServer(listener)).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  return {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}${pathname.replace(/\/$/, '')}`,
    async [Symbol.asyncDispose]() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
