import { readyCondition } from '../../api/release.ts';
import type { ResourceKind } from '../../pkg/kube/objects.ts';
import { isFinalState, provisioningState } from '../../pkg/radius/polling.ts';
import { outputOf } from '../harness/program.ts';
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
    const lost = this.#waysOut().filter((path) => !queued.includes(`/${resourceAt(path)}"`));
    const confirmed = lost.filter((path) => this.#suspects.includes(path));
    this.#suspects = lost;
    for (const path of confirmed) {
      if (isFinalState(provisioningState(await this.#s.resource(resourceAt(path))))) continue;
      await outputOf('kubectl', ['delete', '--raw', path], { env: this.#s.cluster.stack.env });
      console.log(`Radius lost an operation, so ${resourceAt(path)} was deleted by force`);
    }
  }

  /** The paths in the commands that the releases' messages give. */
  #waysOut(): string[] {
    const releases = [...this.#s.cluster.releases.values()].filter(
      ({ metadata }) => metadata.namespace === this.#s.name,
    );
    const messages = releases.map((release) => readyCondition(release)?.message).join('\n');
    return [...messages.matchAll(/kubectl delete --raw '(\S+)'/g)].map(([, path = '']) => path);
  }
}

/** As `Type/name`. */
function resourceAt(path: string): string {
  return /providers\/([^?]+)/.exec(path)?.[1] ?? '';
}
