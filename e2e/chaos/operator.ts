import { readyCondition } from '../../api/release.ts';
import type { ResourceKind } from '../../pkg/kube/objects.ts';
import { isFinalState, provisioningState } from '../../pkg/radius/polling.ts';
import type { Scenario } from '../harness/scenario.ts';

const QUEUE_MESSAGE: ResourceKind = {
  apiVersion: 'ucp.dev/v1alpha1',
  kind: 'QueueMessage',
  plural: 'queuemessages',
};
/** Radius takes an operation that it sees again within 30 s for a duplicate. */
const ABANDONED_MS = 35_000;

/** Does for Radius what only time or a person can: it leaves operations undone when its processes die. */
export class Operator {
  readonly #s: Scenario;
  #suspects: string[] = [];

  constructor(s: Scenario) {
    this.#s = s;
  }

  async tend(): Promise<void> {
    const { kube, signal } = this.#s.cluster;
    const { items } = await kube.list(QUEUE_MESSAGE, {}, signal);
    // Radius would take these up after five minutes.
    for (const { metadata } of items.filter(
      (each) => Date.now() - Date.parse(each.metadata.creationTimestamp ?? '') > ABANDONED_MS,
    )) {
      const body = { metadata: { labels: { 'ucp.dev/nextvisibleat': '0' } } };
      await kube.patch(QUEUE_MESSAGE, metadata, { type: 'merge', body }, signal);
    }

    const queued = JSON.stringify(items);
    const lost = this.#reported().filter((resource) => !queued.includes(`/${resource}"`));
    const confirmed = lost.filter((resource) => this.#suspects.includes(resource));
    this.#suspects = lost;
    for (const resource of confirmed) await this.#takeWayOut(resource);
  }

  /** The resources whose release says that Radius is still at work on them. */
  #reported(): string[] {
    const releases = [...this.#s.cluster.releases.values()].filter(
      ({ metadata }) => metadata.namespace === this.#s.name,
    );
    const messages = releases.map((release) => readyCondition(release)?.message).join('\n');
    return [...messages.matchAll(/rad resource delete (\S+) (\S+)/g)].map(
      ([, type = '', name = '']) => `${type}/${name}`,
    );
  }

  /** As the command in that message does. */
  async #takeWayOut(resource: string): Promise<void> {
    if (isFinalState(provisioningState(await this.#s.resource(resource)))) return;
    const { id, apiVersion } = this.#s.address(resource);
    const { stack, signal } = this.#s.cluster;
    await fetch(`${stack.env.RADIUS_URL}${id}?api-version=${apiVersion}&force=true`, {
      method: 'DELETE',
      signal,
    });
    console.log(`Radius lost an operation, so ${resource} was deleted by force`);
  }
}
