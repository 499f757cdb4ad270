import type { IncomingMessage } from 'node:http';
import { retryAfterMs } from '../http/retry-after.ts';
import {
  type HttpRequest,
  MAX_BODY_BYTES,
  readBody,
  ReplyTooLarge,
  type Transport,
} from '../http/transport.ts';
import { digString, parseJson, stringifyJson } from '../base/json/json.ts';
import { MIB } from '../base/limits.ts';
import { sleep, withDeadline } from '../base/time.ts';
import { type KubeObject, type ObjectName, POD, type ResourceKind } from './objects.ts';

const REQUEST_TIMEOUT_MS = 30_000;
/** As many as client-go makes. */
const THROTTLED_RETRIES = 10;
const MAX_PAGE_OBJECTS = 500;
/** A page of this size is garbage before Node's young heap fills, so it never reaches the old one. */
const TRIMMED_PAGE_BYTES = MIB / 8;
const MAX_LOG_BYTES = 2 ** 20;
const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  json: 'application/json-patch+json',
  apply: 'application/apply-patch+yaml',
};

/** The API server's refusal of a request. */
export class KubeError extends Error {
  readonly status: number;
  /** Set if the server is busy, and asks for the same request again after this long. */
  readonly retryAfterMs: number | undefined;

  constructor(status: number, message: string, retryAfterMs?: number) {
    super(message);
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof KubeError && statuses.includes(error.status);
}

export interface Selection {
  /** Default: every namespace. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  metadataOnly?: boolean;
}

export interface ObjectList<T> {
  items: T[];
  resourceVersion: string;
}

export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: T;
}

export interface Patch {
  type: keyof typeof PATCH_TYPES;
  body: unknown;
  subresource?: 'status';
  /** Spares the server and us the rest of a large object. */
  answersMetadataOnly?: boolean;
}

interface Page<T> {
  items: T[] | null;
  metadata: { resourceVersion: string; continue?: string };
}

type Query = Record<string, string | undefined>;

/** The Kubernetes verbs, for any kind. Integers stay exact and times stay strings. */
export class KubeClient {
  readonly #transport: Transport;
  readonly #fieldManager: string;

  constructor(transport: Transport, fieldManager: string) {
    this.#transport = transport;
    this.#fieldManager = fieldManager;
  }

  /** A client on the same connection that impersonates `user`, if one is given. */
  actingAs(user: string | undefined, fieldManager: string): KubeClient {
    const identity: Record<string, string> = user === undefined ? {} : { 'impersonate-user': user };
    const send: Transport['send'] = (request) =>
      this.#transport.send({ ...request, headers: { ...request.headers, ...identity } });
    return new KubeClient({ send, close: () => this.#transport.close() }, fieldManager);
  }

  /** The object, or undefined if it or its kind does not exist. */
  get<T extends KubeObject>(
    kind: ResourceKind,
    name: ObjectName,
    signal: AbortSignal,
  ): Promise<T | undefined> {
    return unlessMissing(this.request<T>({ method: 'GET', path: objectPath(kind, name), signal }));
  }

  /** With `trim`, only one small page at a time is held as the server sent it. */
  async list<T extends KubeObject>(
    kind: ResourceKind,
    selection: Selection,
    signal: AbortSignal,
    trim?: (object: T) => T,
  ): Promise<ObjectList<T>> {
    const pageBytes = trim ? TRIMMED_PAGE_BYTES : MAX_BODY_BYTES;
    const items: T[] = [];
    for (let limit = MAX_PAGE_OBJECTS, next: string | undefined; ;) {
      const parameters = { limit: String(limit), continue: next };
      const request = {
        ...selectionRequest(kind, selection, 'PartialObjectMetadataList', parameters),
        signal,
      };
      let text: string;
      try {
        text = await this.#read(request, limit === 1 ? MAX_BODY_BYTES : pageBytes);
      } catch (error) {
        // The API limits a page by the number of its objects, whose sizes are not known beforehand.
        if (!(error instanceof ReplyTooLarge) || limit === 1) throw error;
        limit = Math.ceil(limit / 8);
        continue;
      }
      const page = parseJson(text) as unknown as Page<T>;
      for (const item of page.items ?? []) items.push(trim ? trim(item) : item);
      next = page.metadata.continue;
      if (!next) return { items, resourceVersion: page.metadata.resourceVersion };
      if (text.length < pageBytes / 3) limit = Math.min(limit * 2, MAX_PAGE_OBJECTS);
    }
  }

  /** Changes after `resourceVersion`, until the server ends the watch after `timeoutSeconds`. It is tried once. */
  async *watch<T extends KubeObject>(
    kind: ResourceKind,
    selection: Selection,
    from: { resourceVersion: string; timeoutSeconds: number },
    signal: AbortSignal,
  ): AsyncGenerator<WatchEvent<T>> {
    const response = await this.#open({
      ...selectionRequest(kind, selection, 'PartialObjectMetadata', {
        watch: 'true',
        allowWatchBookmarks: 'true',
        resourceVersion: from.resourceVersion,
        timeoutSeconds: String(from.timeoutSeconds),
      }),
      signal,
    });
    for await (const line of lines(response)) {
      const event = parseJson(line) as unknown as
        WatchEvent<T> | { type: 'ERROR'; object: { code: number; message: string } };
      if (event.type === 'ERROR') throw new KubeError(event.object.code, event.object.message);
      yield event;
    }
  }

  create<T extends KubeObject>(
    kind: ResourceKind,
    object: T,
    signal: AbortSignal,
    { isDryRun = false } = {},
  ): Promise<T> {
    const parameters = { fieldManager: this.#fieldManager, dryRun: isDryRun ? 'All' : undefined };
    return this.request({
      method: 'POST',
      path: collectionPath(kind, object.metadata.namespace) + query(parameters),
      headers: { 'content-type': 'application/json' },
      body: stringifyJson({ apiVersion: kind.apiVersion, kind: kind.kind, ...object }),
      signal,
    });
  }

  patch<T extends KubeObject>(
    kind: ResourceKind,
    name: ObjectName,
    patch: Patch,
    signal: AbortSignal,
  ): Promise<T> {
    const subresource = patch.subresource === undefined ? '' : `/${patch.subresource}`;
    const force = patch.type === 'apply' ? 'true' : undefined;
    return this.request({
      method: 'PATCH',
      path: objectPath(kind, name) + subresource + query({ fieldManager: this.#fieldManager, force }),
      headers: {
        'content-type': PATCH_TYPES[patch.type],
        ...(patch.answersMetadataOnly && accepting('PartialObjectMetadata')),
      },
      body: stringifyJson(patch.body),
      signal,
    });
  }

  /** Server-side apply, taking over any field that another manager holds. */
  apply<T extends KubeObject>(kind: ResourceKind, object: T, signal: AbortSignal): Promise<T> {
    const body = { apiVersion: kind.apiVersion, kind: kind.kind, ...object };
    return this.patch(kind, object.metadata, { type: 'apply', body }, signal);
  }

  /** Deletes the object if it exists. `options` are Kubernetes's DeleteOptions. */
  async delete(
    kind: ResourceKind,
    name: ObjectName,
    signal: AbortSignal,
    options: object = {},
  ): Promise<void> {
    const body = stringifyJson(options);
    // Node does not frame the body of a DELETE by itself.
    const headers = { 'content-type': 'application/json', 'content-length': String(Buffer.byteLength(body)) };
    await unlessMissing(
      this.request({ method: 'DELETE', path: objectPath(kind, name), headers, body, signal }),
    );
  }

  /** The last lines of a container's log. */
  readLog(
    pod: ObjectName,
    { container, lines }: { container: string; lines: number },
    signal: AbortSignal,
  ): Promise<string> {
    const path = `${objectPath(POD, pod)}/log${query({ container, tailLines: String(lines) })}`;
    return this.#read({ method: 'GET', path, signal }, MAX_LOG_BYTES);
  }

  /** Any request that has a JSON answer. */
  async request<T>(request: HttpRequest): Promise<T> {
    return parseJson(await this.#read(request, MAX_BODY_BYTES)) as T;
  }

  /** Waits and asks again for as long as a busy server says. */
  async #read(request: HttpRequest, maxBytes: number): Promise<string> {
    for (let retries = 0; ; retries++) {
      try {
        return await withDeadline(REQUEST_TIMEOUT_MS, request.signal, async (signal) =>
          readBody(await this.#open({ ...request, signal }), maxBytes),
        );
      } catch (error) {
        const wait = error instanceof KubeError ? error.retryAfterMs : undefined;
        if (wait === undefined || retries === THROTTLED_RETRIES) throw error;
        await sleep(wait, request.signal);
      }
    }
  }

  async #open(request: HttpRequest): Promise<IncomingMessage> {
    const response = await this.#transport.send(request);
    const status = response.statusCode ?? 0;
    if (status < 300) return response;
    const { headers } = response;
    const isBusy = status === 429 || (status >= 500 && headers['retry-after'] !== undefined);
    const message = statusMessage(await readBody(response)) || `HTTP ${status}`;
    throw new KubeError(status, message, isBusy ? retryAfterMs(headers) : undefined);
  }
}

async function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

function statusMessage(body: string): string {
  try {
    return digString(parseJson(body), 'message') ?? '';
  } catch {
    // Not from Kubernetes, and a release's kubeConfig may lead to any server.
    return '';
  }
}

async function* lines(response: IncomingMessage): AsyncGenerator<string> {
  let partial = '';
  for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
    const complete = (partial + chunk).split('\n');
    partial = complete.pop() ?? '';
    yield* complete.filter((line) => line !== '');
  }
}

function selectionRequest(
  kind: ResourceKind,
  { namespace, labelSelector, fieldSelector, metadataOnly }: Selection,
  metadataKind: string,
  parameters: Query,
): Omit<HttpRequest, 'signal'> {
  return {
    method: 'GET',
    path: collectionPath(kind, namespace) + query({ ...parameters, labelSelector, fieldSelector }),
    headers: metadataOnly ? accepting(metadataKind) : {},
  };
}

function accepting(metadataKind: string): Record<string, string> {
  return { accept: `application/json;as=${metadataKind};g=meta.k8s.io;v=v1` };
}

function collectionPath({ apiVersion, plural }: ResourceKind, namespace: string | undefined): string {
  const root = apiVersion.includes('/') ? '/apis' : '/api';
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${root}/${apiVersion}${scope}/${plural}`;
}

function objectPath(kind: ResourceKind, { namespace, name }: ObjectName): string {
  return `${collectionPath(kind, namespace)}/${encodeURIComponent(name)}`;
}

function query(parameters: Query): string {
  const present = Object.entries(parameters).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `?${new URLSearchParams(present).toString()}`;
}
