import { hash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { ARCHIVE_KEY, artifactOf, BundleAnnotation } from '../../api/config-map-source.ts';
import { pack, sortedByName } from '../../pkg/flux/pack.ts';
import { CONFIG_MAP, type DataObject, type ObjectName } from '../../pkg/kube/objects.ts';
import { MIB } from '../../pkg/base/limits.ts';
import type { Files } from './files.ts';

/** Client-side apply copies the object into an annotation, and all annotations may hold 256 KiB. Tools add some. */
const CLIENT_SIDE_BYTES = 240 * 1024;
const LISTED_FILES = 200;

export interface Stamp {
  revision: string | undefined;
  /** For a ConfigMap that no release of its own pins. */
  asksForRollout: boolean;
}

export interface PackedFiles {
  configMap: DataObject;
  digest: string;
  warnings: string[];
}

export async function packFiles(name: ObjectName, files: Files, stamp: Stamp): Promise<PackedFiles> {
  const archive = await pack(files);
  if (archive.length > MIB) throw tooLarge(archive, files);
  const binaryData = { [ARCHIVE_KEY]: archive.toString('base64') };
  const { digest } = artifactOf({ metadata: name, binaryData });
  const annotations: Record<string, string> = {
    ...(stamp.revision && { [BundleAnnotation.revision]: stamp.revision }),
    ...(stamp.asksForRollout && { [BundleAnnotation.digest]: digest }),
    [BundleAnnotation.files]: listing(files),
  };
  const { apiVersion, kind } = CONFIG_MAP;
  const configMap = { apiVersion, kind, metadata: { ...name, annotations }, binaryData };
  if (Buffer.byteLength(JSON.stringify([configMap, annotations])) <= CLIENT_SIDE_BYTES)
    return { configMap, digest, warnings: [] };

  annotations['argocd.argoproj.io/sync-options'] = 'ServerSideApply=true';
  const warning = `at ${kibibytes(archive.length)}, the bundle is too large for client-side apply: Argo CD is told so, and kubectl needs --server-side`;
  return { configMap, digest, warnings: [warning] };
}

/** A diff of the archive is unreadable. A diff of this shows which files have changed. */
function listing(files: Files): string {
  const lines = sortedByName(files)
    .slice(0, LISTED_FILES)
    .map(([path, content]) => `${hash('sha256', content).slice(0, 8)} ${path.slice(-200)}\n`);
  return lines.join('') + (files.size > LISTED_FILES ? `and ${files.size - LISTED_FILES} more\n` : '');
}

function tooLarge(archive: Buffer, files: Files): Error {
  const largest = [...files]
    .map(([path, content]) => ({ path, size: gzipSync(content, { level: 1 }).length }))
    .sort((a, b) => b.size - a.size)
    .slice(0, 3)
    .map(({ path, size }) => `${path} (${kibibytes(size)})`);
  return new Error(
    `the bundle packs to ${kibibytes(archive.length)}, and a ConfigMap holds ${kibibytes(MIB)}. The largest files are ${largest.join(', ')}: ` +
      "publish modules and extensions to a registry, bundle the templates apart with --templates-only, or use one of Flux's sources",
  );
}

function kibibytes(bytes: number): string {
  return `${Math.ceil(bytes / 1024)} KiB`;
}
