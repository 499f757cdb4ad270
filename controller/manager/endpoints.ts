import { once } from 'node:events';
import { createServer } from 'node:http';
import { errorMessage } from '../../pkg/base/thrown.ts';
import type { ListenAddress } from './flags/parsers.ts';

export interface Answer {
  status: number;
  body: string;
  contentType?: string;
}

/** Serves a few fixed paths until it is disposed of. */
export async function serve(
  { host, port }: ListenAddress,
  routes: Record<string, () => Answer | Promise<Answer>>,
): Promise<Disposable> {
  const answer = async (url = ''): Promise<Answer> => {
    const path = url.replace(/\?.*/, '');
    try {
      return (
        (Object.hasOwn(routes, path) ? await routes[path]?.() : undefined) ?? {
          status: 404,
          body: 'not found',
        }
      );
    } catch (error) {
      return { status: 500, body: errorMessage(error) };
    }
  };
  const server = createServer((request, response) => {
    void answer(request.url).then(({ status, body, contentType = 'text/plain' }) => {
      response.writeHead(status, { 'content-type': contentType }).end(body);
    });
  });
  await once(server.listen({ host, port }), 'listening');
  return {
    [Symbol.dispose]: () => {
      server.close().closeAllConnections();
    },
  };
}
