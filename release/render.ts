import { createHmac } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { RECONCILE_ANNOTATION } from '../pkg/flux/sources.ts';
import { objectKey } from '../pkg/kube/objects.ts';
import type { Observer } from '../pkg/radius/observer.ts';
import type { TypeDeclaration } from '../pkg/radius/resource-types/manifest.ts';
import { render, type Rendering, type RenderRequest } from '../pkg/render/render.ts';
import type { FileTree, Source, SourceFile } from '../pkg/base/source/tree.ts';
import { groupOf, type RadiusRelease, sourceKey, type SourceName, sourceName } from '../api/release.ts';
import type { SourceReference } from '../api/release-spec.ts';
import type { SeedStatus } from '../api/release-status.ts';
import { findManifests, readResourceTypes } from './resource-types.ts';
import { provenSeed } from './seed-proof.ts';
import { assignSeeds, seedOf } from './seeds.ts';
import type { Values } from './values.ts';
import { releasesBeside, type SourceArtifact, type World } from './world.ts';

export interface OpenSource extends SourceArtifact {
  source: Source;
}

/** All that a rendering is made from. */
export interface Inputs extends Values {
  release: RadiusRelease;
  /** `sourceRef` first. */
  sources: OpenSource[];
  /** Modules from registries, by address. A rendering uses those that are here, and adds those that it pulls. */
  modules?: Map<string, SourceFile>;
  /** A preview could not read all of `envFrom`. */
  lacksVariables?: boolean;
}

/** How a message names a file: those of `sourceRef` go by their path alone. */
export function describer({ kind, name }: SourceName, index: number): Source['describe'] {
  return (path) => (index === 0 ? path : `[${kind}/${name}] ${path}`);
}

export function sourceFor({ release, sources }: Inputs, reference: SourceReference): Source {
  const key = sourceKey(sourceName(release, reference));
  const found = sources.find((each) => sourceKey(each) === key);
  if (found === undefined) throw new Error(`${key} is not a source of the release`);
  return found.source;
}

export interface RenderOptions {
  /** The present files of `sourceRef`, where reading one does not make it part of the version. A rollback has none. */
  tree: FileTree | undefined;
  /** Without the controller's key, `newGuid()` is unknown. */
  lacksKey?: boolean;
}

/** Renders with the stored seeds, and once more if a file turns out to continue another. */
export async function renderRelease(
  inputs: Inputs,
  observer: Observer,
  world: World,
  { tree, lacksKey = false }: RenderOptions,
): Promise<{ rendering: Rendering; seeds: SeedStatus[]; types: TypeDeclaration[] }> {
  const { release } = inputs;
  const { key } = world.identity;
  const types = await typesOf(inputs);
  const renderWith = (seeds: SeedStatus[] | undefined): Promise<Rendering> =>
    render({
      ...requestFor(inputs, { observer, signal: observer.signal }, world),
      resourceTypes: types.length > 0 ? types : undefined,
      seedOf: (path) => provenSeed(seedOf(release, path, seeds), release, key),
      newGuid: lacksKey ? undefined : (label) => steadyGuid(key, label),
    });
  const first = await renderWith(release.status?.seeds);
  const neighbours = (): Promise<RadiusRelease[]> => releasesBeside(release, world, observer.signal);
  const seeds = await assignSeeds(release, first.files, { neighbours, tree, key });
  const isAsRendered = first.files.every(({ path }) =>
    isDeepStrictEqual(seedOf(release, path, seeds), seedOf(release, path)),
  );
  return { rendering: isAsRendered ? first : await renderWith(seeds), seeds, types };
}

/** The template sources go first, so that whoever may edit only parameters cannot replace a definition. */
export async function typesOf(inputs: Inputs): Promise<TypeDeclaration[]> {
  const { sourceRef, templateSources = [], resourceTypes = [] } = inputs.release.spec;
  const folders = [...templateSources, { ...sourceRef, path: '' }].map((reference) => ({
    source: sourceFor(inputs, reference),
    path: reference.path ?? '',
  }));
  return readResourceTypes(await findManifests(resourceTypes, folders));
}

/** `flux radius build` has no observer. */
export function requestFor(
  inputs: Inputs,
  { observer, signal }: Pick<RenderRequest, 'observer' | 'signal'>,
  { compiler, limits }: Pick<World, 'compiler' | 'limits'>,
): RenderRequest {
  const { release, sources, values, variables, secretVariables } = inputs;
  const { metadata, spec, status } = release;
  const digests = sources.map(({ artifact }) => artifact.digest);
  return {
    compiler,
    observer,
    limits,
    values,
    variables,
    secretVariables,
    lacksVariables: inputs.lacksVariables,
    signal,
    source: sourceFor(inputs, spec.sourceRef),
    path: spec.path ?? '',
    include: spec.include,
    exclude: spec.exclude,
    templateSources: (spec.templateSources ?? []).map((reference) => ({
      source: sourceFor(inputs, reference),
      alias: reference.alias ?? reference.name,
      path: reference.path ?? '',
    })),
    engine: spec.engine,
    releaseName: metadata.name,
    group: groupOf(release),
    named: { environment: spec.environment, application: spec.application },
    chosen: { environment: status?.environment, application: status?.application },
    registryAccess: {
      credentials: inputs.registryCredentials,
      modules: inputs.modules ?? new Map<string, SourceFile>(),
    },
    owner: objectKey(metadata),
    attempt: JSON.stringify([
      metadata.uid,
      metadata.generation,
      metadata.annotations?.[RECONCILE_ANNOTATION],
      digests,
    ]),
    now: new Date(Math.max(...sources.map(({ artifact }) => Date.parse(artifact.lastUpdateTime ?? '') || 0))),
  };
}

/** Templates make passwords with `newGuid()`, so it must be unguessable, yet the same at each reconcile. */
function steadyGuid(key: Buffer, label: string): string {
  const hex = createHmac('sha256', key).update(`newGuid ${label}`).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}
