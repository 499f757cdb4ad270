import { isDeepStrictEqual } from 'node:util';
import { isRolloutReport } from '../../api/config-map-source.ts';
import { meaningOf } from '../../api/reasons.ts';
import { isUntried } from '../../release/neighbours.ts';
import { dataReadBy } from '../../release/values.ts';
import { APPROVED_PLAN, FREEZE_OVERRIDE, ROLLBACK_REQUEST, SourceLabel } from '../../api/names.ts';
import { type RadiusRelease, readyCondition, sourceKey, sourcesOf } from '../../api/release.ts';
import { type Kustomization, phaseOf } from '../../pkg/flux/kustomizations.ts';
import { fetchFailure, type FluxSource, isBehindSpec, RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import { type KubeObject, objectKey, parseObjectKey } from '../../pkg/kube/objects.ts';
import { UNCERTAIN } from '../../pkg/deploy/inventory/inventory.ts';
import type { WorkQueue } from '../../pkg/runtime/queue.ts';
import { rolloutGap } from '../../pkg/workloads/rollout.ts';
import type { Workload } from '../../pkg/workloads/workload.ts';
import { asksForRelease } from '../labelled-source/desired.ts';
import { kustomizationKey } from '../release/inputs/applied-artifacts.ts';
import { releaseKey, servesDependents } from '../release/inputs/dependencies.ts';
import { outputObjectsOf } from '../release/outputs.ts';
import type { Readers } from './readers.ts';
import type { Watches } from './watches.ts';

/** Turns changes in the cluster into the keys of the releases that have to run. */
export function connectTriggers(
  watches: Watches,
  queue: Pick<WorkQueue, 'add' | 'addRoutine' | 'cancel'>,
  radiusReaders: Readers,
): void {
  const enqueue = (key: string, cause?: string): void => queue.add(key, cause);
  /** The releases that read each source, Secret and ConfigMap. */
  const readers = new Map<string, Set<string>>();
  const waiting = new Set<string>();

  watches.releases.onChange((before, after) => {
    const key = objectKey((after ?? before)?.metadata ?? { name: '' });
    for (const input of before ? inputsOf(before) : []) {
      if (readers.get(input)?.delete(key) && readers.get(input)?.size === 0) readers.delete(input);
    }
    const [wasOurs, isOurs] = [before, after].map((each) => each !== undefined && watches.serves(each));
    for (const input of after && isOurs ? inputsOf(after) : [])
      readers.set(input, (readers.get(input) ?? new Set<string>()).add(key));

    const wasWaiting = waiting.delete(key);
    if (!isDeepStrictEqual(offerOf(before), offerOf(after)))
      for (const other of waiting) enqueue(other, 'waiting');
    // A wait that is not reported yet shows in no condition, so those releases have noted whom they wait for.
    if (!isDeepStrictEqual(verdictOf(before), verdictOf(after)))
      radiusReaders.notify(key, [releaseKey(parseObjectKey(key))]);
    if (after && !isOurs) {
      radiusReaders.notify(key, writtenIds(before, after));
      if (wasOurs) queue.cancel(key, new Error('the release has moved to another shard'));
      if (wasOurs) enqueue(key);
      return;
    }
    const ready = after && readyCondition(after);
    if (
      ready &&
      (meaningOf(ready.reason)?.followsOtherReleases || (wasWaiting && ready.status === 'Unknown'))
    )
      waiting.add(key);
    // What it waits for may have come during its run, before it was known to be waiting.
    const startsWaiting = waiting.has(key) && !wasWaiting;
    if (after && !wasOurs && isUpToDate(after, watches)) queue.addRoutine(key);
    else if (!wasOurs) enqueue(key, `new in ${after?.metadata.namespace ?? ''}`);
    else if (startsWaiting || !isDeepStrictEqual(requestOf(before), requestOf(after))) enqueue(key);
  });

  watches.credentials.onChange((...versions) => {
    const [before, after] = versions.map((each) => [
      each && readyCondition(each)?.status,
      each?.status?.observedGeneration,
    ]);
    if (!isDeepStrictEqual(before, after)) for (const key of waiting) enqueue(key, 'waiting');
  });

  // Only a release that is held by a Kustomization counts as its reader, so its intervals run no other.
  watches.kustomizations.onChange((before, after) => {
    const kustomization = after ?? before;
    if (kustomization && !isDeepStrictEqual(progressOf(before), progressOf(after)))
      radiusReaders.notify('Flux', [kustomizationKey(kustomization)]);
  });

  const notifyReaders = (kind: string, object: KubeObject | undefined): void => {
    if (object === undefined) return;
    const input = `${kind}/${objectKey(object.metadata)}`;
    for (const key of readers.get(input) ?? []) enqueue(key, input);
  };
  // At a start every labelled source looks new. The first sight of its release tells whether it is urgent.
  let followLabels = (key: string): void => queue.addRoutine(key);
  void watches.releases.synced.then(() => (followLabels = enqueue));
  for (const [kind, informer] of watches.sources) {
    informer.onChange((before, after) => {
      if (!isDeepStrictEqual(contentOf(before), contentOf(after)) && !losesArtifact(before, after))
        notifyReaders(kind, after ?? before);
      if (
        after &&
        [before, after].some(asksForRelease) &&
        !isDeepStrictEqual(labellingOf(before), labellingOf(after))
      ) {
        followLabels(objectKey(after.metadata));
      }
      if (after && !before)
        for (const { metadata } of sourcesWithTemplatesIn(after, watches)) followLabels(objectKey(metadata));
    });
  }
  for (const [kind, informer] of watches.workloads) {
    const stateOf = (workload: Workload | undefined): unknown[] => [
      workload?.metadata.uid,
      workload?.metadata.generation,
      workload && !rolloutGap(kind, workload),
    ];
    informer.onChange((before, after) => {
      const workload = after ?? before;
      if (workload && !isDeepStrictEqual(stateOf(before), stateOf(after)))
        radiusReaders.notify('Kubernetes', [`${kind}/${objectKey(workload.metadata)}`]);
    });
  }
  for (const [kind, informer] of watches.data) {
    informer.onChange((before, after) => {
      if (!isRolloutReport(before, after)) notifyReaders(kind, after ?? before);
      // The pods of a release may read it.
      if (after) radiusReaders.notify('Kubernetes', [`${kind}/${objectKey(after.metadata)}`]);
    });
  }
}

function inputsOf(release: RadiusRelease): string[] {
  // An output that is deleted or edited has to come back at once.
  const data = [...dataReadBy(release), ...outputObjectsOf(release)].map(
    (name) => `${name.kind}/${objectKey(name)}`,
  );
  return [...sourcesOf(release).map(sourceKey), ...data];
}

/** As far as its status tells. After a restart, such a release must not hold up a new commit. */
function isUpToDate(release: RadiusRelease, watches: Watches): boolean {
  const { metadata, status } = release;
  return (
    readyCondition(release)?.status === 'True' &&
    status?.observedGeneration === metadata.generation &&
    status?.lastHandledReconcileAt === metadata.annotations?.[RECONCILE_ANNOTATION] &&
    metadata.deletionTimestamp === undefined &&
    sourcesOf(release).every(
      (name, index) =>
        name.kind === 'ConfigMap' ||
        watches.source(name)?.status?.artifact?.digest === status?.sources?.[index]?.digest,
    )
  );
}

/** What another shard has deployed between two states of its release. */
function writtenIds(before: RadiusRelease | undefined, after: RadiusRelease): string[] {
  const earlier = new Map(before?.status?.inventory?.entries.map(({ id, fingerprint }) => [id, fingerprint]));
  return (after.status?.inventory?.entries ?? []).flatMap(({ id, fingerprint = UNCERTAIN }) =>
    fingerprint === UNCERTAIN || fingerprint === earlier.get(id) ? [] : id,
  );
}

/** All that a user can ask of an object. Its status is not part of it, so our own writes trigger nothing. */
export function requestOf(object: KubeObject | undefined): unknown[] {
  const { uid, generation, deletionTimestamp, annotations } = object?.metadata ?? {};
  return [
    uid,
    generation,
    deletionTimestamp,
    annotations?.[RECONCILE_ANNOTATION],
    annotations?.[APPROVED_PLAN],
    annotations?.[ROLLBACK_REQUEST],
    annotations?.[FREEZE_OVERRIDE],
  ];
}

/** All that another release could be waiting for. A retry that fails again changes none of it. */
function offerOf(release: RadiusRelease | undefined): unknown[] {
  const { entries = [], claims, rendered } = release?.status?.inventory ?? {};
  const resources = entries.map(({ id, departing, fingerprint }) => [id, departing, fingerprint]);
  return [
    release?.metadata.uid,
    release?.metadata.deletionTimestamp,
    release?.metadata.generation,
    release && servesDependents(release),
    release && isUntried(release) && rendered === undefined,
    resources,
    claims,
    rendered,
  ];
}

function verdictOf(release: RadiusRelease | undefined): unknown[] {
  const { reason, observedGeneration } = (release && readyCondition(release)) ?? {};
  return [
    release?.metadata.uid,
    release?.metadata.deletionTimestamp,
    reason,
    observedGeneration,
    release?.status?.sources,
  ];
}

/** With the reconcile request, so that `flux reconcile source` reaches the releases even if nothing is new. */
function contentOf(source: FluxSource | undefined): unknown[] {
  const { digest, revision } = source?.status?.artifact ?? {};
  const backlog = source && isBehindSpec(source) && [fetchFailure(source) !== undefined];
  return [source?.metadata.uid, digest, revision, source?.status?.lastHandledReconcileAt, backlog];
}

/** source-controller drops an artifact that it finds missing from its storage, and then builds it again. */
function losesArtifact(before: FluxSource | undefined, after: FluxSource | undefined): boolean {
  return (
    before?.status?.artifact !== undefined && after !== undefined && after.status?.artifact === undefined
  );
}

function progressOf(kustomization: Kustomization | undefined): unknown[] {
  const { metadata, spec, status } = kustomization ?? {};
  const phase = kustomization && phaseOf(kustomization);
  // Nothing is admitted while it applies, whichever revision that is.
  const revision = phase === 'applying' ? undefined : status?.lastAttemptedRevision;
  return [metadata?.deletionTimestamp, spec?.suspend, phase, revision];
}

function labellingOf(source: FluxSource | undefined): unknown[] {
  const { uid, labels, annotations } = source?.metadata ?? {};
  return [uid, labels, annotations?.[SourceLabel.path], source?.spec?.suspend];
}

/** A label gives only the name of a template source, whose kind is not known until it exists. */
function sourcesWithTemplatesIn(
  { metadata: { namespace, name } }: FluxSource,
  watches: Watches,
): Iterable<FluxSource> {
  return watches.sources
    .values()
    .flatMap((informer) => informer.values())
    .filter(
      ({ metadata }) => metadata.labels?.[SourceLabel.templates] === name && metadata.namespace === namespace,
    );
}
