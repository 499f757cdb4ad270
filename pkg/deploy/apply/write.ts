import { isDeepStrictEqual } from 'node:util';
import { failed, Failure } from '../../base/failure.ts';
import { digObject, type JsonObject } from '../../base/json/json.ts';
import { errorMessage } from '../../base/thrown.ts';
import { sleep } from '../../base/time.ts';
import { isObjectId } from '../../kube/object-id.ts';
import type { LiveResource } from '../../radius/api.ts';
import { RadiusError } from '../../radius/errors.ts';
import { shortId, traitsOf } from '../../radius/ids.ts';
import { managedSecretOf, readSettled, secretFault } from '../../radius/recipes/managed-secrets.ts';
import { abandonedOutputs } from '../../radius/recipes/outputs.ts';
import { isFailedState, provisioningState } from '../../radius/polling.ts';
import { withoutRefusedNulls } from '../../radius/resource-types/nulls.ts';
import { hasWriteTag, keepingPruneTag, withWriteTag } from '../../radius/tags.ts';
import { redactFailure, secretTexts } from '../../secrets/redact.ts';
import { workloadsOf } from '../../workloads/workload.ts';
import { Superseded } from '../access/permit.ts';
import { keyedHex } from '../inventory/digest.ts';
import { type Baseline, UNCERTAIN } from '../inventory/inventory.ts';
import { checkOwnership } from '../inventory/ownership.ts';
import { markEdited } from '../plan/compare/drift.ts';
import { secretPointers } from '../plan/compare/field-changes.ts';
import { recordChanges } from '../plan/compare/record-changes.ts';
import { classify, Overdue } from '../plan/failures.ts';
import { checkOutputsAreOwn, reserveName } from '../plan/name-clashes.ts';
import type { Write } from '../plan/plan.ts';
import { LATE_WRITE_MS } from '../writer.ts';
import type { Applying } from './applying.ts';
import { ObjectWrite } from './object-write.ts';
import { isVerdictOnPods, PendingRollout } from './pending-rollout.ts';
import { lacksWorkload, reclaimWorkloads, takeBaseline, type WorkloadStates } from './workloads.ts';

/** An operation that fails later than this has not failed for the state that it found. */
const QUICK_FAILURE_MS = 30_000;

/** Deploys one resource whose intent is stored, and enters the result in the journal. */
export function writeResource(action: Write, body: JsonObject, applying: Applying): Promise<void> {
  return new ResourceWrite(action, body, applying).run();
}

class ResourceWrite {
  readonly #action: Write;
  readonly #body: JsonObject;
  readonly #applying: Applying;
  /** Stands for this body in this attempt. A record that carries it was made by this very write. */
  readonly #token: string;
  readonly #rollout: PendingRollout;
  #releaseName: (() => void) | undefined;

  constructor(action: Write, body: JsonObject, applying: Applying) {
    const { inventory, fingerprintKey } = applying.round;
    const parts = [inventory.get(action.id)?.attempt ?? '', action.assessment.fingerprint ?? ''];
    const mark = applying.writer.seedMarkOf?.(action.node.deployment.path ?? '') ?? '';
    this.#token = keyedHex(fingerprintKey, parts) + mark;
    this.#action = action;
    this.#body = isObjectId(action.id)
      ? body
      : withWriteTag(withoutRefusedNulls(action.id, body, action.assessment.schema), this.#token);
    this.#applying = applying;
    this.#rollout = new PendingRollout(action.node.step, { body, token: this.#token }, applying);
  }

  async run(): Promise<void> {
    this.#releaseName = await reserveName(this.#action, this.#body, this.#applying.round);
    try {
      await this.#deploy();
    } catch (error) {
      throw this.#rollout.explainTimeout(error);
    } finally {
      this.#releaseName();
      await this.#applying.writer.onWait?.(this.#action.id, undefined);
    }
  }

  async #deploy(): Promise<void> {
    const { id, assessment } = this.#action;
    const { round, writer } = this.#applying;
    let live = await this.#readOwned();
    if (await this.#rollout.hasFailedOnPods(live?.record)) live = await this.#readAfterPods();
    // Radius fails a write while the secret of the last one is on its way, and only a write mends a secret that has failed.
    const isSecretSound = (await this.#awaitSecret(live?.record)) === undefined;
    const hasArrived = live !== undefined && isSecretSound && this.#hasArrived(live.record);

    // Someone may change the record or delete a workload before the baseline is taken. A second write undoes that.
    // What comes out the same way twice is the work of Radius or of a recipe, and is accepted.
    const first = hasArrived ? await this.#inspect(new Map(), undefined) : await this.#send(live);
    const last = first.discrepancies.length > 0 ? await this.#send(await this.#readOwned()) : first;
    const isSound =
      last.discrepancies.length === 0 || isDeepStrictEqual(last.discrepancies, first.discrepancies);
    const { record = '', workloads } = last.baseline;
    // The outputs of a deployment that was not seen to succeed have not been checked.
    const checked = (assessment.stored ?? UNCERTAIN) === UNCERTAIN ? undefined : live?.record;
    await checkOutputsAreOwn(this.#action, last.record, checked, round);

    writer.journal.written(id, {
      fingerprint: assessment.fingerprint,
      secretFields: secretPointers(assessment.value),
      record: isSound ? record : markEdited(record),
      workloads,
    });
    const isNew = hasArrived ? assessment.stored === undefined : assessment.live === undefined;
    const cause = assessment.drift.found.join(', ') || undefined;
    writer.journal.report({ id, action: isNew ? 'created' : 'updated', cause });
    if (traitsOf(id).family === 'dynamic') this.#reportAbandoned(live?.record, last.record);
  }

  #reportAbandoned(before: JsonObject | undefined, after: JsonObject | undefined): void {
    const cause = `the recipe of ${shortId(this.#action.id)} no longer makes it, and Radius does not delete it: delete it yourself`;
    for (const id of abandonedOutputs(before, after))
      this.#applying.writer.journal.report({ id, action: 'let go', cause, isUnwanted: true });
  }

  /** Waits until no operation is in flight, and throws if the resource has become someone else's. */
  async #readOwned(): Promise<LiveResource | undefined> {
    const { id } = this.#action;
    const { inventory, ownership } = this.#applying.round;
    const live = await this.#rollout.readIdle();
    if (live) await checkOwnership(id, live.record, inventory.get(id), ownership);
    return live;
  }

  /** Radius would only judge the same pods again, so the body is not repeated before they are healthy. */
  async #readAfterPods(): Promise<LiveResource | undefined> {
    await this.#rollout.awaitPods();
    this.#applying.round.observer.forget(this.#action.id);
    return this.#readOwned();
  }

  /** Whether an earlier run sent this write and it succeeded, although that run did not see it end. */
  #hasArrived(record: JsonObject): boolean {
    return (
      hasWriteTag(record, this.#token) &&
      !isFailedState(provisioningState(record)) &&
      this.#differences(record).length === 0
    );
  }

  /** Waits for the managed secret, which a consumer's pods cannot start without. Returns what is wrong with it. */
  async #awaitSecret(record: JsonObject | undefined): Promise<string | undefined> {
    const { round, inputWatch } = this.#applying;
    const secret = managedSecretOf(this.#action.id, record);
    return secret && secretFault(secret, await readSettled(secret, round.observer, inputWatch.signal));
  }

  async #send(live: LiveResource | undefined, isRepeat = false): Promise<Inspection> {
    const { id, node, assessment } = this.#action;
    const { round, writer, inputWatch } = this.#applying;
    const { observer } = round;
    inputWatch.check();
    const before = await reclaimWorkloads(id, live, this.#applying);
    await writer.journal.begin(id, secretPointers(assessment.value));
    inputWatch.check();

    const [workload] = workloadsOf(live?.record);
    using rollout = workload === undefined ? undefined : writer.rollouts?.expect(workload);
    const started = Date.now();
    let reply: JsonObject | undefined;
    const put = (): Promise<LiveResource | undefined> =>
      writer.radius.put(node.step, keepingPruneTag(id, this.#body, live?.record), live, observer.signal, {
        onAccepted: (body) => {
          reply = body;
          this.#releaseName?.();
        },
        cue: rollout?.ended,
        until: inputWatch.signal,
      });
    try {
      const operation = isObjectId(id)
        ? new ObjectWrite(node.step, this.#applying).run(this.#body, live)
        : this.#rollout.follow(put(), live?.record, before);
      const written = await operation.finally(() => observer.forget(id));
      if (written) observer.learn(id, written);
    } catch (error) {
      if (error instanceof Superseded || error instanceof Overdue) throw error;
      // A create without an answer may still arrive. After a retry and a delete, it would make a resource that no inventory knows.
      if (!live && !reply && error instanceof Failure && error.reason === 'RadiusUnavailable')
        await sleep(LATE_WRITE_MS, observer.signal).catch(() => undefined);
      const isOnPods = isVerdictOnPods(id, error);
      if (isOnPods) await this.#rollout.noteStart();
      if (!isRepeat && live && isWorthRepeating(id, error, Date.now() - started))
        return await this.#send(await (isOnPods ? this.#readAfterPods() : this.#readOwned()), true);
      if (isOnPods) await this.#rollout.blamePods();
      // The release's timeout is the commit's fault only while Radius is at work on what it was sent.
      const isTooSlow = observer.signal.aborted && reply !== undefined;
      const failure = isTooSlow ? failed('DeploymentFailed', errorMessage(error)) : classify(error);
      throw redactFailure(failure, secretTexts(assessment.value));
    }
    return await this.#inspect(before, reply);
  }

  async #inspect(before: WorkloadStates, reply: JsonObject | undefined): Promise<Inspection> {
    const { id, node } = this.#action;
    const { round } = this.#applying;
    const record = (await round.observer.read(id, node.step.apiVersion))?.record;
    const fault = await this.#awaitSecret(record);
    if (fault !== undefined) throw failed('DeploymentFailed', fault);
    const baseline = await takeBaseline(id, record, before, round);
    // A difference that Radius's reply had already is how Radius stores the body.
    const expected = new Set(reply && this.#differences(reply).map(([path]) => path));
    const differences = record && reply ? this.#differences(record) : [];
    const discrepancies = differences.filter(([path]) => !expected.has(path));
    if (await lacksWorkload(id, record, this.#body, round)) discrepancies.push(['workload']);
    return { record, baseline, discrepancies };
  }

  /** The fields in which a record visibly differs from the body, each with the value that it has. */
  #differences(record: JsonObject): Discrepancy[] {
    const { id, assessment } = this.#action;
    const fields = recordChanges(id, assessment, record, this.#applying.round.inventory.get(id))
      .filter(({ isUncertain }) => !isUncertain)
      .map(({ path, before }): Discrepancy => [path, before]);
    // Radius never returns the values of a secret store, but it does return their keys.
    const { writeOnly = '' } = traitsOf(id);
    const [sent = [], stored = []] = [this.#body, record].map((each) =>
      Object.keys(digObject(each, 'properties', writeOnly)).sort(),
    );
    if (stored.length > 0 && !isDeepStrictEqual(sent, stored)) fields.push([writeOnly, stored]);
    return hasWriteTag(record, this.#token) ? fields : [...fields, ['write tag']];
  }
}

type Discrepancy = [path: string, value?: unknown];

/** How a resource looks after a write, and what about that is not as it was sent. */
interface Inspection {
  record: JsonObject | undefined;
  baseline: Baseline;
  discrepancies: Discrepancy[];
}

/** Radius fails the write that mends a broken container at once, judging it by the old pods. The next one succeeds. */
function isWorthRepeating(id: string, error: unknown, elapsedMs: number): boolean {
  const hasOperationFailed = error instanceof RadiusError && error.status === undefined;
  return hasOperationFailed && traitsOf(id).isDeployment === true && elapsedMs < QUICK_FAILURE_MS;
}
