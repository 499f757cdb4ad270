// Finds the Kustomizations that apply a release and its sources, and tells which of them wait for it.
import { RADIUS_RELEASE } from '../../../api/names.ts';
import { type RadiusRelease, sourceKey, type SourceName, sourcesOf } from '../../../api/release.ts';
import { Superseded } from '../../../pkg/deploy/access/permit.ts';
import {
  applierOf,
  checksHealthOf,
  KUSTOMIZATION,
  type Kustomization,
  phaseOf,
  sourceOf,
} from '../../../pkg/flux/kustomizations.ts';
import { upstreamOf } from '../../../pkg/flux/repository.ts';
import { type FluxSource, SOURCE_KINDS } from '../../../pkg/flux/sources.ts';
import { objectKey, type ObjectName } from '../../../pkg/kube/objects.ts';
import type { Watches } from '../../watch/watches.ts';
import type { Run } from '../run.ts';

/** The release's Flux sources that exist, by `sourceKey`. */
export type Sources = Map<string, FluxSource>;

export interface Applier {
  kustomization: Kustomization;
  /** The newest revision of its own source. */
  newest: string | undefined;
  /** The keys of the release's sources that follow what its own source follows. */
  shared: string[];
}

/**
 * A release without appliers is served from the caches. Those of different kinds lag by different amounts, so for any
 * other release all is read from the API server. The Kustomizations come first: whatever they say that they have
 * applied is then in the sources and the release, which are read after them.
 */
export async function readAppliers(run: Run): Promise<{ appliers: Applier[]; sources: Sources }> {
  const { release, services, signal } = run;
  const { kube, watches } = services;
  const cached = await readSources(release, (name) => Promise.resolve(watches.source(name)));
  const names = [release, ...cached.values()].flatMap((object) => applierOf(object) ?? []);
  const found = await Promise.all(
    new Map(names.map((name) => [objectKey(name), name]))
      .values()
      .map((name) => kube.get<Kustomization>(KUSTOMIZATION, name, signal)),
  );
  const active = found.filter((each) => each !== undefined).filter(isActive);
  if (active.length === 0) return { appliers: [], sources: cached };

  const read = (name: SourceName): Promise<FluxSource | undefined> =>
    kube.get<FluxSource>(SOURCE_KINDS[name.kind], name, signal);
  const [sources, stored] = await Promise.all([
    readSources(release, read),
    kube.get(RADIUS_RELEASE, release.metadata, signal),
  ]);
  if (stored?.metadata.generation !== release.metadata.generation)
    throw new Superseded('the release has changed');

  const appliers = active.map(async (kustomization): Promise<Applier> => {
    const name = sourceOf(kustomization);
    const own = sources.get(sourceKey(name)) ?? (await read(name));
    const shared = [...sources].flatMap(([key, source]) => (own && movesWith(source, own) ? key : []));
    return { kustomization, newest: own?.status?.artifact?.revision, shared };
  });
  return { appliers: await Promise.all(appliers), sources };
}

function isActive({ metadata, spec }: Kustomization): boolean {
  return !spec.suspend && metadata.deletionTimestamp === undefined;
}

async function readSources(
  release: RadiusRelease,
  read: (name: SourceName) => Promise<FluxSource | undefined>,
): Promise<Sources> {
  const entries = sourcesOf(release)
    .filter(({ kind }) => kind !== 'ConfigMap')
    .map(async (name) => {
      const source = await read(name);
      return source ? [[sourceKey(name), source] as const] : [];
    });
  return new Map((await Promise.all(entries)).flat());
}

/** Two objects for one branch come to the same revision, unless one of them is suspended. */
function movesWith(one: FluxSource, other: FluxSource): boolean {
  if (one === other) return true;
  const upstream = upstreamOf(one);
  return (
    upstream !== undefined && upstream === upstreamOf(other) && !one.spec?.suspend && !other.spec?.suspend
  );
}

/** Whether its health check cannot pass until the release is ready. */
export function awaits(kustomization: Kustomization, release: RadiusRelease): boolean {
  return checksHealthOf(kustomization, RADIUS_RELEASE.kind, release);
}

/** Whether it is held up by another Kustomization, or a chain of them, that awaits the release. */
export function awaitsThroughOthers(start: Kustomization, release: RadiusRelease, watches: Watches): boolean {
  const reached = new Map<string, Kustomization>([[objectKey(start.metadata), start]]);
  for (const each of reached.values()) {
    if (each !== start && phaseOf(each) === 'checking' && awaits(each, release)) return true;
    for (const next of heldUpBy(each, watches))
      if (!reached.has(objectKey(next.metadata))) reached.set(objectKey(next.metadata), next);
  }
  return false;
}

function heldUpBy(kustomization: Kustomization, { kustomizations }: Watches): Kustomization[] {
  const { metadata, spec } = kustomization;
  const find = ({ namespace = metadata.namespace, name }: ObjectName): Kustomization | [] =>
    kustomizations.get({ namespace, name }) ?? [];
  switch (phaseOf(kustomization)) {
    case 'waiting':
      return spec.dependsOn?.flatMap(find) ?? [];
    case 'checking':
      return [...kustomizations.values()].filter((other) =>
        checksHealthOf(kustomization, KUSTOMIZATION.kind, other),
      );
    default:
      return [];
  }
}
