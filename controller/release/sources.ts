import { type RadiusRelease, sourceKey, type SourceName, sourceName, sourcesOf } from '../../api/release.ts';
import type { SourceReference } from '../../api/release-spec.ts';
import type { Artifact } from '../../pkg/flux/sources.ts';
import { findCondition } from '../../pkg/runtime/conditions.ts';
import { asFailure, Failure, waiting } from '../../pkg/runtime/failure.ts';
import type { Source } from '../../pkg/source/tree.ts';
import type { Services } from '../services.ts';

export interface SourceArtifact extends SourceName {
  artifact: Artifact;
}

/** A release's sources, readable until this is disposed of. */
export interface OpenSources extends Disposable {
  get(reference: SourceReference): Source;
  nameOf(source: Source): SourceName | undefined;
}

/** The current artifact of each source, `sourceRef` first. */
export function currentArtifacts(release: RadiusRelease, { watches }: Services): SourceArtifact[] {
  return sourcesOf(release).map((name) => {
    const source = watches.source(name);
    if (source === undefined)
      throw waiting(
        'ArtifactFailed',
        `${sourceKey(name)} does not exist: create it, or correct the reference`,
      );
    const artifact = source.status?.artifact;
    if (artifact) return { ...name, artifact };
    const ready = findCondition(source.status?.conditions, 'Ready');
    throw waiting(
      'ArtifactFailed',
      `${sourceKey(name)} has no artifact yet${ready?.status === 'False' ? `: ${ready.message}` : ''}`,
    );
  });
}

export async function openSources(
  release: RadiusRelease,
  artifacts: SourceArtifact[],
  { artifacts: cache, options }: Services,
  signal: AbortSignal,
): Promise<OpenSources> {
  using leases = new DisposableStack();
  const opened = await Promise.allSettled(
    artifacts.map(async ({ artifact, ...name }, index) => {
      try {
        const url = new URL(artifact.url);
        if (options.artifactHost !== undefined) url.host = options.artifactHost;
        const { tree } = leases.use(await cache.open(name.namespace, { ...artifact, url: url.href }, signal));
        const source: Source = {
          tree,
          describe: (path) => (index === 0 ? path : `[${name.kind}/${name.name}] ${path}`),
        };
        return { name, source };
      } catch (error) {
        const { kind, reason, message } = asFailure(error, 'ArtifactFailed');
        throw new Failure(kind, reason, `${sourceKey(name)}: ${message}`);
      }
    }),
  );
  const sources = opened.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });

  const held = leases.move();
  return {
    get(reference) {
      const key = sourceKey(sourceName(release, reference));
      const found = sources.find(({ name }) => sourceKey(name) === key);
      if (found === undefined) throw new Error(`${key} is not a source of the release`);
      return found.source;
    },
    nameOf: (source) => sources.find((each) => each.source === source)?.name,
    [Symbol.dispose]: () => held.dispose(),
  };
}

const RADIUS_GITOPS_CONFIG = 'radius-gitops-config.yaml';

/** Radius's own controller deploys every GitRepository that has its config file, and cannot be told not to. */
export async function rivalWarnings(names: SourceName[], sources: OpenSources): Promise<string[]> {
  const warnings: string[] = [];
  for (const name of names.filter(({ kind }) => kind === 'GitRepository')) {
    if (!(await sources.get(name).tree.file(RADIUS_GITOPS_CONFIG))) continue;
    warnings.push(
      `${sourceKey(name)} has ${RADIUS_GITOPS_CONFIG} at its root, so Radius's own controller deploys it too: follow docs/migration.md, or rename the file`,
    );
  }
  return warnings;
}
