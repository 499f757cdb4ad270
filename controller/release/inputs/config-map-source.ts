import { artifactOf, downloadableArtifact, type SourceConfigMap } from '../../../api/config-map-source.ts';
import type { SourceArtifact } from '../../../release/world.ts';
import { type RadiusRelease, sourceKey, type SourceName, sourceName } from '../../../api/release.ts';
import type { Artifact } from '../../../pkg/flux/sources.ts';
import type { KubeClient } from '../../../pkg/kube/client.ts';
import { CONFIG_MAP } from '../../../pkg/kube/objects.ts';
import { briefly, waiting } from '../../../pkg/base/failure.ts';

/** Argo CD and kubectl apply the two parts of a bundle within seconds of each other. */
const BUNDLE_PATIENCE_MS = 30_000;

export interface FoundArtifact extends SourceArtifact {
  /** Gives what to download, for a source that no server stores. */
  inline?: () => Promise<Artifact>;
  /** Its source has a newer one. */
  isOutdated?: boolean;
}

/** Not from the cache, which holds no ConfigMap's content. */
export async function readConfigMapSource(
  name: SourceName,
  kube: KubeClient,
  signal: AbortSignal,
): Promise<FoundArtifact | undefined> {
  const configMap = await kube.get<SourceConfigMap>(CONFIG_MAP, name, signal);
  return (
    configMap && { ...name, artifact: artifactOf(configMap), inline: () => downloadableArtifact(configMap) }
  );
}

/** A ConfigMap and the release that pins it are two writes, in either order. Between them, nothing may happen. */
export function checkPins(release: RadiusRelease, artifacts: SourceArtifact[]): void {
  const { sourceRef, templateSources = [] } = release.spec;
  for (const reference of [sourceRef, ...templateSources]) {
    const key = sourceKey(sourceName(release, reference));
    const actual = artifacts.find((each) => sourceKey(each) === key)?.artifact.digest;
    if (reference.digest === undefined || reference.digest === actual) continue;
    const mismatch = waiting(
      'ArtifactFailed',
      `${key} has the digest ${actual ?? ''}, and the release asks for ${reference.digest}: apply the ConfigMap and the release of one bundle`,
    );
    throw briefly(mismatch, BUNDLE_PATIENCE_MS);
  }
}
