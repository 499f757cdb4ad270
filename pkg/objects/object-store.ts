import { dig, digString, type JsonObject } from '../base/json/json.ts';
import type { Permission } from '../kube/access-review.ts';
import { hasStatus, type KubeClient } from '../kube/client.ts';
import { type ServedKind, servedKinds } from '../kube/discovery.ts';
import {
  apiVersionOf,
  isNamespaceId,
  type ObjectIdentity,
  objectType,
  parseObjectId,
} from '../kube/object-id.ts';
import type { KubeObject, ObjectName, ResourceKind } from '../kube/objects.ts';
import { ownerOf } from '../radius/tags.ts';
import type { Address, Following, LiveResource } from '../radius/api.ts';
import { poll } from '../radius/polling.ts';
import { failed } from '../base/failure.ts';
import { errorMessage } from '../base/thrown.ts';
import type { Account } from './account.ts';
import { toManifest, toRecord } from './record.ts';

const MAX_CONFLICTS = 5;

interface Target {
  id: string;
  kube: KubeClient;
  kind: ResourceKind;
  name: ObjectIdentity;
  signal: AbortSignal;
}

/** The manifest is valid, but the object that exists cannot be changed into it. */
export class ImmutableError extends Error {}

export interface Deleting extends Following {
  /** The object stays until its pods have gone. */
  waitsForPods?: boolean;
}

/** Kubernetes objects, by ID and with the contract of `RadiusApi`, for one reconcile. */
export class ObjectStore {
  readonly #account: Account;
  readonly #served = new Map<string, ServedKind[]>();

  constructor(account: Account) {
    this.#account = account;
  }

  get(address: Address, signal: AbortSignal): Promise<LiveResource | undefined> {
    return this.#use(address, signal, (target) => (typeof target === 'string' ? undefined : read(target)));
  }

  put(
    address: Address,
    body: JsonObject,
    expected: LiveResource | undefined,
    signal: AbortSignal,
  ): Promise<LiveResource> {
    const applied = this.#use(address, signal, (target) => {
      if (typeof target === 'string') throw failed('DeploymentFailed', target);
      return change(target, expected, async (live) => {
        if (dig(live?.record, 'object', 'metadata', 'deletionTimestamp'))
          throw new Error('it is still being deleted: check its finalizers');
        const patch = { type: 'apply', body: toManifest(body, live?.etag) } as const;
        try {
          return toLive(target.id, await target.kube.patch(target.kind, target.name, patch, signal));
        } catch (error) {
          throw live && (await refusesOnlyChange(error, target, body)) ? immutableError(error) : error;
        }
      });
    });
    return applied.catch((error: unknown) => {
      throw refusesManifest(error) ? failed('DeploymentFailed', errorMessage(error)) : error;
    });
  }

  delete(
    address: Address,
    expected: LiveResource,
    signal: AbortSignal,
    { until, waitsForPods }: Deleting = {},
  ): Promise<void> {
    return this.#use(address, signal, async (target) => {
      if (typeof target === 'string') return;
      await change(target, expected, async (live) => {
        // Without a policy, a Job would leave its pods.
        const propagationPolicy = waitsForPods ? 'Foreground' : 'Background';
        const options = { propagationPolicy, preconditions: { resourceVersion: live?.etag } };
        if (live) await target.kube.delete(target.kind, target.name, signal, options);
      });
      // Nothing comes after a Namespace, and it may be waiting for this very release to go.
      if (isNamespaceId(address.id)) return;
      await poll(
        async () => (uidOf(await read(target)) === uidOf(expected) ? undefined : true),
        until ? AbortSignal.any([signal, until]) : signal,
      );
    });
  }

  /** The last lines of a container's log. */
  readLog(
    pod: ObjectName,
    wanted: { container: string; lines: number },
    signal: AbortSignal,
  ): Promise<string> {
    return this.#account.act('core/Pod', signal, (kube) => kube.readLog(pod, wanted, signal));
  }

  /** What Kubernetes asks of whoever does this to the object. Undefined if the cluster lacks its kind. */
  permissionFor(address: Address, verb: string, signal: AbortSignal): Promise<Permission | undefined> {
    return this.#use(address, signal, (target) => {
      if (typeof target === 'string') return undefined;
      const { group, name, namespace = isNamespaceId(address.id) ? name : undefined } = target.name;
      return { verb, group: group === 'core' ? '' : group, resource: target.kind.plural, namespace, name };
    });
  }

  /** `work` gets a string where no object can have the address, which says why. */
  #use<T>(
    { id, apiVersion: version }: Address,
    signal: AbortSignal,
    work: (target: Target | string) => Promise<T> | T,
  ): Promise<T> {
    const name = parseObjectId(id);
    if (name === undefined) throw new Error(`${id} is not the ID of a Kubernetes object`);
    const apiVersion = apiVersionOf(name.group, version);
    return this.#account.act(objectType(id), signal, async (kube) => {
      const served = await this.#discover(kube, apiVersion, name.kind, signal);
      if (served === undefined)
        return work(
          `the cluster has no kind ${name.kind} in ${apiVersion}: check the type, or install its CRD`,
        );
      if (served.namespaced && name.namespace === undefined)
        return work(`${name.kind} needs a namespace: set metadata.namespace, or leave it out`);
      if (!served.namespaced && name.namespace !== undefined)
        return work(`${name.kind} is cluster-wide: set metadata.namespace to ''`);
      return work({ id, kube, name, signal, kind: { apiVersion, kind: name.kind, plural: served.name } });
    });
  }

  /** A miss is asked again, since the release itself may have added the kind. */
  async #discover(
    kube: KubeClient,
    apiVersion: string,
    kind: string,
    signal: AbortSignal,
  ): Promise<ServedKind | undefined> {
    const find = (): ServedKind | undefined =>
      this.#served.get(apiVersion)?.find((each) => each.kind === kind);
    if (find()) return find();
    this.#served.set(apiVersion, await servedKinds(kube, apiVersion, signal));
    return find();
  }
}

async function read({ id, kube, kind, name, signal }: Target): Promise<LiveResource | undefined> {
  const live = await kube.get<KubeObject & JsonObject>(kind, name, signal);
  return live && toLive(id, live);
}

function toLive(id: string, object: KubeObject & JsonObject): LiveResource {
  return { record: toRecord(id, object), etag: object.metadata.resourceVersion };
}

/** Kubernetes answers 404 for a missing Namespace, and 500 for a manifest that does not fit its schema. */
function refusesManifest(error: unknown): boolean {
  return hasStatus(error, 400, 403, 404, 413, 422) || errorMessage(error).includes('typed patch object');
}

/** Kinds word that in many ways. So a dry run asks whether the manifest would do for a new object, were its name free. */
async function refusesOnlyChange(
  error: unknown,
  { kube, kind, signal }: Target,
  body: JsonObject,
): Promise<boolean> {
  const isFromWebhook = hasStatus(error, 400, 403) && /immutable/i.test(errorMessage(error));
  if (!hasStatus(error, 422) && !isFromWebhook) return false;
  const manifest = toManifest(body, undefined) as unknown as KubeObject;
  return kube.create(kind, manifest, signal, { isDryRun: true }).then(
    () => false,
    (answer: unknown) => hasStatus(answer, 409),
  );
}

/** Kubernetes's own message quotes the whole value, which for a Job is its pod template. */
function immutableError(error: unknown): ImmutableError {
  const [, field = 'one of its fields'] = / is invalid: \[?([\w.[\]-]+): /.exec(errorMessage(error)) ?? [];
  return new ImmutableError(`${field} cannot be changed in place`);
}

/** An object's version moves with its status, so what must be as expected is its identity and its owner. */
async function change<T>(
  target: Target,
  expected: LiveResource | undefined,
  write: (live: LiveResource | undefined) => Promise<T>,
): Promise<T> {
  for (let conflicts = 0; ; conflicts++) {
    const live = await read(target);
    if (live && (uidOf(live) !== uidOf(expected) || ownerOf(live.record) !== ownerOf(expected?.record ?? {})))
      throw new Error('someone else has just made it or taken it over');
    try {
      return await write(live);
    } catch (error) {
      if (!hasStatus(error, 409) || conflicts === MAX_CONFLICTS) throw error;
    }
  }
}

function uidOf(live: LiveResource | undefined): string | undefined {
  return digString(live?.record, 'object', 'metadata', 'uid');
}
