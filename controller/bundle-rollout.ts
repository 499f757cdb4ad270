// A bundle of templates has no release of its own, so nothing in its Argo CD Application would show a rollout.
// The controller therefore notes on the ConfigMap how far the releases that read it are.
import { BundleAnnotation } from '../api/config-map-source.ts';
import { meaningOf } from '../api/reasons.ts';
import { type RadiusRelease, readyCondition, sourceKey, sourceName, sourcesOf } from '../api/release.ts';
import { waitingState } from '../api/waiting-state.ts';
import { hasStatus, type KubeClient } from '../pkg/kube/client.ts';
import { CONFIG_MAP, objectKey, type ObjectName, parseObjectKey } from '../pkg/kube/objects.ts';
import { WorkQueue } from '../pkg/runtime/queue.ts';
import { errorMessage } from '../pkg/base/thrown.ts';
import type { Logger } from './manager/logger.ts';
import type { Watches } from './watch/watches.ts';

/** Worst first. Only a release that is at work is Progressing, since its timeout ends that and nothing ends a wait. */
const UNFINISHED = ['Failed', 'Progressing', 'Waiting', 'Suspended'] as const;

export type Rollout = (typeof UNFINISHED)[number] | 'Ready';

/** Start the queue once the caches are filled: before that, a bundle would seem to have no reader. */
export function bundleRolloutQueue(watches: Watches, kube: KubeClient, log: Logger): WorkQueue {
  const configMaps = watches.data.get(CONFIG_MAP.kind);
  const annotationsOf = (name: ObjectName): Record<string, string> =>
    configMaps?.get(name)?.metadata.annotations ?? {};

  async function report(name: Required<ObjectName>, signal: AbortSignal): Promise<void> {
    const { [BundleAnnotation.digest]: digest, [BundleAnnotation.rollout]: noted } = annotationsOf(name);
    // Once rolled out, a release's later troubles are its own Application's.
    if (digest === undefined || noted === `${digest} Ready`) return;
    const note = `${digest} ${rolloutOf(name, digest, [...watches.releases.values()])}`;
    if (note === noted) return;
    const body = { metadata: { annotations: { [BundleAnnotation.rollout]: note } } };
    await kube.patch(CONFIG_MAP, name, { type: 'merge', body }, signal).catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
    });
  }

  const queue = new WorkQueue({
    concurrency: 2,
    backoff: { minMs: 1000, maxMs: 60_000 },
    run: (key, signal) => report(parseObjectKey(key), signal).then(() => ({ kind: 'none' })),
    onError: (key, error) =>
      log.error({ ...parseObjectKey(key), error: errorMessage(error) }, "a bundle's rollout was not noted"),
  });
  const enqueue = (name: ObjectName): void => {
    if (BundleAnnotation.digest in annotationsOf(name)) queue.add(objectKey(name));
  };
  configMaps?.onChange((_before, after) => after && enqueue(after.metadata));
  watches.releases.onChange((...versions) => {
    const sources = versions.flatMap((release) => (release ? sourcesOf(release) : []));
    for (const source of sources) if (source.kind === 'ConfigMap') enqueue(source);
  });
  return queue;
}

/** The worst state, for this digest, among the releases that follow the ConfigMap. */
export function rolloutOf(name: Required<ObjectName>, digest: string, releases: RadiusRelease[]): Rollout {
  const key = sourceKey({ ...name, kind: 'ConfigMap' });
  const states = releases
    .filter((release) => follows(release, key, digest) && !isShutOut(release, name))
    .map((release) => stateOf(release, key, digest));
  return UNFINISHED.find((state) => states.includes(state)) ?? 'Ready';
}

function follows(release: RadiusRelease, key: string, digest: string): boolean {
  const { metadata, spec } = release;
  if (metadata.deletionTimestamp || spec.suspend || spec.rollbackTo !== undefined) return false;
  return [spec.sourceRef, ...(spec.templateSources ?? [])].some(
    (each) => sourceKey(sourceName(release, each)) === key && (each.digest ?? digest) === digest,
  );
}

/** Any tenant can name another namespace's bundle, and one that is denied must not decide that bundle's health. */
function isShutOut(release: RadiusRelease, bundle: ObjectName): boolean {
  return (
    release.metadata.namespace !== bundle.namespace && readyCondition(release)?.reason === 'AccessDenied'
  );
}

function stateOf(release: RadiusRelease, key: string, digest: string): Rollout {
  const ready = readyCondition(release);
  const hasTried = release.status?.sources?.some(
    (each) => sourceKey(sourceName(release, each)) === key && each.digest === digest,
  );
  if (ready?.status === 'Unknown') return 'Progressing';
  if (!hasTried || ready === undefined || ready.observedGeneration !== release.metadata.generation)
    return 'Waiting';
  if (ready.status === 'True') return 'Ready';
  if (!meaningOf(ready.reason)?.waits) return 'Failed';
  return waitingState(ready.reason) === 'Suspended' ? 'Suspended' : 'Waiting';
}
