// How a run shows in the log and the metrics.
import { randomUUID } from 'node:crypto';
import { API_GROUP, RADIUS_RELEASE } from '../../../api/names.ts';
import { type RadiusRelease, readyCondition } from '../../../api/release.ts';
import type { KubeObject } from '../../../pkg/kube/objects.ts';
import { formatDuration } from '../../../pkg/base/duration.ts';
import type { Logger } from '../../manager/logger.ts';
import type { Services } from '../../manager/services.ts';
import { allFailures, type Outcome } from '../outcome.ts';

/** `release` has the status that the run has written. */
export function logRun(
  release: RadiusRelease,
  outcome: Outcome,
  elapsedMs: number,
  services: Services,
): void {
  const { changes } = outcome;
  const ready = readyCondition(release);
  const hasFailed = allFailures(outcome).some(({ kind }) => kind !== 'waiting');
  const result = hasFailed ? 'error' : ready?.status === 'True' ? 'success' : 'requeue_after';
  services.metrics.reconciled(release.metadata, result, elapsedMs / 1000, changes);

  const log = loggerFor(release, services.log);
  const details = { revision: release.status?.lastAttemptedRevision, ...(changes.length > 0 && { changes }) };
  const elapsed = formatDuration(elapsedMs);
  if (hasFailed) log.error({ ...details, error: ready?.message }, `Reconciliation failed after ${elapsed}`);
  else log.info(details, result === 'success' ? `Reconciliation finished in ${elapsed}` : ready?.message);
}

/** With the keys that `flux logs` filters by. */
export function loggerFor(
  { metadata: { name, namespace } }: KubeObject,
  log: Logger,
  kind = RADIUS_RELEASE.kind,
): Logger {
  const controller = { controller: kind.toLowerCase(), controllerGroup: API_GROUP, controllerKind: kind };
  return log.child({ ...controller, name, namespace, reconcileID: randomUUID() });
}
