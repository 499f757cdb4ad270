import { targetOf } from '../../release/world.ts';
import { RADIUS_RELEASE } from '../../api/names.ts';
import {
  DEFAULT_TIMEOUT,
  deletesItsResources,
  type RadiusRelease,
  readyCondition,
} from '../../api/release.ts';
import { INVENTORY_VERSION, type ReleaseStatus } from '../../api/release-status.ts';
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
import { changeEvents, eventsOf } from './status/events.ts';
import { loggerFor, logRun } from './status/log.ts';
import { allFailures, initialOutcome } from './outcome.ts';
import { publish } from './status/publish.ts';
import { finalStatus, hasNewInput, progressStatus, withProgress } from './status/report.ts';
import type { Run } from './run.ts';
import { nextRun } from './schedule.ts';
import { converge, dismantle } from './stages.ts';

/** Its signal aborts at a shutdown. */
type Turn = Pick<Run, 'signal' | 'startWaiting'>;

const DONE: NextRun = { kind: 'none' };
/** A run that writes its status sooner than this needs no write to say that it has begun. */
const ANNOUNCE_AFTER_MS = 5000;

/** Decides whether a release is deployed, dismantled or left alone. */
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
    services.readers.forget(objectKey(name));
    return DONE;
  }
  const { metadata, spec, status } = release;
  const holdFinalizer = (present: boolean): Promise<void> =>
    setFinalizer(services.kube, RADIUS_RELEASE, release, { finalizer: FINALIZER, present }, signal);

  const isDeleted = metadata.deletionTimestamp !== undefined;
  if (isDeleted && !(deletesItsResources(release) && metadata.finalizers?.includes(FINALIZER))) {
    await holdFinalizer(false);
    return DONE;
  }
  if ((status?.inventory?.version ?? INVENTORY_VERSION) > INVENTORY_VERSION) {
    throw new Error('its inventory was written by a newer controller: upgrade this one');
  }
  if (spec.suspend) {
    await new StatusWriter(services.kube, RADIUS_RELEASE, release).write(suspendedStatus(release));
    return DONE;
  }
  if (!isDeleted) await holdFinalizer(true);

  const hasBacklog = (): boolean => targetOf(release, services).radius.hasBacklog?.() ?? false;
  const next = await runOnce(release, services, { signal, startWaiting: () => startWaiting(hasBacklog) });
  if (next === 'dismantled') await holdFinalizer(false);
  return next === 'dismantled' ? DONE : next;
}

async function runOnce(
  release: RadiusRelease,
  services: Services,
  turn: Turn,
): Promise<NextRun | 'dismantled'> {
  const started = performance.now();
  const writer = new StatusWriter(
    services.kube,
    RADIUS_RELEASE,
    release,
    services.options.watchLabelSelector.keys,
  );
  const outcome = initialOutcome(release);

  const key = objectKey(release.metadata);
  const lastRead = services.readers.forget(key);
  await runStages({ ...turn, release, services, outcome, lastRead }, writer);
  services.readers.notify(
    key,
    outcome.changes.map(({ id }) => id),
  );
  const failures = allFailures(outcome);
  const isDismantled = release.metadata.deletionTimestamp !== undefined && failures.length === 0;
  if (isDismantled || (turn.signal.aborted && failures.length > 0)) {
    // What a shutdown cut short has not failed, and the next start takes it up.
    if (!isDismantled) await writer.write(withProgress(writer.latest, outcome, release));
    publish(release, outcome, changeEvents(outcome.changes), services);
    loggerFor(release, services.log).info(
      { changes: outcome.changes },
      isDismantled ? 'Deleted the resources' : 'Interrupted by the shutdown',
    );
    return isDismantled ? 'dismantled' : DONE;
  }

  const status = finalStatus(release, writer.latest, outcome, new Date());
  await writer.write(status);
  publish(release, outcome, eventsOf(release, outcome, status), services);

  const reported = { ...release, status };
  logRun(reported, outcome, performance.now() - started, services);
  const isRollingOut = readyCondition(reported)?.status === 'Unknown';
  return nextRun(release, failures, services.options, { isRollingOut, isPartial: outcome.isPartial });
}

/** Never throws: whatever goes wrong ends up in the outcome. */
async function runStages(
  run: Omit<Run, 'onStart' | 'saveIntent'>,
  writer: StatusWriter<ReleaseStatus>,
): Promise<void> {
  const { release, outcome, signal: shutdown } = run;
  const timeout = release.spec.timeout ?? DEFAULT_TIMEOUT;
  let announcement: NodeJS.Timeout | undefined;
  const saveIntent = async (): Promise<void> => {
    clearTimeout(announcement);
    await writer.write(progressStatus(release, writer.latest, outcome, new Date()));
  };
  // It only tells watchers, and any later write repeats it.
  const onStart = (): void => {
    if (hasNewInput(release, outcome))
      announcement ??= setTimeout(() => void saveIntent().catch(() => undefined), ANNOUNCE_AFTER_MS);
  };
  try {
    await withDeadline(parseDuration(timeout), shutdown, (signal) =>
      (release.metadata.deletionTimestamp ? dismantle : converge)({ ...run, signal, onStart, saveIntent }),
    );
  } catch (error) {
    const timedOut = failed(
      'ReconciliationFailed',
      `the reconcile did not finish within ${timeout}: raise the timeout`,
    );
    outcome.failures.push(
      error instanceof DeadlineExceeded && error.ms === parseDuration(timeout) ? timedOut : asFailure(error),
    );
  } finally {
    clearTimeout(announcement);
  }
}
