import { SourceLabel } from '../../api/names.ts';
import type { ReleaseSpec } from '../../api/release-spec.ts';
import type { FluxSource, SourceKind } from '../../pkg/flux/sources.ts';

const DEFAULT_INTERVAL = '10m';

export interface LabelledSource {
  kind: SourceKind;
  source: FluxSource;
}

export function asksForRelease(source: FluxSource | undefined): boolean {
  return source?.metadata.labels?.[SourceLabel.release] === 'enabled';
}

/**
 * The spec that a source's labels ask for. `flux create` replaces all labels, so a missing one keeps
 * its last value, and only an empty one clears it. `prune` alone turns off, which deletes nothing.
 *
 * @param kindsNamed The kinds of the sources that have a name, in the source's namespace.
 */
export function desiredSpec(
  { kind, source }: LabelledSource,
  current: ReleaseSpec | undefined,
  kindsNamed: (name: string) => SourceKind[],
): ReleaseSpec {
  const { name, labels = {}, annotations = {} } = source.metadata;
  const keep = (given: string | undefined, earlier: string | undefined): string | undefined =>
    given === '' ? undefined : (given ?? earlier);

  const [earlierTemplates] = current?.templateSources ?? [];
  const templates = labels[SourceLabel.templates];
  const templateSources = (named: string): ReleaseSpec['templateSources'] => {
    const kinds = kindsNamed(named);
    const isAsBefore =
      earlierTemplates?.name === named && (kinds.length === 0 || kinds.includes(earlierTemplates.kind));
    return isAsBefore ? current?.templateSources : [{ kind: kinds[0] ?? kind, name: named }];
  };

  return {
    interval: DEFAULT_INTERVAL,
    ...current,
    sourceRef: { kind, name },
    path: keep(annotations[SourceLabel.path] ?? labels[SourceLabel.path], current?.path),
    group: current ? current.group : keep(labels[SourceLabel.group], undefined),
    environment: keep(labels[SourceLabel.environment], current?.environment),
    application: keep(labels[SourceLabel.application], current?.application),
    templateSources:
      templates === undefined
        ? current?.templateSources
        : templates === ''
          ? undefined
          : templateSources(templates),
    prune: labels[SourceLabel.prune] === 'true',
    // In Flux, deleting a source never deletes workloads.
    deletionPolicy: 'Orphan',
  };
}
