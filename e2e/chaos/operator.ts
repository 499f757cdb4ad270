import { readyCondition } from '../../api/release.ts';
import { QUEUE_MESSAGE } from '../../pkg/radius/store.ts';
import { TestCli } from '../harness/cli.ts';
import type { Scenario } from '../harness/scenario.ts';

/** Radius takes an operation that it sees again within 30 s for a duplicate. */
const ABANDONED_MS = 35_000;

/** Does for Radius what only time or a person can: it leaves operations undone when its processes die. */
export class Operator {
  readonly #s: Scenario;

  constructor(s: Scenario) {
    this.#s = s;
  }

  async tend(): Promise<void> {
    const { kube, releases, signal } = this.#s.cluster;
    const { items } = await kube.list(QUEUE_MESSAGE, {}, signal);
    // Radius would take these up after five minutes.
    for (const { metadata } of items.filter(
      (each) => Date.now() - Date.parse(each.metadata.creationTimestamp ?? '') > ABANDONED_MS,
    )) {
      const body = { metadata: { labels: { 'ucp.dev/nextvisibleat': '0' } } };
      await kube.patch(QUEUE_MESSAGE, metadata, { type: 'merge', body }, signal);
    }

    for (const release of releases.values()) {
      const { namespace, name } = release.metadata;
      if (namespace !== this.#s.name || !readyCondition(release)?.message.includes('flux radius unlock'))
        continue;
      const { code, stderr } = await new TestCli(this.#s).run(`unlock ${name}`);
      if (code === 0) console.log(stderr.trim());
    }
  }
}
