import { hasStatus, type KubeClient } from '../kube/client.ts';
import type { KubeObject, ObjectName, ResourceKind } from '../kube/objects.ts';
import { jitter, sleep, withDeadline } from '../base/time.ts';

export const LEASE: ResourceKind = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases' };

export interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

export interface ElectionOptions {
  lease: Required<ObjectName>;
  identity: string;
  /** What the leader notes about itself on the Lease. */
  annotations(): Record<string, string>;
  /** How long the others wait after they last saw the Lease change. */
  durationMs: number;
  /** How long the leader goes on after its last renewal. It is shorter, so the two never overlap. */
  renewDeadlineMs: number;
  retryMs: number;
  onError: (error: unknown) => void;
}

/** Elects one leader by a Lease. It compares no clocks: each process times what it has seen itself. */
export class Election {
  readonly #kube: KubeClient;
  readonly #options: ElectionOptions;
  #leadsUntil = -Infinity;
  #seen: { version: string | undefined; at: number } | undefined;

  constructor(kube: KubeClient, options: ElectionOptions) {
    this.#kube = kube;
    this.#options = options;
  }

  /** Ask before each write. A process that was paused learns it here, before any of its timers fire. */
  get isLeader(): boolean {
    return performance.now() < this.#leadsUntil;
  }

  async win(signal: AbortSignal): Promise<void> {
    const { renewDeadlineMs, retryMs } = this.#options;
    while ((await this.#claim(renewDeadlineMs, signal)) !== 'held') await sleep(jitter(retryMs, 0.2), signal);
  }

  /** Renews the Lease, and resolves when it is lost. */
  async hold(signal: AbortSignal): Promise<void> {
    const left = (): number => Math.max(this.#leadsUntil - performance.now(), 0);
    do await sleep(Math.min(this.#options.retryMs, left()), signal);
    while (this.isLeader && (await this.#claim(left(), signal)) !== 'taken');
    this.#leadsUntil = -Infinity;
  }

  /** Lets another take over at once. Call it when nothing writes any more. */
  async resign(signal: AbortSignal): Promise<void> {
    this.#leadsUntil = -Infinity;
    const lease = await this.#kube.get<Lease>(LEASE, this.#options.lease, signal);
    if (lease?.spec?.holderIdentity === this.#options.identity)
      await this.#write(lease, { holderIdentity: '' }, signal);
  }

  async #claim(withinMs: number, signal: AbortSignal): Promise<'held' | 'taken' | 'unknown'> {
    const started = performance.now();
    try {
      if (!(await withDeadline(withinMs, signal, (bounded) => this.#takeIfFree(bounded)))) return 'taken';
      this.#leadsUntil = started + this.#options.renewDeadlineMs;
      return 'held';
    } catch (error) {
      signal.throwIfAborted();
      if (!hasStatus(error, 409)) this.#options.onError(error);
      return 'unknown';
    }
  }

  async #takeIfFree(signal: AbortSignal): Promise<boolean> {
    const { identity, durationMs } = this.#options;
    const lease = await this.#kube.get<Lease>(LEASE, this.#options.lease, signal);
    const { holderIdentity: holder, leaseDurationSeconds = 0, leaseTransitions = -1 } = lease?.spec ?? {};
    if (!this.#isFree(lease, Math.max(durationMs, leaseDurationSeconds * 1000))) return false;

    const now = new Date().toISOString().replace('Z', '000Z');
    const spec = {
      holderIdentity: identity,
      renewTime: now,
      leaseDurationSeconds: Math.ceil(durationMs / 1000),
      ...(holder !== identity && { acquireTime: now, leaseTransitions: leaseTransitions + 1 }),
    };
    await (lease
      ? this.#write(lease, spec, signal)
      : this.#kube.create<Lease>(
          LEASE,
          { metadata: { ...this.#options.lease, annotations: this.#options.annotations() }, spec },
          signal,
        ));
    return true;
  }

  #isFree(lease: Lease | undefined, durationMs: number): boolean {
    const [holder, version] = [lease?.spec?.holderIdentity, lease?.metadata.resourceVersion];
    // A Lease that someone has deleted still has its holder, who will make it again.
    if (lease ? !holder || holder === this.#options.identity : this.#seen === undefined) {
      this.#seen = undefined;
      return true;
    }
    if (this.#seen === undefined || (lease && this.#seen.version !== version))
      this.#seen = { version, at: performance.now() };
    return performance.now() - this.#seen.at >= durationMs;
  }

  async #write({ metadata }: Lease, spec: Lease['spec'], signal: AbortSignal): Promise<void> {
    const annotations = this.#options.annotations();
    const body = { metadata: { resourceVersion: metadata.resourceVersion, annotations }, spec };
    await this.#kube.patch(LEASE, metadata, { type: 'merge', body }, signal);
  }
}
