import { describer, type OpenSource } from '../../api/meaning/render.ts';
import type { SourceArtifact } from '../../api/meaning/world.ts';
import { type RadiusRelease, sourceKey, sourcesOf } from '../../api/release.ts';
import { findCondition } from '../../pkg/runtime/conditions.ts';
import { asFailure, Failure, waiting } from '../../pkg/runtime/failure.ts';
import type { Services } from '../services.ts';

/** The artifacts that the release's sources have now, `sourceRef` first. */
export function availableArtifacts(release: RadiusRelease, { watches }: Services): SourceArtifact[] {
  return sourcesOf(release).flatMap((name) => {
    const artifact = watches.source(name)?.status?.artifact;
    return artifact ? [{ ...name, artifact }] : [];
  });
}

/** Like `availableArtifacts`, but throws unless every source has one. */
export function currentArtifacts(release: RadiusRelease, services: Services): SourceArtifact[] {
  for (const name of sourcesOf(release)) {
    const source = services.watches.source(name);
    if (source?.status?.artifact) continue;
    const ready = findCondition(source?.status?.conditions, 'Ready');
    const problem = source
      ? `has no artifact yet${ready?.status === 'False' ? `: ${ready.message}` : ''}`
      : 'does not exist: create it, or correct the reference';
    throw waiting('ArtifactFailed', `${sourceKey(name)} ${problem}`);
  }
  return availableArtifacts(release, services);
}

/** The files stay readable until `leases` is disposed of. */
export async function openSources(
  artifacts: SourceArtifact[],
  leases: DisposableStack,
  services: Services,
  signal: AbortSignal,
): Promise<OpenSource[]> {
  const { artifactHost } = services.options;
  // All are waited for, so that no lease is taken after the others are returned.
  const opened = await Promise.allSettled(
    artifacts.map(async (each, index): Promise<OpenSource> => {
      try {
        const url = new URL(each.artifact.url);
        if (artifactHost !== undefined) url.host = artifactHost;
        const { tree } = leases.use(
          await services.artifacts.open(each.namespace, { ...each.artifact, url: url.href }, signal),
        );
        return { ...each, source: { tree, describe: describer(each, index) } };
      } catch (error) {
        const { kind, reason, message } = asFailure(error, 'ArtifactFailed');
        throw new Failure(kind, reason, `${sourceKey(each)}: ${message}`);
      }
    }),
  );
  return opened.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}

const RADIUS_GITOPS_CONFIG = 'radius-gitops-config.yaml';

/** Radius's own controller deploys every GitRepository that has its config file, and cannot be told not to. */
export async function rivalWarnings(sources: OpenSource[]): Promise<string[]> {
  const warnings: string[] = [];
  for (const each of sources.filter(({ kind }) => kind === 'GitRepository')) {
    if (!(await each.source.tree.file(RADIUS_GITOPS_CONFIG))) continue;
    warnings.push(
      `${sourceKey(each)} has ${RADIUS_GITOPS_CONFIG} at its root, so Radius's own controller deploys it too: follow docs/migration.md, or rename the file`,
    );
  }
  return warnings;
}
