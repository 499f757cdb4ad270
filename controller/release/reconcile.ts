import { targetOf } from '../../release/world.ts';
import { RADIUS_RELEASE } from '../../api/names.ts';
import {
  awaitsRollback,
  DEFAULT_TIMEOUT,
  deletesItsResources,
  type RadiusRelease,
  readyCondition,
} from '../../api/release.ts';
import { INVENTORY_VERSION, type ReleaseStatus } from '../../api/release-status.ts';
import { Superseded } from '../../pkg/deploy/access/permit.ts';
import type { Change } from '../../pkg/deploy/inventory/journal.ts';
import { redactor } from '../../pkg/secrets/redact.ts';
import { FINALIZER } from '../../pkg/flux/sources.ts';
import { objectKey, type ObjectName } from '../../pkg/kube/objects.ts';
import { parseDuration } from '../../pkg/base/duration.ts';
import { asFailure, failed } from '../../pkg/base/failure.ts';
import { setFinalizer } from '../../pkg/runtime/finalizer.ts';
import type { NextRun, StartWaiting } from '../../pkg/runtime/queue.ts';
import { StatusWriter } from '../../pkg/runtime/status-writer.ts';
import { DeadlineExceeded, withDeadline } from '../../pkg/base/time.ts';
import { suspendedStatus } from '../conditions.ts';
import { followLabels } from '../labelled-source/sync.ts';
import type { Services } from '../manager/services.ts';
import { goesWithUninstall } from '../uninstall/cause.ts';
import { changeEvents, deletionEvents, eventsOf } from './status/events.ts';
import { loggerFor, logRun } from './status/log.ts';
import { followInputs } from './inputs/input-watch.ts';
import { allFailures, initialOutcome, type Outcome } from './outcome.ts';
import { publish } from './status/publish.ts';
import {
  finalStatus,
  hasNewInput,
  interruptedStatus,
  progressStatus,
  waitingStatus,
} from './status/report.ts';
import { baselineRefusal } from './status/status-size.ts';
import { takeForceRequest } from './requests.ts';
import type { Run } from './run.ts';
import { nextLook, nextRun, withRecheck } from './schedule.ts';
import { converge, finalize } from './stages.ts';

/** Its signal aborts at a shutdown. */
type Turn = Pick<Run, 'signal' | 'startWaiting'>;

const DONE: NextRun = { kind: 'none' };
/** A run that writes its status sooner than this needs no write to say that it has begun. */
const ANNOUNCE_AFTER_MS = 5000;

/** Decides whether a release is deployed, finalized or left alone. */
export async function reconcileRelease(
  name: Required<ObjectName>,
  services: Services,
  signal: AbortSignal,
  startWaiting: StartWaiting = () => undefined,
): Promise<NextRun> {
  // Not from the cache, which may lack the inventory that the last run wrote.
  const stored = await services.kube.get<RadiusRelease>(RADIUS_RELEASE, name, signal);
  const { watchLabelSelector: shard } = services.options;
  const isElsewhere = (each: RadiusRelease | undefined): boolean =>
    each !== undefined && !shard.matches(each.metadata.labels);
  const release = isElsewhere(stored) ? undefined : await followLabels(name, stored, services, signal);
  if (release === undefined || isElsewhere(release)) {
    services.metrics.forget(name);
    services.patience.forget(name);
    services.readers.forget(objectKey(name));
    return DONE;
  }
  const { metadata, spec, status } = release;
  const holdFinalizer = (present: boolean): Promise<string | undefined> =>
    setFinalizer(services.kube, RADIUS_RELEASE, release, { finalizer: FINALIZER, present }, signal);

  const isDeleted = metadata.deletionTimestamp !== undefined;
  const deletes = deletesItsResources(release) && metadata.finalizers?.includes(FINALIZER);
  const orphans = isDeleted
    ? !deletes || (await goesWithUninstall(RADIUS_RELEASE, release, services, signal))
    : services.uninstall.isRemoving(metadata.namespace);
  if (orphans) {
    await holdFinalizer(false);
    return DONE;
  }
  if ((status?.inventory?.version ?? INVENTORY_VERSION) > INVENTORY_VERSION) {
    throw new Error('its inventory was written by a newer controller: upgrade this one');
  }
  // The hold that such a run carries out reads no source, so nothing that has waited is deployed.
  if (spec.suspend && !awaitsRollback(release)) {
    await new StatusWriter(services.kube, RADIUS_RELEASE, release).write(suspendedStatus(release));
    return DONE;
  }
  const resourceVersion = isDeleted ? metadata.resourceVersion : await holdFinalizer(true);
  const held = { ...release, metadata: { ...metadata, resourceVersion } };

  const hasBacklog = (): boolean => targetOf(release, services).radius.hasBacklog?.() ?? false;
  const next = await runOnce(held, services, { signal, startWaiting: () => startWaiting(hasBacklog) });
  if (next === 'finalized') await holdFinalizer(false);
  return next === 'finalized' ? DONE : next;
}

async function runOnce(
  release: RadiusRelease,
  services: Services,
  turn: Turn,
): Promise<NextRun | 'finalized'> {
  const started = performance.now();
  const writer = new StatusWriter(
    services.kube,
    RADIUS_RELEASE,
    release,
    services.options.watchLabelSelector.keys,
  );
  let announcement: NodeJS.Timeout | undefined;
  const save = async (): Promise<void> => {
    clearTimeout(announcement);
    await writer.write(progressStatus(release, writer.latest, outcome, new Date()));
  };
  const outcome = initialOutcome(release, save);
  takeForceRequest(release, outcome);
  // The announcement only tells watchers, and any later write repeats it, so its failure does no harm.
  const onStart = (): void => {
    if (hasNewInput(release, outcome))
      announcement ??= setTimeout(() => void save().catch(() => undefined), ANNOUNCE_AFTER_MS);
  };

  const key = objectKey(release.metadata);
  const lastRead = services.readers.forget(key).filter((id) => id.startsWith('/'));
  using inputWatch = followInputs(release, services.watches);
  const superseded = await runStages({ ...turn, release, services, outcome, lastRead, inputWatch, onStart });
  clearTimeout(announcement);
  outcome.changes = maskedChanges(outcome);
  services.readers.notify(
    key,
    outcome.changes.map(({ id }) => id),
  );

  const failures = allFailures(outcome);
  const log = loggerFor(release, services.log);
  const { changes } = outcome;
  // What a shutdown or a newer input has cut short has not failed, and the next run takes it up.
  if (superseded || (turn.signal.aborted && failures.length > 0)) {
    await writer.write(interruptedStatus(release, writer.latest, outcome, new Date()));
    publish(release, outcome, changeEvents(changes), services);
    services.metrics.changed(changes);
    log.info(
      { changes },
      superseded ? `Starting again, since ${superseded.message}` : 'Interrupted by the shutdown',
    );
    return superseded ? { kind: 'after', ms: 0 } : DONE;
  }
  if (release.metadata.deletionTimestamp && failures.length === 0) {
    publish(release, outcome, deletionEvents(release, changes), services);
    log.info({ changes }, 'Deleted the resources');
    return 'finalized';
  }
  const patienceMs = services.patience.leftAfterRun(release, failures);
  if (patienceMs > 0) {
    await writer.write(waitingStatus(release, writer.latest, outcome, new Date()));
    publish(release, outcome, changeEvents(changes), services);
    services.metrics.changed(changes);
    log.info(
      { reason: failures[0]?.reason },
      `Waiting: ${redactor(outcome.secrets)(failures[0]?.message ?? '')}`,
    );
    return nextLook(patienceMs);
  }
  if (outcome.deadlock && failures.length > 0 && failures.every(({ kind }) => kind !== 'stalled'))
    outcome.failures.push(outcome.deadlock);

  const status = concludeStatus(release, writer.latest, outcome);
  await writer.write(status);
  publish(release, outcome, eventsOf(release, outcome, status), services);

  const reported = { ...release, status };
  logRun(reported, outcome, performance.now() - started, services);
  const isRollingOut = outcome.isOutdated === true || readyCondition(reported)?.status === 'Unknown';
  const isUnsettled = Boolean(outcome.unsettled?.length);
  return withRecheck(
    nextRun(release, allFailures(outcome), services.options, { isRollingOut, isUnsettled }),
    outcome,
  );
}

/** Only a finished status shows whether all of it fits, and that in turn is part of the outcome. */
function concludeStatus(release: RadiusRelease, latest: ReleaseStatus, outcome: Outcome): ReleaseStatus {
  const status = finalStatus(release, latest, outcome, new Date());
  const refusal = baselineRefusal(status, outcome.journal);
  if (refusal === undefined) return status;
  outcome.failures.push(refusal);
  return finalStatus(release, latest, outcome, new Date());
}

/** Never throws: whatever goes wrong ends up in the outcome. If newer inputs have ended the run, it returns why. */
async function runStages(run: Run): Promise<Superseded | undefined> {
  const { release, outcome, signal: shutdown } = run;
  const timeout = release.spec.timeout ?? DEFAULT_TIMEOUT;
  try {
    await withDeadline(parseDuration(timeout), shutdown, (signal) =>
      (release.metadata.deletionTimestamp ? finalize : converge)({ ...run, signal }),
    );
  } catch (error) {
    if (error instanceof Superseded) return error;
    const timedOut = failed(
      'ReconciliationFailed',
      `the reconcile did not finish within ${timeout}: raise the timeout`,
    );
    outcome.failures.push(
      error instanceof DeadlineExceeded && error.ms === parseDuration(timeout) ? timedOut : asFailure(error),
    );
  }
  return undefined;
}

/** A cause may name a workload, whose namespace can come from a secure value. */
function maskedChanges({ changes, secrets }: Outcome): Change[] {
  const mask = redactor(secrets);
  return changes.map((change) => ({ ...change, cause: change.cause && mask(change.cause) }));
}
