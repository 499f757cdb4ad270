import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { StringDecoder } from 'node:string_decoder';
import { MIB } from '../base/limits.ts';
import { errorCode } from '../base/thrown.ts';
import { proxyFor } from './proxy.ts';

export interface HttpRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Path and query, already encoded. It is appended to the transport's base URL. */
  path: string;
  headers?: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

/** Requests to one server. It follows no redirect, so credentials go nowhere else. */
export interface Transport {
  send(request: HttpRequest): Promise<IncomingMessage>;
  close(): void;
}

export function keepAliveAgent(url: URL, proxy: string | undefined): http.Agent {
  // The message leaves out the proxy's URL, which may hold a password.
  if (proxy !== undefined && !/^https?:$/.test(URL.parse(proxy)?.protocol ?? ''))
    throw new Error(
      `the proxy for ${url.origin} is not an http or https URL: correct it, or list the host in NO_PROXY`,
    );
  const proxyEnv = proxy === undefined ? undefined : { HTTP_PROXY: proxy, HTTPS_PROXY: proxy };
  // The timeout closes idle sockets before a load balancer forgets them.
  const options = { keepAlive: true, timeout: 30_000, proxyEnv };
  return url.protocol === 'http:' ? new http.Agent(options) : new https.Agent(options);
}

export function sendRequest(
  base: URL,
  options: RequestOptions,
  request: HttpRequest,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    let answered = false;
    const outgoing = (base.protocol === 'http:' ? http : https).request(
      base,
      {
        ...options,
        method: request.method,
        path: base.pathname.replace(/\/$/, '') + request.path,
        headers: { ...(options.headers as Record<string, string> | undefined), ...request.headers },
        signal: request.signal,
      },
      (response) => {
        answered = true;
        resolve(response);
      },
    );
    outgoing.on('error', (error) => {
      // A server may close an idle connection just as it is reused; that request never arrived.
      const lostRace = !answered && outgoing.reusedSocket && errorCode(error) === 'ECONNRESET';
      if (lostRace) resolve(sendRequest(base, options, request));
      else reject(errorCode(error) === 'ERR_PROXY_TUNNEL' ? withoutLogin(error) : error);
    });
    if (!outgoing.reusedSocket) {
      // Node reports no abort while it waits for a proxy's tunnel.
      const abort = (): void => reject(request.signal.reason as Error);
      const forget = (): void => request.signal.removeEventListener('abort', abort);
      request.signal.addEventListener('abort', abort);
      outgoing.once('socket', forget).once('error', forget);
    }
    outgoing.end(request.body);
  });
}

/** Node quotes a proxy's URL with its password. */
function withoutLogin({ message }: Error): Error {
  return Object.assign(new Error(message.replace(/(?<=:\/\/)\S*@/, '')), { code: 'ERR_PROXY_TUNNEL' });
}

/** A transport to a URL, through the environment's proxy. `credentials` go with every request. */
export function plainTransport(
  url: string,
  credentials: Pick<RequestOptions, 'headers' | 'ca' | 'cert' | 'key'> = {},
): Transport {
  const base = new URL(url);
  let agent: http.Agent | undefined;
  return {
    async send(request) {
      agent ??= keepAliveAgent(base, proxyFor(base));
      return sendRequest(base, { ...credentials, agent }, request);
    },
    close: () => agent?.destroy(),
  };
}

/** Far above any list of Radius's or object of Kubernetes's. A release can name a server that never stops. */
export const MAX_BODY_BYTES = 64 * MIB;

export class ReplyTooLarge extends Error {}

export async function readBody(response: IncomingMessage, maxBytes = MAX_BODY_BYTES): Promise<string> {
  // Buffers that are kept until the end would raise the peak of memory by tens of MiB in a long list.
  const decoder = new StringDecoder();
  let [text, size] = ['', 0];
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > maxBytes) throw new ReplyTooLarge(`the reply exceeds ${maxBytes / MIB} MiB`);
    text += decoder.write(chunk);
  }
  return text + decoder.end();
}

/** Sends a request that changes something only while `mayWrite` says so. */
export function fenced(transport: Transport, mayWrite: () => boolean = () => true): Transport {
  return {
    send: (request) =>
      request.method === 'GET' || mayWrite()
        ? transport.send(request)
        : Promise.reject(new Error('this replica is not the leader')),
    close: () => transport.close(),
  };
}
