import { isDeepStrictEqual } from 'node:util';
import { childPointer } from '../base/json/pointer.ts';
import { hasStatus, type KubeClient } from '../kube/client.ts';
import type { KubeObject, ResourceKind } from '../kube/objects.ts';

const MAX_CONFLICTS = 10;

/** Writes one object's status, in order, and only when it changes. Of several that wait, only the last is sent. */
export class StatusWriter<Status extends object> {
  readonly #kube: KubeClient;
  readonly #kind: ResourceKind;
  readonly #object: KubeObject;
  readonly #shardLabels: string[];
  #latest: Status;
  /** Undefined after a write that may or may not have arrived. */
  #stored: unknown;
  #resourceVersion: string | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    kube: KubeClient,
    kind: ResourceKind,
    object: KubeObject & { status?: Status },
    shardLabels: string[] = [],
  ) {
    this.#shardLabels = shardLabels;
    this.#kube = kube;
    this.#kind = kind;
    this.#object = object;
    this.#resourceVersion = object.metadata.resourceVersion;
    this.#latest = object.status ?? ({} as Status);
    this.#stored = comparable(this.#latest);
  }

  /** The last status given, whether or not it has been written yet. */
  get latest(): Status {
    return this.#latest;
  }

  write(status: Status): Promise<void> {
    this.#latest = status;
    const written = this.#queue.then(() => this.#patch(this.#latest));
    this.#queue = written.catch(() => undefined);
    return written;
  }

  async #patch(status: Status): Promise<void> {
    const content = comparable(status);
    if (isDeepStrictEqual(content, this.#stored)) return;
    this.#stored = undefined;
    // Its own signal: the status must be written even when the run has timed out or is being shut down.
    const { signal } = new AbortController();
    for (let conflicts = 0; ; conflicts++) {
      try {
        this.#resourceVersion = (await this.#send(status, signal)).metadata.resourceVersion;
        break;
      } catch (error) {
        if (!hasStatus(error, 409) || conflicts === MAX_CONFLICTS) throw error;
        const latest = await this.#kube.get(this.#kind, this.#object.metadata, signal);
        this.#resourceVersion = latest?.metadata.resourceVersion;
      }
    }
    this.#stored = content;
  }

  #send(status: Status, signal: AbortSignal): Promise<KubeObject> {
    const { metadata } = this.#object;
    const body = [
      // A request that was given up on can still arrive, and must not undo a later one.
      { op: 'replace', path: '/metadata/resourceVersion', value: this.#resourceVersion },
      // An object of the same name that was made since must not inherit this status.
      { op: 'test', path: '/metadata/uid', value: metadata.uid },
      { op: 'add', path: '/status', value: status },
      // Nor may it overwrite that of the shard that has the object now.
      ...(metadata.labels || this.#shardLabels.length === 0
        ? this.#shardLabels.map((key) => ({
            op: 'test',
            path: childPointer('/metadata/labels', key),
            value: metadata.labels?.[key] ?? null,
          }))
        : [{ op: 'test', path: '/metadata/labels', value: null }]),
    ];
    const patch = { type: 'json', subresource: 'status', body, answersMetadataOnly: true } as const;
    return this.#kube.patch(this.#kind, metadata, patch, signal);
  }
}

/** Without the members that are undefined. */
function comparable(status: object): unknown {
  return JSON.parse(JSON.stringify(status));
}
