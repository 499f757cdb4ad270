// Stands in for the Kubernetes API server, as far as a reconcile uses it.
import type { RadiusRelease } from '../../../api/release.ts';
import {
  digArray,
  digObject,
  digString,
  isJsonObject,
  type JsonObject,
} from '../../../pkg/base/json/json.ts';
import { type KubeObject, objectKey, type ObjectName } from '../../../pkg/kube/objects.ts';
import { type Deployments, objectsOf } from './deployments.ts';
import type { Call, Reply } from './network.ts';

export const RELEASES = 'radiusreleases';
export const POLICIES = 'radiuspolicies';

/** One mebibyte, in base64. */
const MOST_SECRET_BYTES = (2 ** 20 * 4) / 3;
const PATH =
  /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+)(?=\/))?\/([^/]+)(?:\/([^/]+))?(\/status)?$/;

type ChangeListener = (plural: string, before: KubeObject | undefined, after: KubeObject | undefined) => void;

/** A stored object is never changed in place, so whoever holds one has the state of that moment. */
export class ApiServer {
  readonly #deployments: Deployments;
  readonly #onChange: ChangeListener;
  readonly #kinds = new Map<string, Map<string, KubeObject>>();
  #versions = 0;

  constructor(deployments: Deployments, onChange: ChangeListener) {
    this.#deployments = deployments;
    this.#onChange = onChange;
  }

  get(plural: string, name: ObjectName): KubeObject | undefined {
    return this.#kinds.get(plural)?.get(objectKey(name));
  }

  list(plural: string): KubeObject[] {
    return [...(this.#kinds.get(plural)?.values() ?? [])];
  }

  releases(): RadiusRelease[] {
    return this.list(RELEASES) as RadiusRelease[];
  }

  /** An object that is being deleted goes with its last finalizer. */
  store<T extends KubeObject>(plural: string, object: T): T {
    const before = this.get(plural, object.metadata);
    const resourceVersion = String(++this.#versions);
    const uid = before?.metadata.uid ?? `uid-${resourceVersion}`;
    const after = { ...object, metadata: { ...object.metadata, uid, resourceVersion } };
    const objects = this.#kinds.get(plural) ?? new Map<string, KubeObject>();
    this.#kinds.set(plural, objects.set(objectKey(object.metadata), after));
    const isGone = after.metadata.deletionTimestamp !== undefined && !after.metadata.finalizers?.length;
    if (isGone) objects.delete(objectKey(object.metadata));
    this.#onChange(plural, before, isGone ? undefined : after);
    return after;
  }

  delete(plural: string, name: ObjectName): void {
    const object = this.get(plural, name);
    if (object === undefined || object.metadata.deletionTimestamp) return;
    const generation = (object.metadata.generation ?? 0) + 1;
    const deletionTimestamp = new Date().toISOString();
    this.store(plural, { ...object, metadata: { ...object.metadata, generation, deletionTimestamp } });
  }

  answer(call: Call): Reply {
    const [, namespace, plural = '', name, subresource] = PATH.exec(call.path) ?? [];
    if (plural === 'subjectaccessreviews') return { status: 201, body: { status: { allowed: true } } };
    if (plural === 'namespaces' && this.#deployments.namespaces.has(name ?? ''))
      return { status: 200, body: { metadata: { name } } };
    if (plural === 'deployments' || plural === 'replicasets' || plural === 'pods')
      return this.#answerForWorkload(call, plural, namespace, name);
    if (call.method === 'GET' && name === undefined)
      return listOf(this.list(plural).filter((each) => isSelected(each, namespace, call.query)));

    const body = JSON.parse(call.body ?? '{}') as KubeObject;
    const stored = this.get(plural, { namespace, name: name ?? body.metadata.name });
    if (plural === 'secrets' && (call.body?.length ?? 0) > MOST_SECRET_BYTES)
      return refusal(422, 'data: Too long');
    if (call.method === 'POST')
      return stored ? refusal(409, 'already exists') : { status: 201, body: this.store(plural, body) };
    if (call.headers['content-type']?.includes('apply-patch'))
      return { status: 200, body: this.store(plural, body) };
    if (stored === undefined) return refusal(404, 'not found');
    if (call.method === 'GET') return { status: 200, body: stored };
    if (call.method === 'DELETE') {
      this.delete(plural, stored.metadata);
      return { status: 200, body: {} };
    }
    if (subresource) return this.#patchStatus(plural, stored, body as unknown as JsonObject[]);
    const { resourceVersion = stored.metadata.resourceVersion } = body.metadata;
    if (resourceVersion !== stored.metadata.resourceVersion)
      return refusal(409, 'the object has been modified');
    const metadata = { ...stored.metadata, ...body.metadata };
    return { status: 200, body: this.store(plural, { ...stored, metadata, ...patchedData(stored, body) }) };
  }

  #patchStatus(plural: string, stored: KubeObject, patch: JsonObject[]): Reply {
    const holds = ({ path, value }: JsonObject): boolean =>
      (Reflect.get(stored.metadata, digString(path)?.replace('/metadata/', '') ?? '') ?? null) === value;
    if (!patch.filter(({ op }) => op === 'test').every(holds))
      return refusal(422, 'a test of the patch failed');
    const version = patch.find(({ path }) => path === '/metadata/resourceVersion')?.value;
    if (version !== undefined && version !== stored.metadata.resourceVersion)
      return refusal(409, 'the object has been modified');
    const status = patch.find(({ path }) => path === '/status')?.value;
    return { status: 200, body: { metadata: this.store(plural, { ...stored, status }).metadata } };
  }

  #answerForWorkload(
    { method, query, body }: Call,
    plural: keyof ReturnType<typeof objectsOf>,
    namespace = '',
    name = query.get('labelSelector')?.replace('app=', '') ?? '',
  ): Reply {
    const deployment = this.#deployments.get(`${namespace}/${name}`);
    if (plural !== 'deployments') return listOf(deployment ? [objectsOf(deployment)[plural]] : []);
    if (deployment === undefined) return refusal(404, 'not found');
    if (method === 'DELETE') this.#deployments.delete(deployment.key);
    if (method === 'PATCH') {
      const patch = JSON.parse(body ?? '') as JsonObject;
      const expected = digString(patch, 'metadata', 'resourceVersion');
      if (expected !== undefined && expected !== String(deployment.resourceVersion))
        return refusal(409, 'the object has been modified');
      this.#deployments.setManagedFields(
        deployment,
        digArray(patch, 'metadata', 'managedFields').filter(isJsonObject),
      );
    }
    return { status: 200, body: objectsOf(this.#deployments.get(deployment.key) ?? deployment).deployments };
  }
}

/** What a merge patch makes of the data of a ConfigMap or a Secret. A null removes its key. */
function patchedData(stored: object, patch: object): { data?: JsonObject } {
  if (!('data' in patch)) return {};
  const merged = { ...digObject(stored as JsonObject, 'data'), ...digObject(patch as JsonObject, 'data') };
  return { data: Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null)) };
}

/** It knows selectors of one term, as in `key=value`. */
function isSelected(object: KubeObject, namespace: string | undefined, query: URLSearchParams): boolean {
  const matches = (selector: string | null, fields: object): boolean => {
    const [key = '', value] = selector?.split('=') ?? [];
    return selector === null || Reflect.get(fields, key) === value;
  };
  return (
    (namespace ?? object.metadata.namespace) === object.metadata.namespace &&
    matches(query.get('labelSelector'), object.metadata.labels ?? {}) &&
    matches(query.get('fieldSelector'), object)
  );
}

function listOf(items: unknown[]): Reply {
  return { status: 200, body: { items, metadata: { resourceVersion: '1' } } };
}

function refusal(status: number, message: string): Reply {
  return { status, body: { kind: 'Status', message } };
}
