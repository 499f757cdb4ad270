import { isDeepStrictEqual } from 'node:util';
import { RADIUS_RELEASE, SourceLabel, SUSPENDED_WITH_SOURCE } from '../../api/names.ts';
import { Reason } from '../../api/reasons.ts';
import { generatingSource, groupOf, type RadiusRelease } from '../../api/release.ts';
import { SOURCE_KINDS, type SourceKind } from '../../pkg/flux/sources.ts';
import { hasStatus } from '../../pkg/kube/client.ts';
import type { KubeObject, ObjectName } from '../../pkg/kube/objects.ts';
import { referenceTo } from '../../pkg/runtime/event-recorder.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import type { Services } from '../manager/services.ts';
import { asksForRelease, desiredSpec, type LabelledSource } from './desired.ts';

const SHARD_LABEL = 'sharding.fluxcd.io/key';

/**
 * Makes or updates the release that a labelled source of this name asks for, and returns the release
 * as it then is. It runs before each reconcile, so that no artifact is deployed under outdated labels.
 */
export async function followLabels(
  name: Required<ObjectName>,
  release: RadiusRelease | undefined,
  services: Services,
  signal: AbortSignal,
): Promise<RadiusRelease | undefined> {
  if (release?.metadata.deletionTimestamp) return release;
  const namesakes = sourcesNamed(name, services).filter(({ source }) => !source.metadata.deletionTimestamp);
  const labelled = namesakes.filter(({ source }) => asksForRelease(source));
  const generator = release && generatingSource(release);
  const own = release ? namesakes.find(({ source }) => source.metadata.uid === generator?.uid) : labelled[0];

  for (const other of labelled.filter((each) => each !== own && each.kind !== generator?.kind)) {
    warn(
      other,
      `the RadiusRelease ${name.name} is not made from this source, and is left alone: rename one of the two`,
      services,
    );
  }
  // A release whose source has gone is about to be collected, so there is nothing to report on it.
  if (own === undefined) return generator ? undefined : release;
  if (release === undefined && !services.watches.serves(own.source)) return undefined;
  try {
    return await (release ? update(release, own, services, signal) : create(name, own, services, signal));
  } catch (error) {
    if (hasStatus(error, 422))
      warn(own, `its labels do not make a valid release: ${errorMessage(error)}`, services);
    throw error;
  }
}

function create(
  name: Required<ObjectName>,
  own: LabelledSource,
  services: Services,
  signal: AbortSignal,
): Promise<RadiusRelease> {
  const { apiVersion, kind } = SOURCE_KINDS[own.kind];
  const ownerReferences = [
    { apiVersion, kind, name: name.name, uid: own.source.metadata.uid ?? '', controller: true },
  ];
  const spec = desiredSpec(own, undefined, kindsNamed(name.namespace, services));
  const release = withPause(
    { metadata: { ...name, ownerReferences, labels: shardLabels(own.source, services) }, spec },
    own,
  );
  // Not an apply, which would overwrite a hand-written release that has appeared meanwhile.
  return services.kube.create(RADIUS_RELEASE, release, signal);
}

async function update(
  release: RadiusRelease,
  own: LabelledSource,
  services: Services,
  signal: AbortSignal,
): Promise<RadiusRelease> {
  const { metadata } = release;
  const isLabelled = asksForRelease(own.source);
  const group = own.source.metadata.labels?.[SourceLabel.group];
  if (isLabelled && group && group !== groupOf(release)) {
    warn(
      own,
      `the group stays ${groupOf(release)}, since it is immutable: delete the RadiusRelease to start again in ${group}`,
      services,
    );
  }

  const spec = isLabelled
    ? desiredSpec(own, release.spec, kindsNamed(metadata.namespace, services))
    : release.spec;
  const wanted = withPause({ metadata, spec }, own);
  const changed = Object.entries(wanted.spec).filter(
    ([key, value]) => !isDeepStrictEqual(value, Reflect.get(release.spec, key)),
  );
  const mark = wanted.metadata.annotations?.[SUSPENDED_WITH_SOURCE];
  const [before, labels] = [shardLabels(release, services), shardLabels(own.source, services)];
  const isSame = changed.length === 0 && isDeepStrictEqual(before, labels);
  if (isSame && mark === metadata.annotations?.[SUSPENDED_WITH_SOURCE]) return release;

  const body = {
    metadata: {
      resourceVersion: metadata.resourceVersion,
      labels: { ...Object.fromEntries(Object.keys(before).map((key) => [key, null])), ...labels },
      annotations: { [SUSPENDED_WITH_SOURCE]: mark ?? null },
    },
    spec: Object.fromEntries(changed.map(([key, value]: [string, unknown]) => [key, value ?? null])),
  };
  return services.kube.patch(RADIUS_RELEASE, metadata, { type: 'merge', body }, signal);
}

/** A release belongs to the shard of its source. */
function shardLabels(
  { metadata: { labels = {} } }: KubeObject,
  { options }: Services,
): Record<string, string> {
  const keys = [SHARD_LABEL, ...options.watchLabelSelector.keys];
  return Object.fromEntries(Object.entries(labels).filter(([key]) => keys.includes(key)));
}

/** The mark tells our suspension from a person's own, which a resumed source must not undo. */
function withPause({ metadata, spec }: RadiusRelease, { source }: LabelledSource): RadiusRelease {
  const { [SUSPENDED_WITH_SOURCE]: mark, ...others } = metadata.annotations ?? {};
  const cause = !asksForRelease(source)
    ? `it lost the label ${SourceLabel.release}`
    : source.spec?.suspend
      ? 'it is suspended'
      : undefined;
  if (mark === undefined && (cause === undefined || spec.suspend)) return { metadata, spec };
  const annotations = cause === undefined ? others : { ...others, [SUSPENDED_WITH_SOURCE]: cause };
  return {
    metadata: { ...metadata, annotations },
    spec: { ...spec, suspend: cause === undefined ? undefined : true },
  };
}

function sourcesNamed(name: ObjectName, { watches }: Services): LabelledSource[] {
  return [...watches.sources].flatMap(([kind, informer]) => {
    const source = informer.get(name);
    return source ? [{ kind, source }] : [];
  });
}

function kindsNamed(namespace: string, services: Services): (name: string) => SourceKind[] {
  return (name) => sourcesNamed({ namespace, name }, services).map(({ kind }) => kind);
}

function warn({ kind, source }: LabelledSource, message: string, { events }: Services): void {
  events.record(referenceTo(SOURCE_KINDS[kind], source.metadata), {
    type: 'Warning',
    reason: Reason.LabelsIgnored,
    message,
  });
}
