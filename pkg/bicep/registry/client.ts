// The reading half of the OCI distribution API.
import { hash } from 'node:crypto';
import { Agent } from 'node:https';
import type { Readable } from 'node:stream';
import { createSecureContext, getCACertificates } from 'node:tls';
import { LRUCache } from 'lru-cache';
import fetch, { type RequestInit } from 'node-fetch';
import { digArray, digString, type Json } from '../../base/json/json.ts';
import { errorCode } from '../../base/thrown.ts';
import { DeadlineExceeded, withDeadline } from '../../base/time.ts';
import type { Address } from './address.ts';
import { basicToken, type Credential, credentialFor, credentialForRealm } from './credentials.ts';

/** Its message goes on from the address, and never quotes what a server sent. */
export class RegistryError extends Error {
  readonly problem: 'outage' | 'denied' | 'missing';

  constructor(problem: RegistryError['problem'], message: string) {
    super(message);
    this.problem = problem;
  }
}

export interface Layer {
  digest: string;
  size: number;
}

interface Reply {
  status: number;
  body: Buffer;
  /** Only from the host that was asked. */
  challenge?: string;
  /** The query for the next page of a list. */
  next?: string;
}

const MANIFEST_TYPES =
  'application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json';
/** For a manifest, a token or an error. */
const MAX_DOCUMENT_BYTES = 256 * 1024;
const MAX_TAG_LIST_BYTES = 8 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const MANIFEST_TIMEOUT_MS = 15_000;
const LAYER_TIMEOUT_MS = 120_000;
const CACHED_TOKENS = 1000;

/** Equal for requests that a registry cannot tell apart, and has to let in alike. */
export function accessKey({ host, repository }: Address, credentials: Credential[]): string {
  return hash('sha256', JSON.stringify([host, repository, credentials]));
}

export class RegistryClient {
  #agent: Agent | undefined;
  readonly #authorizations = new LRUCache<string, string>({ max: CACHED_TOKENS });

  constructor(agent?: Agent) {
    this.#agent = agent;
  }

  async manifest(address: Address, credentials: Credential[], signal: AbortSignal): Promise<Json> {
    const { version } = address;
    const { body } = await bounded(MANIFEST_TIMEOUT_MS, signal, (within) =>
      this.#get(address, `manifests/${version}`, MAX_DOCUMENT_BYTES, credentials, within),
    );
    return parseDocument(version.includes(':') ? verified(body, version) : body);
  }

  async layer(
    address: Address,
    { digest, size }: Layer,
    credentials: Credential[],
    signal: AbortSignal,
  ): Promise<Buffer> {
    const { body } = await bounded(LAYER_TIMEOUT_MS, signal, (within) =>
      this.#get(address, `blobs/${digest}`, size, credentials, within),
    );
    return verified(body, digest);
  }

  async tags(address: Address, credentials: Credential[], signal: AbortSignal): Promise<string[]> {
    const tags: Json[][] = [];
    // A set visits what is added while it is being iterated, and each page once.
    const queries = new Set(['']);
    for (const query of queries) {
      const { body, next } = await bounded(MANIFEST_TIMEOUT_MS, signal, (within) =>
        this.#get(address, `tags/list${query}`, MAX_TAG_LIST_BYTES, credentials, within),
      );
      tags.push(digArray(parseDocument(body), 'tags'));
      if (next !== undefined) queries.add(next);
    }
    return tags.flat().filter((tag) => typeof tag === 'string');
  }

  close(): void {
    this.#agent?.destroy();
  }

  async #get(
    address: Address,
    path: string,
    maxBytes: number,
    credentials: Credential[],
    signal: AbortSignal,
  ): Promise<Reply> {
    const url = new URL(
      `${address.isPlainHttp ? 'http' : 'https'}://${address.host}/v2/${address.repository}/${path}`,
    );
    const key = accessKey(address, credentials);
    const ask = (authorization: string | undefined): Promise<Reply> =>
      this.#send(url, { signal, headers: { accept: MANIFEST_TYPES } }, authorization, maxBytes);

    let reply = await ask(this.#authorizations.get(key));
    let remedy = "check the address, and the credentials in the release's registrySecretRef";
    if (reply.status === 401 && reply.challenge !== undefined) {
      const login = await this.#logIn(address, reply.challenge, credentials, signal);
      remedy = login.remedy ?? remedy;
      this.#authorizations.set(key, login.authorization);
      if (login.authorization !== undefined) reply = await ask(login.authorization);
    }

    const { status } = reply;
    if (status === 200) return reply;
    // Some registries answer an old token with 403, and then give no challenge.
    this.#authorizations.delete(key);
    if (status === 404)
      throw new RegistryError('missing', 'does not exist: publish it, or correct the address');
    if (status === 401 || status === 403)
      throw new RegistryError('denied', `was denied (HTTP ${status}): ${remedy}`);
    throw outage(`HTTP ${status}`);
  }

  async #logIn(
    address: Address,
    challenge: string,
    credentials: Credential[],
    signal: AbortSignal,
  ): Promise<{ authorization?: string; remedy?: string }> {
    const own = credentialFor(credentials, address.host, address.repository);
    if (!/^bearer /i.test(challenge)) return { authorization: own && `Basic ${basicToken(own)}` };

    const field = (name: string): string =>
      new RegExp(`\\b${name}="([^"]*)"`, 'i').exec(challenge)?.[1] ?? '';
    const realm = URL.parse(field('realm'));
    if (realm?.protocol !== 'https:') throw outage('its token service does not use HTTPS');
    const credential = credentialForRealm(credentials, address, realm.host);
    const remedy =
      own && !credential
        ? `it asks for a login at ${realm.host}: if you trust that, list that host with the same credentials in the release's registrySecretRef`
        : undefined;

    // The scope is not taken from the challenge, which could ask for more.
    const query = { service: field('service'), scope: `repository:${address.repository}:pull` };
    const { status, body } = await this.#askForToken(realm, query, credential, signal);
    if (status === 400 || status === 401 || status === 403) return { remedy };
    if (status !== 200) throw outage(`HTTP ${status} from its token service`);
    const answer = parseDocument(body);
    const token = digString(answer, 'token') ?? digString(answer, 'access_token') ?? '';
    return { authorization: `Bearer ${token}`, remedy };
  }

  #askForToken(
    realm: URL,
    query: Record<string, string>,
    credential: Credential | undefined,
    signal: AbortSignal,
  ): Promise<Reply> {
    if (credential?.identityToken !== undefined) {
      const grant = { grant_type: 'refresh_token', refresh_token: credential.identityToken };
      const body = new URLSearchParams({ ...query, ...grant, client_id: 'flux-radius' });
      return this.#send(realm, { signal, method: 'POST', body }, undefined, MAX_DOCUMENT_BYTES);
    }
    const url = new URL(realm);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    return this.#send(url, { signal }, credential && `Basic ${basicToken(credential)}`, MAX_DOCUMENT_BYTES);
  }

  /** Registries keep their content on other hosts. A redirect takes neither credentials nor a body there. */
  async #send(
    first: URL,
    request: Omit<RequestInit, 'headers'> & { headers?: Record<string, string> },
    authorization: string | undefined,
    maxBytes: number,
  ): Promise<Reply> {
    this.#agent ??= environmentAgent();
    for (let url = first, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const isHome = url.origin === first.origin;
      const response = await fetch(url, {
        ...request,
        headers: { ...request.headers, ...(isHome && authorization !== undefined && { authorization }) },
        agent: url.protocol === 'http:' ? undefined : this.#agent,
        redirect: 'manual',
        compress: false,
        size: maxBytes,
      });
      const { status, headers } = response;
      const next = /<[^?>]*(\?[^>]*)>; *rel="?next/.exec(headers.get('link') ?? '')?.[1];
      if (status === 200) return { status, body: Buffer.from(await response.arrayBuffer()), next };
      (response.body as Readable | null)?.destroy();
      const location = status >= 300 && status < 400 && !request.body ? headers.get('location') : null;
      if (location === null) {
        const challenge = isHome ? headers.get('www-authenticate') : null;
        return { status, body: Buffer.alloc(0), challenge: challenge ?? undefined };
      }
      url = new URL(location, url);
      if (url.protocol !== 'https:') throw outage('it redirects to a host without HTTPS');
    }
    throw outage('too many redirects');
  }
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
  return new Agent({ secureContext: createSecureContext({ ca }), proxyEnv });
}

async function bounded(
  ms: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Reply>,
): Promise<Reply> {
  try {
    return await withDeadline(ms, signal, work);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof RegistryError) throw error;
    // Any other message may hold a proxy's password or a signed URL.
    throw outage(error instanceof DeadlineExceeded ? error.message : (errorCode(error) ?? 'a faulty answer'));
  }
}

function outage(cause: string): RegistryError {
  return new RegistryError('outage', `cannot be reached (${cause}): check that its registry answers`);
}

function verified(body: Buffer, digest: string): Buffer {
  if (`sha256:${hash('sha256', body)}` === digest) return body;
  throw outage('the content does not match its digest');
}

function parseDocument(body: Buffer): Json {
  try {
    return JSON.parse(body.toString()) as Json;
  } catch {
    throw outage('its answer is not JSON');
  }
}
