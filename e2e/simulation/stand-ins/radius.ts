// Stands in for Radius's API: what it stores, what it shows, and which requests it refuses.
import { hash } from 'node:crypto';
import { digObject, digString, type JsonObject } from '../../../pkg/base/json/json.ts';
import type { Deployments } from './deployments.ts';
import type { Call, Reply } from './network.ts';
import { type Provisioned, Provisioner } from './provisioner.ts';
import { API_VERSION, PLANE, TYPES } from './repository.ts';

/** It is never changed in place, so whoever holds one has the state of that moment. */
export interface Resource extends Provisioned {
  id: string;
  tags: Record<string, string>;
  /** As they were sent, with the secrets that no read shows. */
  properties: JsonObject;
  state: 'Accepted' | 'Updating' | 'Succeeded' | 'Failed';
  /** The release whose request was the last that it accepted, or undefined for a person's. */
  writer: string | undefined;
}

export interface RadiusListener {
  accepted(method: 'PUT' | 'DELETE', id: string, writer: string | undefined, properties: JsonObject): void;
  /** An operation has ended, or a request that needs none has been served. */
  ended(method: 'PUT' | 'DELETE', id: string, writer: string | undefined, error: string | undefined): void;
  changed(id: string): void;
}

/** A type of a provider that is not built in, and of which nothing is ever deployed. */
export const FOREIGN_TYPE = 'Acme.Data/queues';

const SYNCHRONOUS = /\/(resourcegroups|environments|applications|secretstores)\/[^/]+$/;
const COLLECTION = /^\/planes\/radius\/local(\/resourcegroups\/[^/]+)?\/providers\/([^/]+\/[^/]+)$/;
const GROUP = /^\/planes\/radius\/local\/resourcegroups\/[^/]+/;
const QUEUE_MS = 20;

export class Radius {
  isForeignProviderBroken = false;
  inFlight = 0;
  readonly provisioner: Provisioner;
  readonly #listener: RadiusListener;
  readonly #resources = new Map<string, Resource>();
  readonly #operations: JsonObject[] = [];

  constructor(deployments: Deployments, listener: RadiusListener) {
    this.#listener = listener;
    this.provisioner = new Provisioner(deployments, (id) => this.get(id)?.properties);
  }

  get(id: string): Resource | undefined {
    return this.#resources.get(id.toLowerCase());
  }

  /** All but the groups. */
  resources(): Resource[] {
    return [...this.#resources.values()].filter(({ id }) => id.includes('/providers/'));
  }

  /** Changes a record's status, and so its ETag, as Radius may by itself. */
  touch(id: string): void {
    const before = this.get(id);
    if (before) this.#store({ ...before, status: { ...before.status, checkedAt: Date.now() } });
  }

  answer({ method, path, headers, body, release }: Call): Reply {
    const id = path.toLowerCase();
    const group = GROUP.exec(id)?.[0];
    if (group !== undefined && group !== id && !this.get(group))
      return refusal(404, 'NotFound', 'no such group');
    if (method === 'GET') return this.#read(id);
    const stored = this.get(id.replace(/\/listsecrets$/, ''));
    if (method === 'POST')
      return stored
        ? { status: 200, body: digObject(stored.properties, 'secrets') }
        : refusal(404, 'NotFound', id);
    if (method === 'DELETE' && stored === undefined) return { status: 204 };

    const { 'if-match': expected, 'if-none-match': unexpected } = headers;
    if ((unexpected && stored) || (expected && expected !== (stored && view(stored).etag)))
      return refusal(
        412,
        'PreconditionFailed',
        'the condition specified using HTTP conditional header(s) is not met',
      );
    return method === 'PUT'
      ? this.put(path, JSON.parse(body ?? '') as JsonObject, release)
      : this.delete(id, release);
  }

  put(id: string, body: JsonObject, writer?: string): Reply {
    const before = this.get(id);
    if (before && isBusy(before)) return busy(before);
    const properties = digObject(body, 'properties');
    for (const field of ['application', 'environment']) {
      if (before && digString(before.properties, field) !== digString(properties, field))
        return refusal(400, 'BadRequest', `Attempted to deploy an existing resource to a different ${field}`);
    }
    const tags = digObject(body, 'tags') as Resource['tags'];
    const accepted: Resource = { status: {}, ...before, id, tags, properties, writer, state: 'Accepted' };
    this.#listener.accepted('PUT', id, writer, properties);
    if (SYNCHRONOUS.test(id.toLowerCase())) {
      const stored = this.#store({
        ...accepted,
        status: this.provisioner.statusOf(accepted),
        state: 'Succeeded',
      });
      this.#listener.ended('PUT', id, writer, undefined);
      return { status: 200, body: view(stored).record, headers: { etag: view(stored).etag } };
    }
    const headers = this.#operate('PUT', accepted, (end) =>
      this.provisioner.deploy(accepted, (error, made) => {
        this.#store({ ...(this.get(id) ?? accepted), ...made, state: error ? 'Failed' : 'Succeeded' });
        end(error);
      }),
    );
    return { status: 201, body: view(accepted).record, headers };
  }

  delete(id: string, writer?: string): Reply {
    const before = this.get(id);
    if (before === undefined) return { status: 204 };
    if (isBusy(before)) return busy(before);
    this.#listener.accepted('DELETE', before.id, writer, {});
    const remove = (): void => {
      this.#resources.delete(id.toLowerCase());
      this.#listener.changed(id);
    };
    if (SYNCHRONOUS.test(id.toLowerCase())) {
      remove();
      this.#listener.ended('DELETE', before.id, writer, undefined);
      return { status: 200 };
    }
    const headers = this.#operate('DELETE', { ...before, writer, state: 'Accepted' }, (end) => {
      const error = this.provisioner.destroy(before);
      if (error) this.#store({ ...before, writer, state: 'Failed' });
      else remove();
      end(error);
    });
    return { status: 202, headers };
  }

  #operate(
    method: 'PUT' | 'DELETE',
    accepted: Resource,
    work: (end: (error: string | undefined) => void) => void,
  ): Record<string, string> {
    const operation: JsonObject = { status: 'Accepted' };
    this.#store(accepted);
    this.inFlight++;
    setTimeout(() => {
      operation.status = this.#store({ ...accepted, state: 'Updating' }).state;
      work((error) => {
        this.inFlight--;
        operation.status = error ? 'Failed' : 'Succeeded';
        if (error) operation.error = { code: 'Internal', message: error };
        this.#listener.ended(method, accepted.id, accepted.writer, error);
      });
    }, QUEUE_MS);
    const path = `${PLANE}/providers/Applications.Core/locations/global/operationStatuses/${this.#operations.push(operation) - 1}`;
    return { 'azure-asyncoperation': `http://radius.invalid${path}?api-version=${API_VERSION}` };
  }

  #read(id: string): Reply {
    const [, operation] = /\/operationstatuses\/(\d+)$/.exec(id) ?? [];
    if (operation !== undefined) return { status: 200, body: this.#operations[Number(operation)] };
    if (id === `${PLANE}/providers`) return { status: 200, body: { value: PROVIDERS } };
    const [, group = '', type] = COLLECTION.exec(id) ?? [];
    if (this.isForeignProviderBroken && type === FOREIGN_TYPE.toLowerCase())
      return refusal(500, 'Internal', 'the provider is broken');
    const records = (part: string): JsonObject[] =>
      this.resources().flatMap((each) => (each.id.toLowerCase().includes(part) ? [view(each).record] : []));
    if (type !== undefined) return { status: 200, body: { value: records(`${group}/providers/${type}/`) } };
    if (id === `${PLANE}/resourcegroups`) {
      const groups = [...this.#resources.values()].filter((each) => !each.id.includes('/providers/'));
      return { status: 200, body: { value: groups.map((each) => view(each).record) } };
    }
    if (id.endsWith('/resources')) {
      const tracked = records(id.replace(/resources$/, '')).map(({ id, name, type }) => ({ id, name, type }));
      return { status: 200, body: { value: tracked } };
    }
    const stored = this.get(id);
    if (stored === undefined) return refusal(404, 'NotFound', `the resource with id '${id}' was not found`);
    return { status: 200, body: view(stored).record, headers: { etag: view(stored).etag } };
  }

  #store(resource: Resource): Resource {
    this.#resources.set(resource.id.toLowerCase(), resource);
    this.#listener.changed(resource.id);
    return resource;
  }
}

const PROVIDERS = [...Map.groupBy([...Object.values(TYPES), FOREIGN_TYPE], (type) => type.split('/')[0])].map(
  ([name, types]) => ({
    name,
    resourceTypes: Object.fromEntries(
      types.map((type) => [type.split('/')[1] ?? '', { apiVersions: { [API_VERSION]: {} } }]),
    ),
  }),
);

const views = new WeakMap<Resource, { record: JsonObject; etag: string }>();

/** A read leaves out the secrets, and the ETag is a hash of all that is stored. */
function view(resource: Resource): { record: JsonObject; etag: string } {
  const known = views.get(resource);
  if (known) return known;
  const { id, tags, properties, status, state } = resource;
  const { secrets, data, ...visible } = properties;
  if (data)
    visible.data = Object.fromEntries(Object.keys(digObject(data)).map((key) => [key, { encoding: 'raw' }]));
  const [name = '', plural, provider] = id.split('/').reverse();
  const record = {
    id,
    name,
    type: `${provider ?? ''}/${plural ?? ''}`,
    location: 'global',
    tags,
    properties: { ...visible, status, provisioningState: state },
  };
  const result = { record, etag: hash('sha1', JSON.stringify([record, properties])) };
  views.set(resource, result);
  return result;
}

function isBusy({ state }: Resource): boolean {
  return state === 'Accepted' || state === 'Updating';
}

function busy({ state }: Resource): Reply {
  return refusal(409, 'Conflict', `The target resource is in progress state: ${state}.`);
}

function refusal(status: number, code: string, message: string): Reply {
  return { status, body: { error: { code, message } } };
}
