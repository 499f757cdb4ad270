// A ConfigMap as a source: each key is a file, its one key is a whole tree, or it is a bundle.
import { hash } from 'node:crypto';
import { pack, sortedByName } from '../pkg/flux/pack.ts';
import type { Artifact } from '../pkg/flux/sources.ts';
import type { DataObject, KubeObject } from '../pkg/kube/objects.ts';
import { Failure } from '../pkg/base/failure.ts';
import { type Content, contentOf } from './bundle-index.ts';
import { API_GROUP } from './names.ts';

export const BundleAnnotation = {
  /** What the release reports as its revision. Without it, the digest serves. */
  revision: `${API_GROUP}/revision`,
  /** The digest of the content, for those who see only metadata. It asks the controller for `rollout`. */
  digest: `${API_GROUP}/digest`,
  /** For people: each file of an archive, with a short hash. */
  files: `${API_GROUP}/files`,
  /** Written by the controller: how far the releases that read the ConfigMap are with a digest. */
  rollout: `${API_GROUP}/rollout`,
} as const;

export interface SourceConfigMap extends DataObject {
  metadata: DataObject['metadata'] & { managedFields?: { time?: string; fieldsV1?: object }[] };
}

/** What a Flux source would say of this content. It has no URL: see `downloadableArtifact`. */
export function artifactOf(configMap: SourceConfigMap): Artifact {
  const digest = digestOf(keysOf(configMap));
  const revision = configMap.metadata.annotations?.[BundleAnnotation.revision]?.slice(0, 256) || digest;
  return { url: '', revision, digest, lastUpdateTime: lastWrite(configMap) };
}

/** The content as a `data:` URL, so that it is unpacked, limited and cached as any artifact is. */
export async function downloadableArtifact(configMap: SourceConfigMap): Promise<Artifact> {
  const content = contentOf(keysOf(configMap));
  const archive = 'archive' in content ? content.archive : await pack(content.files);
  const url = `data:application/gzip;base64,${archive.toString('base64')}`;
  return { ...artifactOf(configMap), url, digest: sha256(archive) };
}

/** Whether a change of a ConfigMap is the controller's own note, which is no reason to run a release. */
export function isRolloutReport(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  const differs = (key: string): boolean =>
    before?.metadata.annotations?.[key] !== after?.metadata.annotations?.[key];
  return (
    before?.metadata.uid === after?.metadata.uid &&
    after?.metadata.annotations?.[BundleAnnotation.rollout] !== undefined &&
    differs(BundleAnnotation.rollout) &&
    !differs(BundleAnnotation.digest) &&
    !differs(BundleAnnotation.revision)
  );
}

function keysOf({ data = {}, binaryData = {} }: DataObject): Map<string, Buffer> {
  return new Map([
    ...Object.entries(data).map(([key, text]) => [key, Buffer.from(text)] as const),
    ...Object.entries(binaryData).map(([key, base64]) => [key, Buffer.from(base64, 'base64')] as const),
  ]);
}

/** A ConfigMap that cannot be opened still has a digest, so that a change to it is seen. */
function digestOf(keys: Map<string, Buffer>): string {
  try {
    return contentDigest(contentOf(keys));
  } catch (error) {
    if (error instanceof Failure) return contentDigest({ files: keys });
    throw error;
  }
}

/** As `sha256sum artifact.tar.gz` gives it, or for single files `sha256sum * | sha256sum`. */
function contentDigest(content: Content): string {
  const line = ([path, bytes]: [string, Buffer]): string => `${hash('sha256', bytes)}  ${path}\n`;
  return sha256('archive' in content ? content.archive : sortedByName(content.files).map(line).join(''));
}

function sha256(content: Buffer | string): string {
  return `sha256:${hash('sha256', content)}`;
}

/** `utcNow()` gives this time, so a write by someone who only annotates must not move it. */
function lastWrite({
  metadata: { managedFields = [], creationTimestamp },
}: SourceConfigMap): string | undefined {
  const times = managedFields
    .filter(({ fieldsV1 = {} }) => 'f:data' in fieldsV1 || 'f:binaryData' in fieldsV1)
    .flatMap(({ time }) => time ?? []);
  return times.sort().at(-1) ?? creationTimestamp;
}
