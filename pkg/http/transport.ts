import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { errorCode } from '../runtime/thrown.ts';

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

export function keepAliveAgent(url: URL): http.Agent {
  // The timeout closes idle sockets before a load balancer forgets them.
  const options = { keepAlive: true, timeout: 30_000 };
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
      else reject(error);
    });
    outgoing.end(request.body);
  });
}

/** A transport to a URL that needs no credentials. */
export function plainTransport(url: string): Transport {
  const base = new URL(url);
  const agent = keepAliveAgent(base);
  return {
    send: (request) => sendRequest(base, { agent }, request),
    close: () => agent.destroy(),
  };
}
