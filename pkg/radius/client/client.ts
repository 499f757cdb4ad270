import { type IncomingHttpHeaders, STATUS_CODES } from 'node:http';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { type HttpRequest, readBody, type Transport } from '../../http/transport.ts';
import {
  dig,
  digString,
  isJsonObject,
  type JsonObject,
  parseJson,
  stringifyJson,
} from '../../base/json/json.ts';
import { Failure } from '../../base/failure.ts';
import { SharedReads } from '../../base/shared-reads.ts';
import { errorMessage } from '../../base/thrown.ts';
import { sleep, withDeadline } from '../../base/time.ts';
import type { Address, Following, LiveResource, RadiusApi, ResourceType } from '../api.ts';
import { innermostError, RadiusError, RadiusForbidden, radiusUnavailable } from '../errors.ts';
import {
  CORE_API_VERSION,
  foldedType,
  foldId,
  groupId,
  isApplicationId,
  isEnvironmentId,
  PLANE,
} from '../ids.ts';
import { Operations } from './operations.ts';
import { allPages } from './paging.ts';
import { pathOf } from '../paths.ts';
import { isFailedState, isFinalState, provisioningState } from '../polling.ts';
import { type Progress, progressCheck } from './progress.ts';
import { incompleteProvider } from './registration.ts';
import { traitsOfType } from '../resource-types/traits.ts';
import { retryAfterMs } from '../../http/retry-after.ts';

export interface RadiusClientOptions {
  transport: Transport;
  /** What goes between the transport's base URL and a resource's ID. */
  pathPrefix: string;
  /** Told of each request. The status is 0 if there was no answer. */
  onRequest?: (method: string, status: number, seconds: number) => void;
}

interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  /** Undefined if it is not a JSON object. */
  body: JsonObject | undefined;
  text: string;
}

type Request = Omit<HttpRequest, 'body'> & { body?: JsonObject };

const CONCURRENT_REQUESTS = 16;
const REQUEST_TIMEOUT_MS = 60_000;
const LIST_TIMEOUT_MS = 600_000;
const THROTTLED_TRIES = 5;

export class RadiusClient implements RadiusApi {
  readonly #options: RadiusClientOptions;
  readonly #lists = new SharedReads<JsonObject[]>();
  readonly #environments = new SharedReads<LiveResource | undefined>();
  readonly #listSizes = new LRUCache<string, number>({ max: 10_000, ttl: 3_600_000 });
  readonly #limit = pLimit(CONCURRENT_REQUESTS);
  readonly #operations = new Operations();
  /** When Radius is ready for requests again, after a 429. */
  #throttledUntil = 0;

  constructor(options: RadiusClientOptions) {
    this.#options = options;
  }

  get(address: Address, signal: AbortSignal): Promise<LiveResource | undefined> {
    if (!isEnvironmentId(address.id)) return this.#get(address, signal);
    // All the releases in an environment read it before and after their writes, so they share those reads.
    const read = (): Promise<LiveResource | undefined> => this.#get(address, new AbortController().signal);
    return this.#environments.get(foldId(pathOf(address)), read, signal);
  }

  async #get(address: Address, signal: AbortSignal): Promise<LiveResource | undefined> {
    const reply = await this.#send({ method: 'GET', path: pathOf(address), signal });
    return reply.status === 404 ? undefined : { record: accept(reply), etag: reply.headers.etag };
  }

  async put(
    address: Address,
    body: JsonObject,
    expected: LiveResource | undefined,
    signal: AbortSignal,
    following: Following = {},
  ): Promise<LiveResource | undefined> {
    const headers = expected ? ifMatch(expected) : { 'if-none-match': '*' };
    const reply = await this.#send({ method: 'PUT', path: pathOf(address), headers, body, signal });
    const record = accept(reply);
    following.onAccepted?.(record);
    if (operationPath(reply) !== undefined) return this.#finish('PUT', address, reply, signal, following);
    // For other types the reply can differ from a read, as by the secrets that it was sent.
    return isApplicationId(address.id) ? { record, etag: reply.headers.etag } : undefined;
  }

  async delete(
    address: Address,
    expected: LiveResource,
    signal: AbortSignal,
    following: Following = {},
  ): Promise<void> {
    const reply = await this.#send({
      method: 'DELETE',
      path: pathOf(address),
      headers: ifMatch(expected),
      signal,
    });
    if (reply.status !== 404) await this.#finish('DELETE', address, reply, signal, following);
  }

  async submit(address: Address, body: JsonObject, signal: AbortSignal): Promise<Address | undefined> {
    const reply = await this.#send({ method: 'PUT', path: pathOf(address), body, signal });
    accept(reply);
    const [path] = operationPath(reply)?.split('?') ?? [];
    return path === undefined ? undefined : { ...address, id: decodeURIComponent(path) };
  }

  async invoke(
    { id, apiVersion }: Address,
    method: string,
    body: JsonObject,
    signal: AbortSignal,
  ): Promise<JsonObject> {
    const path = pathOf({ id: `${id}/${method}`, apiVersion });
    return accept(await this.#send({ method: 'POST', path, body, signal }));
  }

  list(
    { type, apiVersion }: ResourceType,
    group: string | undefined,
    signal: AbortSignal,
  ): Promise<JsonObject[]> {
    if (group !== undefined)
      return this.items({ id: `${groupId(group)}/providers/${type}`, apiVersion }, signal);
    // A list across the plane is the costliest thing that Radius is asked, so callers share it.
    const collection = { id: `${PLANE}/providers/${type}`, apiVersion };
    return this.#lists.get(
      pathOf(collection),
      () => this.items(collection, AbortSignal.timeout(LIST_TIMEOUT_MS)),
      signal,
    );
  }

  async listUpTo(
    most: number,
    type: ResourceType,
    group: string,
    signal: AbortSignal,
  ): Promise<JsonObject[] | undefined> {
    const key = `${group}/${type.type}`.toLowerCase();
    if ((this.#listSizes.get(key) ?? 0) > most) return undefined;
    const items = await this.list(type, group, signal);
    this.#listSizes.set(key, items.length);
    return items;
  }

  async types(signal: AbortSignal): Promise<ResourceType[]> {
    const providers = await this.items({ id: `${PLANE}/providers`, apiVersion: CORE_API_VERSION }, signal);
    return providers.flatMap((provider) => {
      const namespace = digString(provider, 'name') ?? '';
      // These are Radius's own machinery.
      if (traitsOfType(`${namespace}/*`).family === 'other' || !isJsonObject(provider.resourceTypes))
        return [];
      return Object.entries(provider.resourceTypes).flatMap(([name, details]) => {
        const versions = dig(details, 'apiVersions');
        const apiVersion =
          digString(details, 'defaultApiVersion') ?? Object.keys(isJsonObject(versions) ? versions : {})[0];
        return apiVersion === undefined ? [] : [{ type: `${namespace}/${name}`, apiVersion }];
      });
    });
  }

  items(collection: Address, signal: AbortSignal): Promise<JsonObject[]> {
    return allPages(pathOf(collection), async (path, isFirst) => {
      const reply = await this.#send({ method: 'GET', path, signal });
      return reply.status === 404 && isFirst ? {} : accept(reply);
    });
  }

  hasBacklog(): boolean {
    return this.#limit.pendingCount > 0 || this.#operations.hasMovingQueue;
  }

  async #finish(
    method: string,
    address: Address,
    reply: Reply,
    signal: AbortSignal,
    { cue, until }: Following,
  ): Promise<LiveResource | undefined> {
    const [accepted, path] = [accept(reply), operationPath(reply)];
    if (path === undefined) return undefined;
    const check = progressCheck({
      operation: () => this.#progressOf(path, signal),
      resource: () => this.get(address, signal),
      showsProgress: method === 'PUT' && !isFinalState(provisioningState(accepted)),
    });
    const { status, error, live } = await this.#operations.follow(
      `${method} ${foldedType(address.id)}`,
      check,
      until ? AbortSignal.any([signal, until]) : signal,
      cue,
    );
    if (isFailedState(status)) throw new RadiusError(undefined, error ?? `the operation ended as ${status}`);
    return live;
  }

  async #progressOf(path: string, signal: AbortSignal): Promise<Progress> {
    const operation = accept(await this.#send({ method: 'GET', path, signal }));
    return { status: digString(operation, 'status') ?? 'unknown', error: innermostError(operation) };
  }

  /** Any reply that comes back is Radius's own. So a 404 means "no such resource", never "no Radius". */
  async #send(request: Request): Promise<Reply> {
    for (let tries = 1; ; tries++) {
      const reply = await this.#limit(() => this.#exchangeWhenWelcome(request));
      if (reply.status === 429 && tries < THROTTLED_TRIES) continue;
      if (reply.status === 400) await this.#expectRegistered(reply, request.signal);
      const isFromRadius =
        reply.status < 300
          ? reply.body !== undefined || (reply.text === '' && request.method !== 'GET')
          : innermostError(reply.body) !== undefined;
      // The engine is another program, which may word a 404 in its own way.
      if (reply.status === 404 && /\/Microsoft\.Resources\/deployments\//i.test(request.path)) return reply;
      if (isFromRadius && ![401, 429, 502, 503, 504].includes(reply.status)) return reply;
      throw unusable(reply);
    }
  }

  /** A new Radius refuses its own types for a while. It writes a provider's summary last. */
  async #expectRegistered(refusal: Reply, signal: AbortSignal): Promise<void> {
    const namespace = incompleteProvider(innermostError(refusal.body));
    if (namespace === undefined) return;
    const summary = { id: `${PLANE}/providers/${namespace}`, apiVersion: CORE_API_VERSION };
    if (!(await this.get(summary, signal))) throw radiusUnavailable(`it has not registered ${namespace} yet`);
  }

  /** A 429 holds back every request, not only the one that met it. */
  async #exchangeWhenWelcome(request: Request): Promise<Reply> {
    while (Date.now() < this.#throttledUntil) await sleep(this.#throttledUntil - Date.now(), request.signal);
    const reply = await this.#exchange(request);
    if (reply.status === 429)
      this.#throttledUntil = Math.max(this.#throttledUntil, Date.now() + retryAfterMs(reply.headers));
    return reply;
  }

  async #exchange({ body, ...request }: Request): Promise<Reply> {
    const { transport, pathPrefix, onRequest } = this.#options;
    const started = performance.now();
    let status = 0;
    try {
      return await withDeadline(REQUEST_TIMEOUT_MS, request.signal, async (signal) => {
        const response = await transport.send({
          ...request,
          path: pathPrefix + request.path,
          headers: {
            accept: 'application/json',
            ...(body && { 'content-type': 'application/json' }),
            ...request.headers,
          },
          body: body && stringifyJson(body),
          signal,
        });
        const content = await readBody(response);
        status = response.statusCode ?? 0;
        return { status, headers: response.headers, body: parseObject(content), text: content };
      });
    } catch (error) {
      request.signal.throwIfAborted();
      throw error instanceof Failure ? error : radiusUnavailable(errorMessage(error));
    } finally {
      onRequest?.(request.method, status, (performance.now() - started) / 1000);
    }
  }
}

/** It quotes only Radius and Kubernetes: a release's URL may lead to any server, whose pages are not its to read. */
function unusable({ status, body }: Reply): Failure {
  const detail =
    innermostError(body) ??
    (digString(body, 'kind') === 'Status' ? digString(body, 'message') : undefined) ??
    (status < 300 ? 'a reply that is not JSON' : STATUS_CODES[status]);
  const cause = `HTTP ${status}${detail ? `: ${detail}` : ''}`;
  if (status === 401 || status === 403) return new RadiusForbidden(cause);
  return radiusUnavailable(
    cause,
    status >= 300 && status < 400 ? 'give its own URL, since no redirect is followed' : undefined,
  );
}

function operationPath({ headers }: Reply): string | undefined {
  // Not `Location`, which answers a failed operation as it does a successful one.
  const operation = headers['azure-asyncoperation'];
  if (typeof operation !== 'string') return undefined;
  // Whatever host the header names, the request goes to ours.
  const { pathname, search } = new URL(operation, 'http://radius');
  return pathname.slice(Math.max(pathname.search(/\/planes\//i), 0)) + search;
}

function accept({ status, body }: Reply): JsonObject {
  if (status >= 300) throw new RadiusError(status, innermostError(body) ?? `HTTP ${status}`);
  return body ?? {};
}

function parseObject(content: string): JsonObject | undefined {
  try {
    const parsed = parseJson(content);
    return isJsonObject(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

function ifMatch({ etag }: LiveResource): Record<string, string> {
  return etag === undefined ? {} : { 'if-match': etag };
}
