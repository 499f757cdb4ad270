import { RADIUS_RELEASE } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import type { ReleaseStatus } from '../../api/release-status.ts';
import { canonicalJson, type Json } from '../../pkg/json/json.ts';
import { childPointer } from '../../pkg/json/pointer.ts';
import type { KubeClient } from '../../pkg/kube/client.ts';

/** Writes one release's status, in order, and only when it changes. */
export class StatusWriter {
  readonly #kube: KubeClient;
  readonly #release: RadiusRelease;
  readonly #shardLabels: string[];
  #latest: ReleaseStatus;
  /** Undefined after a write that may or may not have arrived. */
  #stored: string | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(kube: KubeClient, release: RadiusRelease, shardLabels: string[] = []) {
    this.#shardLabels = shardLabels;
    this.#kube = kube;
    this.#release = release;
    this.#latest = release.status ?? {};
    this.#stored = comparable(this.#latest);
  }

  /** The last status given, whether or not it has been written yet. */
  get latest(): ReleaseStatus {
    return this.#latest;
  }

  write(status: ReleaseStatus): Promise<void> {
    this.#latest = status;
    const written = this.#queue.then(() => this.#patch(status));
    this.#queue = written.catch(() => undefined);
    return written;
  }

  async #patch(status: ReleaseStatus): Promise<void> {
    const content = comparable(status);
    if (content === this.#stored) return;
    this.#stored = undefined;
    const { metadata } = this.#release;
    const body = [
      // A release of the same name that was made since must not inherit this inventory.
      { op: 'test', path: '/metadata/uid', value: metadata.uid },
      { op: 'add', path: '/status', value: status },
      // Nor may it overwrite that of the shard that has the release now.
      ...(metadata.labels || this.#shardLabels.length === 0
        ? this.#shardLabels.map((key) => ({
            op: 'test',
            path: childPointer('/metadata/labels', key),
            value: metadata.labels?.[key] ?? null,
          }))
        : [{ op: 'test', path: '/metadata/labels', value: null }]),
    ];
    // Its own signal: the status must be written even when the run has timed out or is being shut down.
    await this.#kube.patch(
      RADIUS_RELEASE,
      metadata,
      { type: 'json', subresource: 'status', body },
      new AbortController().signal,
    );
    this.#stored = content;
  }
}

function comparable(status: ReleaseStatus): string {
  return canonicalJson(JSON.parse(JSON.stringify(status)) as Json);
}
