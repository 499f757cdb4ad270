import { createHmac } from 'node:crypto';
import { groupOf, type RadiusRelease } from '../../api/release.ts';
import { RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import { objectKey } from '../../pkg/kube/objects.ts';
import type { Observer } from '../../pkg/radius/observer.ts';
import { render, type Rendering } from '../../pkg/render/render.ts';
import type { Services } from '../services.ts';
import type { OpenSources, SourceArtifact } from './sources.ts';
import type { Values } from './values.ts';

export interface RenderInputs extends Values {
  artifacts: SourceArtifact[];
  sources: OpenSources;
  observer: Observer;
}

export function renderRelease(
  release: RadiusRelease,
  inputs: RenderInputs,
  { compiler, identity }: Services,
): Promise<Rendering> {
  const { metadata, spec, status } = release;
  const { artifacts, sources, observer, values, variables } = inputs;
  const digests = artifacts.map(({ artifact }) => artifact.digest);
  return render({
    ...{ compiler, observer, values, variables, signal: observer.signal },
    source: sources.get(spec.sourceRef),
    path: spec.path ?? '',
    include: spec.include,
    exclude: spec.exclude,
    templateSources: (spec.templateSources ?? []).map((reference) => ({
      source: sources.get(reference),
      alias: reference.alias ?? reference.name,
      path: reference.path ?? '',
    })),
    releaseName: metadata.name,
    group: groupOf(release),
    named: { environment: spec.environment, application: spec.application },
    chosen: { environment: status?.environment, application: status?.application },
    attempt: JSON.stringify([
      metadata.uid,
      metadata.generation,
      metadata.annotations?.[RECONCILE_ANNOTATION],
      digests,
    ]),
    newGuid: (label) => steadyGuid(identity.key, `${objectKey(metadata)} ${label}`),
    now: new Date(
      Math.max(...artifacts.map(({ artifact }) => Date.parse(artifact.lastUpdateTime ?? '') || 0)),
    ),
  });
}

/** Templates make passwords with `newGuid()`, so it must be unguessable, yet the same at each reconcile. */
function steadyGuid(key: Buffer, label: string): string {
  const hex = createHmac('sha256', key).update(`newGuid ${label}`).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}
