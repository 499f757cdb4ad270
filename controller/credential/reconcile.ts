import type { CredentialStatus, RadiusCredential } from '../../api/credential.ts';
import { RADIUS_CREDENTIAL } from '../../api/names.ts';
import { readyCondition } from '../../api/release.ts';
import { FINALIZER } from '../../pkg/flux/sources.ts';
import type { ObjectName } from '../../pkg/kube/objects.ts';
import { referenceTo } from '../../pkg/runtime/event-recorder.ts';
import { asFailure } from '../../pkg/base/failure.ts';
import { setFinalizer } from '../../pkg/runtime/finalizer.ts';
import type { NextRun } from '../../pkg/runtime/queue.ts';
import { StatusWriter } from '../../pkg/runtime/status-writer.ts';
import { suspendedStatus } from '../conditions.ts';
import { signalOf } from '../release/status/events.ts';
import { loggerFor } from '../release/status/log.ts';
import { nextRun } from '../release/schedule.ts';
import type { Services } from '../manager/services.ts';
import { goesWithUninstall } from '../uninstall/cause.ts';
import { type CredentialOutcome, register, unregister } from './register.ts';
import { credentialEvents, credentialStatus } from './report.ts';

const DONE: NextRun = { kind: 'none' };

export async function reconcileCredential(
  name: Required<ObjectName>,
  services: Services,
  signal: AbortSignal,
): Promise<NextRun> {
  const { kube, options, metrics } = services;
  const credential = await kube.get<RadiusCredential>(RADIUS_CREDENTIAL, name, signal);
  if (credential === undefined || !services.watches.serves(credential)) {
    metrics.forget(name, RADIUS_CREDENTIAL.kind);
    return DONE;
  }
  const { metadata, spec } = credential;
  const dropFinalizer = (): Promise<NextRun> =>
    setFinalizer(kube, RADIUS_CREDENTIAL, credential, { finalizer: FINALIZER, present: false }, signal).then(
      () => DONE,
    );
  const writer = new StatusWriter(kube, RADIUS_CREDENTIAL, credential, options.watchLabelSelector.keys);

  const isDeleted = metadata.deletionTimestamp !== undefined;
  const deletes =
    !spec.suspend && spec.deletionPolicy === 'Delete' && metadata.finalizers?.includes(FINALIZER);
  const orphans = isDeleted
    ? !deletes || (await goesWithUninstall(RADIUS_CREDENTIAL, credential, services, signal))
    : services.uninstall.isRemoving(metadata.namespace);
  if (orphans) return dropFinalizer();
  if (spec.suspend) return writer.write(suspendedStatus(credential)).then(() => DONE);

  const started = performance.now();
  const outcome: CredentialOutcome = { secrets: [] };
  await (isDeleted ? unregister : register)(credential, outcome, services, signal).catch((error: unknown) => {
    outcome.failure = asFailure(error, 'DeploymentFailed');
  });
  const { failure } = outcome;
  if (failure && signal.aborted) return DONE;
  const status = credentialStatus(credential, outcome, new Date());
  const isGone = isDeleted && failure === undefined;
  if (!isGone) await writer.write(status);
  publish(credential, outcome, status, services);
  metrics.reconciled(
    name,
    failure ? 'error' : 'success',
    (performance.now() - started) / 1000,
    [],
    RADIUS_CREDENTIAL.kind,
  );
  return isGone ? dropFinalizer() : nextRun(credential, failure ? [failure] : [], options);
}

function publish(
  credential: RadiusCredential,
  outcome: CredentialOutcome,
  status: CredentialStatus,
  services: Services,
): void {
  const { metadata } = credential;
  const object = referenceTo(RADIUS_CREDENTIAL, metadata);
  for (const event of credentialEvents(credential, outcome, status)) {
    const { type, reason, message } = event;
    services.events.record(object, { type, reason, message });
    // Flux drops an event that equals a recent one, and a second rotation reads like the first.
    // A failure is posted only when it is new, so none of these is a repeat.
    const token = new Date().toISOString();
    const signal = signalOf(event);
    services.notifier?.post({
      object,
      annotations: metadata.annotations,
      ...signal,
      message,
      metadata: { ...signal.metadata, token },
    });
  }
  const log = loggerFor(credential, services.log, RADIUS_CREDENTIAL.kind);
  if (outcome.failure)
    log.error({ error: readyCondition({ ...credential, status })?.message }, 'Reconciliation failed');
  else log.info({ change: outcome.change }, 'Reconciliation finished');
}
