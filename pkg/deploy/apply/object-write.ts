import { failed } from '../../base/failure.ts';
import { digObject, digString, type JsonObject } from '../../base/json/json.ts';
import { expires, isJobId, withoutExpiry } from '../../objects/job.ts';
import { ImmutableError } from '../../objects/object-store.ts';
import type { Address, LiveResource } from '../../radius/api.ts';
import { shortId } from '../../radius/ids.ts';
import { poll } from '../../radius/polling.ts';
import { isPruneDisabled } from '../../radius/tags.ts';
import { startTrouble, worstTrouble } from '../../workloads/pod-trouble.ts';
import { keyedDigest } from '../inventory/digest.ts';
import { Overdue } from '../plan/failures.ts';
import { explainJobFailure, podsOfJob } from '../verify/job-failure.ts';
import type { Applying } from './applying.ts';

const REPORT_EVERY_MS = 4000;

/**
 * Applies one Kubernetes object. The write of a Job ends only when the Job does, as a write to Radius ends with its
 * operation. So what depends on a Job waits for it, and is not written if it fails.
 */
export class ObjectWrite {
  readonly #address: Address;
  readonly #applying: Applying;

  constructor(address: Address, applying: Applying) {
    this.#address = address;
    this.#applying = applying;
  }

  /** Returns the object as written, or undefined for a Job that has run before and is gone. */
  run(manifest: JsonObject, live: LiveResource | undefined): Promise<LiveResource | undefined> {
    return isJobId(this.#address.id) ? this.#runJob(manifest, live) : this.#apply(manifest, live);
  }

  async #runJob(manifest: JsonObject, found: LiveResource | undefined): Promise<LiveResource | undefined> {
    const { id } = this.#address;
    const { round, writer } = this.#applying;
    const { journal, occasion } = writer;
    const entry = round.inventory.get(id);
    const completed = keyedDigest(round.fingerprintKey, digObject(withoutExpiry(manifest), 'spec'), 8);
    if (found === undefined && expires(id, manifest) && entry?.completed === completed) return undefined;

    const hadFailed = found !== undefined && this.#hasFailed(found);
    const runsAgain = hadFailed && entry?.occasion !== occasion && this.#obstacle(found) === undefined;
    if (runsAgain) await this.#delete(found, 'it had failed, and runs again');
    journal.progressed(id, { occasion });
    await journal.save();

    // It gets its time to live only once its success is stored. Until then it has to stay, or its fate would be unknown.
    const ended = await this.#untilEnded(
      await this.#apply(withoutExpiry(manifest), runsAgain ? undefined : found),
    );
    journal.progressed(id, { completed });
    if (!expires(id, manifest)) return ended;
    await journal.save();
    return this.#apply(manifest, ended);
  }

  async #untilEnded(applied: LiveResource): Promise<LiveResource> {
    const { id, apiVersion } = this.#address;
    const { round, writer, inputWatch } = this.#applying;
    const { observer } = round;
    let [awaited, reportedAt] = ['it has not completed yet', Date.now()];
    const look = async (): Promise<LiveResource | undefined> => {
      observer.forget(id);
      const live = await observer.read(id, apiVersion);
      if (live === undefined || uidOf(live) !== uidOf(applied))
        throw new Error('it was deleted before it ended');
      const job = objectOf(live);
      const { state, message } = round.health.statusOf(job);
      if (state === 'Current') return live;
      if (state === 'Failed') throw failed('DeploymentFailed', await explainJobFailure(job, message, round));
      if (Date.now() - reportedAt < REPORT_EVERY_MS) return undefined;
      const trouble = worstTrouble((await podsOfJob(job, round).catch(() => [])).map(startTrouble));
      [awaited, reportedAt] = [trouble ? `${message}; ${trouble.message}` : message, Date.now()];
      await writer.onWait?.(id, `${shortId(id)}: ${awaited}`);
      return undefined;
    };
    try {
      return await poll(look, AbortSignal.any([observer.signal, inputWatch.signal]));
    } catch (error) {
      inputWatch.signal.throwIfAborted();
      throw observer.signal.aborted ? new Overdue(awaited) : error;
    }
  }

  async #apply(manifest: JsonObject, live: LiveResource | undefined): Promise<LiveResource> {
    const { round, writer } = this.#applying;
    try {
      return await writer.objects.put(this.#address, manifest, live, round.observer.signal);
    } catch (error) {
      if (!(error instanceof ImmutableError) || live === undefined) throw error;
      const obstacle = this.#obstacle(live);
      // A Job may have failed only after the commit that mends it was first tried, and is of no use to anyone.
      const isExpendable = isJobId(this.#address.id) && this.#hasFailed(live);
      if (obstacle !== undefined || !(writer.recreation.isForced || isExpendable)) {
        const remedy = obstacle
          ? `${obstacle}, so it is not recreated: give it a new name, or revert`
          : 'set spec.force to have it deleted and made again, or give it a new name';
        throw failed('DeploymentFailed', `${error.message}: ${remedy}`);
      }
      await this.#delete(live, `${error.message}, so it is made again`);
      return this.#apply(manifest, undefined);
    }
  }

  #hasFailed(live: LiveResource): boolean {
    return this.#applying.round.health.statusOf(objectOf(live)).state === 'Failed';
  }

  /** Why the object must not be deleted, if it must not. */
  #obstacle({ record }: LiveResource): string | undefined {
    if (isPruneDisabled(record)) return 'its prune annotation keeps it';
    const { round, writer } = this.#applying;
    return round.retention?.(this.#address.id) ?? writer.recreation.obstacle(this.#address.id);
  }

  async #delete(live: LiveResource, cause: string): Promise<void> {
    const { round, writer, inputWatch } = this.#applying;
    inputWatch.check();
    await writer.objects.delete(this.#address, live, round.observer.signal, {
      until: inputWatch.signal,
      // Two runs of a migration must not overlap.
      waitsForPods: isJobId(this.#address.id),
    });
    writer.journal.report({ id: this.#address.id, action: 'deleted', cause });
  }
}

function objectOf({ record }: LiveResource): JsonObject {
  return digObject(record, 'object');
}

function uidOf(live: LiveResource): string | undefined {
  return digString(objectOf(live), 'metadata', 'uid');
}
