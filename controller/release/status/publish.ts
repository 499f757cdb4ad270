import { hash } from 'node:crypto';
import { RADIUS_RELEASE } from '../../../api/names.ts';
import { generatingSource, type RadiusRelease } from '../../../api/release.ts';
import type { Notification } from '../../../pkg/flux/notifier.ts';
import { ORIGIN_REVISION, SOURCE_KINDS } from '../../../pkg/flux/sources.ts';
import { referenceTo } from '../../../pkg/runtime/event-recorder.ts';
import type { Services } from '../../manager/services.ts';
import { type ReleaseEvent, signalOf } from './events.ts';
import type { Outcome } from '../outcome.ts';

/** Records events in Kubernetes and posts them to Flux. It waits for neither. */
export function publish(
  release: RadiusRelease,
  outcome: Outcome,
  events: ReleaseEvent[],
  services: Services,
): void {
  const object = referenceTo(RADIUS_RELEASE, release.metadata);
  const generator = generatingSource(release);
  const source = generator && services.watches.source(generator);

  for (const event of events) {
    const { type, reason, message } = event;
    const signal = signalOf(event);
    services.events.record(object, { type, reason, message });
    const notification: Notification = {
      object,
      annotations: release.metadata.annotations,
      ...signal,
      message,
      metadata: { ...signal.metadata, ...metadataOf(release, outcome, event) },
    };
    services.notifier?.post(notification);
    // An Alert can name a source without any patch to Flux's CRDs.
    if (generator && source) {
      services.notifier?.post({
        ...notification,
        object: referenceTo(SOURCE_KINDS[generator.kind], source.metadata),
        annotations: { ...source.metadata.annotations, ...release.metadata.annotations },
      });
    }
  }
}

function metadataOf(
  { metadata, status }: RadiusRelease,
  { artifacts = [], heldAt, heldArtifacts }: Outcome,
  { verdict, since }: ReleaseEvent,
): Notification['metadata'] {
  const [main, ...templates] = heldAt ? (heldArtifacts ?? []) : artifacts;
  // Flux drops an event that equals a recent one. That is right for a failure with the same inputs in one incident,
  // but a success must get through, or the commit would stay red. So must the first failure after it.
  const occasion =
    verdict === 'failure'
      ? [metadata.generation, since, ...artifacts.map(({ artifact }) => artifact.digest)]
      : [metadata.resourceVersion];
  return {
    revision:
      heldAt?.revision ??
      main?.artifact.revision ??
      (metadata.deletionTimestamp && status?.lastAppliedRevision),
    originRevision: main?.artifact.metadata?.[ORIGIN_REVISION],
    templateRevisions:
      templates.map(({ kind, name, artifact }) => `${kind}/${name} ${artifact.revision}`).join(', ') ||
      undefined,
    commit_status: verdict === 'success' ? 'update' : undefined,
    token: hash('sha256', JSON.stringify([metadata.uid, ...occasion])).slice(0, 16),
  };
}
