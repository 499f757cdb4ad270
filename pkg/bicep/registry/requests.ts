// One request to a registry or its token service, through redirects and brief refusals.
import { Agent } from 'node:https';
import { createSecureContext, getCACertificates } from 'node:tls';
import fetch, { type Headers, type Response } from 'node-fetch';
import { errorCode } from '../../base/thrown.ts';
import { sleep } from '../../base/time.ts';
import { retryAfterMs } from '../../http/retry-after.ts';
import { outage } from './error.ts';

export interface RegistryRequest {
  url: URL;
  method?: 'HEAD' | 'POST';
  accept?: string;
  authorization?: string;
  body?: URLSearchParams;
  maxBytes: number;
  signal: AbortSignal;
}

export interface Reply {
  status: number;
  headers: Headers;
  /** Empty unless the status is 200. */
  body: Buffer;
  /** The host that answered, if a redirect led away from the one that was asked. */
  elsewhere?: string;
  /** How long the server wants no more requests, if it is busy and says so. */
  pauseMs?: number;
}

const MAX_REDIRECTS = 5;
const TRIES = 3;
const BUSY_STATUSES = [429, 502, 503, 504];
/** A rendering waits no longer than this for another try. */
const LONGEST_WAIT_MS = 4000;
const UNSTATED_WAIT_MS = 250;
const UNSTATED_PAUSE_MS = 60_000;
const LONGEST_PAUSE_MS = 3_600_000;
/** Closes a kept connection before a load balancer forgets it. */
const IDLE_MS = 30_000;

export class Requests {
  #agent: Agent | undefined;

  constructor(agent: Agent | undefined) {
    this.#agent = agent;
  }

  async send(request: RegistryRequest): Promise<Reply> {
    for (let tries = 1; ; tries++) {
      let reply: Reply;
      try {
        reply = await this.#follow(request);
      } catch (error) {
        // A server may close a kept connection just as it is used again.
        if (errorCode(error) === 'ECONNRESET' && tries < TRIES) continue;
        throw error;
      }
      if (!BUSY_STATUSES.includes(reply.status)) return reply;
      const header = reply.headers.get('retry-after');
      const asked =
        header === null ? undefined : retryAfterMs({ 'retry-after': header }, Date.now(), LONGEST_PAUSE_MS);
      const wait = asked ?? UNSTATED_WAIT_MS * tries;
      if (tries === TRIES || wait > LONGEST_WAIT_MS)
        return { ...reply, pauseMs: asked ?? (reply.status === 429 ? UNSTATED_PAUSE_MS : undefined) };
      await sleep(wait, request.signal);
    }
  }

  close(): void {
    this.#agent?.destroy();
  }

  /** Registries keep their content on other hosts. A redirect takes neither credentials nor a body there. */
  async #follow({
    url: first,
    accept,
    authorization,
    maxBytes,
    ...request
  }: RegistryRequest): Promise<Reply> {
    this.#agent ??= environmentAgent();
    for (let url = first, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const isHome = url.origin === first.origin;
      const response = await fetch(url, {
        ...request,
        headers: { ...(accept && { accept }), ...(isHome && authorization && { authorization }) },
        agent: url.protocol === 'http:' ? undefined : this.#agent,
        redirect: 'manual',
        compress: false,
        size: maxBytes,
      });
      const { status, headers } = response;
      const body = await bodyOf(response);
      const location = status >= 300 && status < 400 && !request.body ? headers.get('location') : null;
      if (location === null) return { status, headers, body, elsewhere: isHome ? undefined : url.host };
      url = new URL(location, url);
      if (url.protocol !== 'https:') throw outage('it redirects to a host without HTTPS');
    }
    throw outage('too many redirects');
  }
}

/** The body of a refusal is of no use, but its connection is kept only if it has been read. */
async function bodyOf(response: Response): Promise<Buffer> {
  const read = response.arrayBuffer();
  if (response.status === 200) return Buffer.from(await read);
  await read.catch(() => undefined);
  return Buffer.alloc(0);
}

/** It follows HTTPS_PROXY and NO_PROXY, and trusts SSL_CERT_FILE and SSL_CERT_DIR too. */
function environmentAgent(): Agent {
  const ca = [...getCACertificates('default'), ...getCACertificates('system')];
  const { https_proxy, HTTPS_PROXY, all_proxy, ALL_PROXY, no_proxy, NO_PROXY } = process.env;
  const proxy = [https_proxy, HTTPS_PROXY, all_proxy, ALL_PROXY].find(Boolean);
  // Other programs accept a proxy without a scheme, and Node would go around it.
  const proxyEnv = {
    HTTPS_PROXY: proxy?.replace(/^(?!\w+:\/\/)/, 'http://'),
    NO_PROXY: no_proxy ?? NO_PROXY,
  };
  return new Agent({
    secureContext: createSecureContext({ ca }),
    proxyEnv,
    keepAlive: true,
    timeout: IDLE_MS,
  });
}
