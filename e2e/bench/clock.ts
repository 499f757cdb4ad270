import { setTimeout } from 'node:timers/promises';
import { readyCondition } from '../../api/release.ts';
import { type FluxSource, SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import { Informer } from '../../pkg/runtime/informer.ts';
import type { Cluster } from '../harness/cluster.ts';
import type { Files } from '../harness/files.ts';
import type { GitSource } from '../harness/sources.ts';
import { calm } from './cpu.ts';

const PATIENCE_MS = 3_600_000;

/** Notes when things first show in a watch, as a user's tools would see them. */
export class Clock {
  readonly #times = new Map<string, number>();
  readonly #cluster: Cluster;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    const sources = new Informer<FluxSource>(cluster.kube, SOURCE_KINDS.GitRepository, {
      onError: console.error,
    });
    sources.onChange((_before, after) => this.note(`fetched ${after?.status?.artifact?.revision ?? ''}`));
    cluster.releases.onChange((_before, after) => {
      const ready = after && readyCondition(after);
      if (ready?.status === 'False' && !this.#times.has(ready.reason)) {
        this.note(ready.reason);
        console.log(`  (a release is not ready: ${ready.message.slice(0, 300)})`);
      }
      if (after && ready?.status === 'True')
        this.note(`ready ${after.metadata.name} ${after.status?.lastAppliedRevision ?? ''}`);
    });
    void sources.run(cluster.signal);
  }

  note(event: string): void {
    if (!this.#times.has(event)) this.#times.set(event, performance.now());
  }

  /** Waits for all of the events, and gives the time of the last. */
  async when(events: string[]): Promise<number> {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline;) {
      await setTimeout(100);
      if (events.every((event) => this.#times.has(event)))
        return Math.max(...events.map((event) => this.#times.get(event) ?? NaN));
    }
    throw new Error(`this never happened: ${events.find((event) => !this.#times.has(event)) ?? ''}`);
  }

  /** Commits, and gives the time from the new artifact to the last of the events that end its deployment. */
  async commit(
    source: GitSource,
    files: Files,
    ends: (revision: string) => string[],
    rest = (): Promise<unknown> => calm(this.#cluster.stack),
  ): Promise<number> {
    await source.push(files);
    await rest();
    const revision = await source.fetch();
    return (await this.when(ends(revision))) - (await this.when([`fetched ${revision}`]));
  }
}

export function readiness(...releases: string[]): (revision: string) => string[] {
  return (revision) => releases.map((name) => `ready ${name} ${revision}`);
}
