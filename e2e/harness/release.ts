import { randomUUID } from 'node:crypto';
import { RADIUS_RELEASE } from '../../api/names.ts';
import { type RadiusRelease, readyCondition, sourcesOf } from '../../api/release.ts';
import type { ReleaseStatus } from '../../api/release-status.ts';
import { type FluxSource, RECONCILE_ANNOTATION, SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import { EVENT, type KubeObject, objectKey } from '../../pkg/kube/objects.ts';
import type { ObjectEvent } from '../../pkg/runtime/event-recorder.ts';
import type { Cluster } from './cluster.ts';
import { eventually } from './eventually.ts';

/** A status, with the reason and message of its Ready condition. */
export type Verdict = ReleaseStatus & { reason: string; message: string; isStalled: boolean };

/** A RadiusRelease under test. */
export class TestRelease {
  readonly namespace: string;
  readonly name: string;
  readonly #cluster: Cluster;

  constructor(cluster: Cluster, namespace: string, name: string) {
    this.#cluster = cluster;
    this.namespace = namespace;
    this.name = name;
  }

  /** Every state that it has had. */
  get history(): RadiusRelease[] {
    return this.#cluster.history.get(objectKey(this)) ?? [];
  }

  async get(): Promise<RadiusRelease> {
    const release = await this.#find();
    if (release === undefined) throw new Error(`the release ${this.name} does not exist`);
    return release;
  }

  async patch(body: { spec?: Record<string, unknown>; metadata?: Record<string, unknown> }): Promise<void> {
    await this.#cluster.kube.patch(RADIUS_RELEASE, this, { type: 'merge', body }, this.#cluster.signal);
  }

  /** Asks for a reconcile. The next verdict is then of that one. */
  async request(): Promise<string> {
    const requestedAt = randomUUID();
    await this.patch({ metadata: { annotations: { [RECONCILE_ANNOTATION]: requestedAt } } });
    return requestedAt;
  }

  ready(): Promise<Verdict> {
    return this.reaches('ReconciliationSucceeded');
  }

  /** Waits for this reason of Ready, given for the present spec, artifacts and reconcile request. */
  async reaches(reason: string): Promise<Verdict> {
    const wanted = await this.get();
    const digests = await Promise.all(
      sourcesOf(wanted).map(async (name) => {
        const source = await this.#cluster.kube.get<FluxSource>(
          SOURCE_KINDS[name.kind],
          name,
          this.#cluster.signal,
        );
        return source?.status?.artifact?.digest;
      }),
    );
    return eventually(() => {
      const release = this.#cluster.releases.get(this);
      const [status, ready] = [release?.status, release && readyCondition(release)];
      const isCurrent =
        Number(release?.metadata.resourceVersion) >= Number(wanted.metadata.resourceVersion) &&
        ready?.observedGeneration === wanted.metadata.generation &&
        status?.lastHandledReconcileAt === wanted.metadata.annotations?.[RECONCILE_ANNOTATION] &&
        (digests.includes(undefined) ||
          digests.every((digest, index) => status?.sources?.[index]?.digest === digest));
      if (!isCurrent || ready?.reason !== reason) {
        throw new Error(
          `the release ${this.name} has not reached ${reason}: ${JSON.stringify(status?.conditions)}`,
        );
      }
      return {
        ...status,
        reason,
        message: ready.message,
        isStalled: status?.conditions?.some(({ type }) => type === 'Stalled') ?? false,
      };
    }, 20);
  }

  async events(): Promise<ObjectEvent[]> {
    const selection = {
      namespace: this.namespace,
      fieldSelector: `involvedObject.name=${this.name},involvedObject.kind=${RADIUS_RELEASE.kind}`,
    };
    const { items } = await this.#cluster.kube.list<KubeObject & ObjectEvent>(
      EVENT,
      selection,
      this.#cluster.signal,
    );
    return items.map(({ type, reason, message }) => ({ type, reason, message }));
  }

  /** Asks for its deletion, which its finalizer may hold up. */
  delete(): Promise<void> {
    return this.#cluster.kube.delete(RADIUS_RELEASE, this, this.#cluster.signal);
  }

  gone(): Promise<void> {
    return eventually(async () => {
      const release = await this.#find();
      if (release)
        throw new Error(
          `the release ${this.name} still exists: ${JSON.stringify(release.status?.conditions)}`,
        );
    });
  }

  #find(): Promise<RadiusRelease | undefined> {
    return this.#cluster.kube.get<RadiusRelease>(RADIUS_RELEASE, this, this.#cluster.signal);
  }
}
