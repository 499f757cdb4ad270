// The reading half of the OCI distribution API.
import { hash } from 'node:crypto';
import type { Agent } from 'node:https';
import { LRUCache } from 'lru-cache';
import { digArray, digString, type Json } from '../../base/json/json.ts';
import { errorCode } from '../../base/thrown.ts';
import { DeadlineExceeded, timestamp, withDeadline } from '../../base/time.ts';
import { type Address, isPinned, servedAt } from './address.ts';
import { basicToken, type Credential, credentialFor, credentialForRealm } from './credentials.ts';
import { outage, RegistryError } from './error.ts';
import { type RegistryRequest, type Reply, Requests } from './requests.ts';

export interface Layer {
  digest: string;
  size: number;
}

export interface Manifest {
  digest: string;
  content: Json;
}

const MANIFEST_TYPES = [
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
  // An index is accepted only so that the error can say what it is.
  'application/vnd.oci.image.index.v1+json',
].join(', ');
/** For a manifest, a token or an error. */
const MAX_DOCUMENT_BYTES = 256 * 1024;
const MAX_TAG_LIST_BYTES = 8 * 1024 * 1024;
const MANIFEST_TIMEOUT_MS = 15_000;
const LAYER_TIMEOUT_MS = 120_000;
const CACHED_TOKENS = 1000;
const CACHED_PAUSES = 1000;

/** Equal for requests that a registry cannot tell apart, and has to let in alike. */
export function accessKey({ host, repository }: Address, credentials: Credential[]): string {
  return hash('sha256', JSON.stringify([host, repository, credentials]));
}

export class RegistryClient {
  readonly #requests: Requests;
  readonly #authorizations = new LRUCache<string, string>({ max: CACHED_TOKENS });
  /** A registry counts requests by account, so a pause is for one host and one login. */
  readonly #pauses = new LRUCache<string, { error: RegistryError; until: number }>({ max: CACHED_PAUSES });

  constructor(agent?: Agent) {
    this.#requests = new Requests(agent);
  }

  /** The digest of the manifest that a tag names now, if the registry tells it. Registries do not count this as a pull. */
  async manifestDigest(
    address: Address,
    credentials: Credential[],
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const { status, headers } = await bounded(MANIFEST_TIMEOUT_MS, signal, (within) =>
      this.#ask(address, `manifests/${address.version}`, credentials, {
        method: 'HEAD',
        maxBytes: MAX_DOCUMENT_BYTES,
        signal: within,
      }),
    );
    return status === 200 ? (headers.get('docker-content-digest') ?? undefined) : undefined;
  }

  async manifest(address: Address, credentials: Credential[], signal: AbortSignal): Promise<Manifest> {
    const { version } = address;
    const { body } = await bounded(MANIFEST_TIMEOUT_MS, signal, (within) =>
      this.#ask(address, `manifests/${version}`, credentials, {
        maxBytes: MAX_DOCUMENT_BYTES,
        signal: within,
      }),
    );
    return {
      digest: digestOf(body),
      content: parseDocument(isPinned(address) ? verified(body, version) : body),
    };
  }

  async layer(
    address: Address,
    { digest, size }: Layer,
    credentials: Credential[],
    signal: AbortSignal,
  ): Promise<Buffer> {
    const { body } = await bounded(LAYER_TIMEOUT_MS, signal, (within) =>
      this.#ask(address, `blobs/${digest}`, credentials, { maxBytes: size, signal: within }),
    );
    return verified(body, digest);
  }

  async tags(address: Address, credentials: Credential[], signal: AbortSignal): Promise<string[]> {
    const tags: Json[][] = [];
    // A set visits what is added while it is being iterated, and each page once.
    const queries = new Set(['']);
    for (const query of queries) {
      const { body, headers } = await bounded(MANIFEST_TIMEOUT_MS, signal, (within) =>
        this.#ask(address, `tags/list${query}`, credentials, {
          maxBytes: MAX_TAG_LIST_BYTES,
          signal: within,
        }),
      );
      tags.push(digArray(parseDocument(body), 'tags'));
      const next = /<[^?>]*(\?[^>]*)>; *rel="?next/.exec(headers.get('link') ?? '')?.[1];
      if (next !== undefined) queries.add(next);
    }
    return tags.flat().filter((tag) => typeof tag === 'string');
  }

  close(): void {
    this.#requests.close();
  }

  async #ask(
    written: Address,
    path: string,
    credentials: Credential[],
    request: Pick<RegistryRequest, 'method' | 'maxBytes' | 'signal'>,
  ): Promise<Reply> {
    const address = servedAt(written);
    const url = new URL(
      `${address.isPlainHttp ? 'http' : 'https'}://${address.host}/v2/${address.repository}/${path}`,
    );
    const key = accessKey(address, credentials);
    const send = this.#sender(address, credentials);
    const ask = (authorization: string | undefined): Promise<Reply> =>
      send({ ...request, url, accept: MANIFEST_TYPES, authorization });

    let reply = await ask(this.#authorizations.get(key));
    let remedy = "check the address, and the credentials in the release's registrySecretRef";
    const challenge = reply.elsewhere === undefined ? reply.headers.get('www-authenticate') : null;
    if (reply.status === 401 && challenge !== null) {
      const login = await this.#logIn(address, challenge, credentials, send, request.signal);
      remedy = login.remedy ?? remedy;
      this.#authorizations.set(key, login.authorization);
      if (login.authorization !== undefined) reply = await ask(login.authorization);
    }

    const { status, elsewhere } = reply;
    if (status === 200) return reply;
    // A HEAD only saves a pull. Unless the registry is out, the GET that follows has the last word.
    if (request.method === 'HEAD' && (status < 500 || status === 501)) return reply;
    // Some registries answer an old token with 403, and then give no challenge.
    this.#authorizations.delete(key);
    if (status === 404)
      throw new RegistryError('missing', 'does not exist: publish it, or correct the address');
    if (status === 401 && elsewhere !== undefined)
      remedy = `it redirects to ${elsewhere}, which asks for a login: use that host in the address`;
    if (status === 401 || status === 403)
      throw new RegistryError('denied', `was denied (HTTP ${status}): ${remedy}`);
    throw outage(`HTTP ${status}`);
  }

  /** Sends nothing while the registry has asked this login for a pause. */
  #sender({ host, repository }: Address, credentials: Credential[]): Requests['send'] {
    const key = hash('sha256', JSON.stringify([host, credentialFor(credentials, host, repository)]));
    return async (request) => {
      const pause = this.#pauses.get(key);
      if (pause && Date.now() < pause.until) throw pause.error;
      const reply = await this.#requests.send(request);
      if (reply.pauseMs === undefined) return reply;
      const until = Date.now() + reply.pauseMs;
      const error = outage(
        `HTTP ${reply.status}`,
        `its registry is busy or limits requests, and is not asked again before ${timestamp(new Date(until))}`,
      );
      this.#pauses.set(key, { error, until });
      throw error;
    };
  }

  async #logIn(
    address: Address,
    challenge: string,
    credentials: Credential[],
    send: Requests['send'],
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
    const { status, body } = await send({
      ...tokenRequest(realm, query, credential),
      maxBytes: MAX_DOCUMENT_BYTES,
      signal,
    });
    if (status === 400 || status === 401 || status === 403) return { remedy };
    if (status !== 200) throw outage(`HTTP ${status} from its token service`);
    const answer = parseDocument(body);
    const token = digString(answer, 'token') ?? digString(answer, 'access_token') ?? '';
    return { authorization: `Bearer ${token}`, remedy };
  }
}

function tokenRequest(
  realm: URL,
  query: Record<string, string>,
  credential: Credential | undefined,
): Omit<RegistryRequest, 'maxBytes' | 'signal'> {
  if (credential?.identityToken !== undefined) {
    const grant = { grant_type: 'refresh_token', refresh_token: credential.identityToken };
    return {
      url: realm,
      method: 'POST',
      body: new URLSearchParams({ ...query, ...grant, client_id: 'flux-radius' }),
    };
  }
  const url = new URL(realm);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return { url, authorization: credential && `Basic ${basicToken(credential)}` };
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

function digestOf(body: Buffer): string {
  return `sha256:${hash('sha256', body)}`;
}

function verified(body: Buffer, digest: string): Buffer {
  if (digestOf(body) === digest) return body;
  throw outage('the content does not match its digest');
}

function parseDocument(body: Buffer): Json {
  try {
    return JSON.parse(body.toString()) as Json;
  } catch {
    throw outage('its answer is not JSON');
  }
}
