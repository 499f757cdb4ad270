// Radius waits up to ten minutes for a container's pods. It says nothing meanwhile, and takes no other write.
import { failed, Failure, waiting } from '../../base/failure.ts';
import type { JsonObject } from '../../base/json/json.ts';
import { sleep } from '../../base/time.ts';
import type { Address, LiveResource } from '../../radius/api.ts';
import { RadiusError } from '../../radius/errors.ts';
import { shortId, traitsOf } from '../../radius/ids.ts';
import { isFailedState, isUnfinished, pollDelay, provisioningState } from '../../radius/polling.ts';
import { hasWriteTag } from '../../radius/tags.ts';
import type { Trouble } from '../../workloads/pod-trouble.ts';
import { type WorkloadKey, workloadsOf } from '../../workloads/workload.ts';
import { Superseded } from '../access/permit.ts';
import { keyedDigest } from '../inventory/digest.ts';
import { containerWorkload } from '../plan/container-workload.ts';
import { Overdue } from '../plan/failures.ts';
import type { Applying } from './applying.ts';
import { endRadiusWait } from './end-wait.ts';
import { restartIfOlderThanSecrets } from './rotation.ts';
import type { WorkloadStates } from './workloads.ts';

/** Most operations have ended by then, and cost no request. */
const LOOK_EVERY_MS = 4000;

/** Whether Radius has failed an operation while it waited for pods, and so after it has applied their Deployment. */
export function isVerdictOnPods(id: string, error: unknown): boolean {
  const hasOperationFailed = error instanceof RadiusError && error.status === undefined;
  return (
    hasOperationFailed &&
    traitsOf(id).isDeployment === true &&
    /Container state is|deployment timed out/.test(error.message)
  );
}

/** Looks at the pods of one resource while its write has not ended. */
export class PendingRollout {
  readonly #address: Address;
  readonly #body: JsonObject;
  readonly #token: string;
  readonly #applying: Applying;
  /** The workloads of a recipe, as of its last deployment. */
  #known: WorkloadKey[] = [];
  /** What the last look has found. */
  #trouble: Trouble | undefined;

  /** `token` is that of the write's tag. */
  constructor(address: Address, { body, token }: { body: JsonObject; token: string }, applying: Applying) {
    this.#address = address;
    this.#body = body;
    this.#token = token;
    this.#applying = applying;
  }

  /** Waits until no operation is in flight. If that of an older body is only waiting for pods, it is ended. */
  async readIdle(): Promise<LiveResource | undefined> {
    const { id, apiVersion } = this.#address;
    const { round, inputWatch } = this.#applying;
    const record = (await round.observer.read(id, apiVersion))?.record;
    if (record && isUnfinished(record))
      await (hasWriteTag(record, this.#token)
        ? this.#restartForSecrets()
        : endRadiusWait(this.#address, this.#applying));
    try {
      return await round.observer.readIdle(this.#address, inputWatch.signal);
    } catch (error) {
      const isBusy = error instanceof Failure && error.reason === 'OperationInProgress';
      const trouble = isBusy && traitsOf(id).isDeployment ? await this.#look() : undefined;
      if (trouble === undefined) throw error;
      throw waiting(
        'OperationInProgress',
        `Radius takes no write of ${shortId(id)} while it waits for ${trouble.message}. It gives up after 10 minutes. If not, it has lost the operation: run flux radius unlock on this release`,
      );
    }
  }

  /** Gives the result of the operation, and reports the pods' trouble until then. `before` is how it found the workloads. */
  async follow<T>(operation: Promise<T>, record: JsonObject | undefined, before: WorkloadStates): Promise<T> {
    this.#known = workloadsOf(record);
    const ended = new AbortController();
    const watch = async (): Promise<void> => {
      for (;;) {
        await sleep(LOOK_EVERY_MS, ended.signal);
        // A read that fails says nothing about the operation.
        await this.#lookDuringOperation(before).catch(() => undefined);
      }
    };
    const watching = watch().catch(() => undefined);
    try {
      return await operation;
    } finally {
      ended.abort();
      await watching;
    }
  }

  /** Notes that the container's Deployment, as it is now, comes from this write. */
  async noteStart(): Promise<void> {
    this.#applying.writer.journal.progressed(this.#address.id, { started: await this.#stateDigest() });
  }

  /** Whether this very write has been sent before, has made the present pods, and has failed. */
  async hasFailedOnPods(record: JsonObject | undefined): Promise<boolean> {
    const started = this.#applying.round.inventory.get(this.#address.id)?.started;
    if (started === undefined || record === undefined) return false;
    const hasFailed = hasWriteTag(record, this.#token) && isFailedState(provisioningState(record));
    return hasFailed && started === (await this.#stateDigest());
  }

  /** Waits for the pods in Radius's place. Returns once they run or someone changes their Deployment, and throws if they crash. */
  async awaitPods(): Promise<void> {
    const { round, inputWatch } = this.#applying;
    const signal = AbortSignal.any([round.observer.signal, inputWatch.signal]);
    const [state, since] = [await this.#stateDigest(), Date.now()];
    while (state !== undefined && state === (await this.#stateDigest())) {
      const trouble = await this.#look({ reports: Date.now() - since >= LOOK_EVERY_MS });
      if (trouble === undefined || trouble.recoversInMs !== undefined) return;
      if (trouble.isHopeless) throw failed('DeploymentFailed', trouble.message);
      await sleep(pollDelay(Date.now() - since, 250, 250), signal);
    }
  }

  /** Throws the pods' trouble, if they have one. Radius's own message names neither the pod nor its exit code. */
  async blamePods(): Promise<void> {
    const trouble = await this.#look().catch(() => undefined);
    if (trouble) throw failed('DeploymentFailed', trouble.message);
  }

  /** If the run's time has passed while the pods were in trouble, this names them. Any other error stays as it is. */
  explainTimeout(error: unknown): unknown {
    const isTimeout = this.#applying.round.observer.signal.aborted && !(error instanceof Superseded);
    const isOutage = error instanceof Failure && error.reason !== 'DeploymentFailed';
    return isTimeout && !isOutage && this.#trouble ? new Overdue(this.#trouble.message) : error;
  }

  async #restartForSecrets(): Promise<void> {
    const key = await this.#deployment();
    if (key && (await this.#look())) await restartIfOlderThanSecrets(this.#address.id, key, this.#applying);
  }

  async #lookDuringOperation(before: WorkloadStates): Promise<void> {
    const { workloads } = this.#applying.round;
    const key = await this.#deployment();
    if (key) {
      workloads?.forget(key);
      const [earlier, now] = [before.get(key)?.metadata, (await workloads?.read(key))?.metadata];
      if (earlier?.uid !== now?.uid || earlier?.generation !== now?.generation) await this.noteStart();
    }
    await this.#look({ reports: true });
  }

  async #look({ reports = false } = {}): Promise<Trouble | undefined> {
    const { round, writer } = this.#applying;
    const deployment = await this.#deployment();
    let found: Trouble | undefined;
    for (const key of deployment ? [deployment] : this.#known) {
      round.workloads?.forget(key);
      // One that does not exist is yet to be made, or is in another cluster.
      const trouble = (await round.workloads?.read(key)) && (await round.workloads?.trouble(key));
      found ??= trouble && { ...trouble, message: `${key}: ${trouble.message}` };
    }
    this.#trouble = found;
    if (reports)
      await writer.onWait?.(this.#address.id, found && `${shortId(this.#address.id)}: ${found.message}`);
    return found;
  }

  /** Undefined where there is no Deployment to look at. */
  async #stateDigest(): Promise<string | undefined> {
    const { workloads, fingerprintKey } = this.#applying.round;
    const key = await this.#deployment();
    if (key) workloads?.forget(key);
    const { uid, generation = 0 } = (key ? await workloads?.read(key) : undefined)?.metadata ?? {};
    return uid && keyedDigest(fingerprintKey, [this.#token, uid, generation], 8);
  }

  #deployment(): Promise<WorkloadKey | undefined> {
    return containerWorkload(this.#address.id, this.#body, this.#applying.round.observer);
  }
}
