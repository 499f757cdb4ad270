import { gzipSync } from 'node:zlib';
import { artifactOf, BundleAnnotation } from '../../api/config-map-source.ts';
import { pack } from '../../pkg/flux/pack.ts';
import { CONFIG_MAP, type DataObject, type ObjectName } from '../../pkg/kube/objects.ts';
import { MIB } from '../../pkg/base/limits.ts';
import { syncAnnotations, withServerSideApply } from './argo-cd.ts';
import type { Files } from './files.ts';
import { archivedForm, type Form, plainForm } from './forms.ts';

/** Client-side apply copies the object into an annotation, and all annotations may hold 256 KiB. Tools add some. */
const CLIENT_SIDE_BYTES = 240 * 1024;
/** Each key is stored again in `managedFields`, and etcd takes 1.5 MiB for the whole object. */
const MOST_KEYS = 500;

export interface Stamp {
  revision: string | undefined;
  /** For a ConfigMap that no release of its own pins. */
  asksForRollout: boolean;
  /** Those of the release, if it has a file. */
  annotations: Record<string, string> | undefined;
}

export interface PackedFiles {
  configMap: DataObject;
  digest: string;
  warnings: string[];
}

/** Files show as text in a diff, so they are archived only where that spares server-side apply, or makes them fit. */
export async function packFiles(name: ObjectName, files: Files, stamp: Stamp): Promise<PackedFiles> {
  const plain = stamped(name, plainForm(files), stamp);
  if (fitsClientSide(plain.configMap)) return plain;
  const archive = await pack(files);
  const archived = stamped(name, archivedForm(archive, files), stamp);
  if (fitsClientSide(archived.configMap)) return archived;

  const packed = [plain, archived].find(({ configMap }) => fitsServerSide(configMap));
  if (packed === undefined) throw tooLarge(archive, files);
  const { metadata } = packed.configMap;
  metadata.annotations = withServerSideApply(metadata.annotations);
  const warning = `at ${kibibytes(archive.length)}, the bundle is too large for client-side apply: Argo CD is told so, and kubectl needs --server-side`;
  return { ...packed, warnings: [warning] };
}

function stamped(name: ObjectName, { annotations: own, ...keys }: Form, stamp: Stamp): PackedFiles {
  const { digest } = artifactOf({ metadata: name, ...keys });
  const annotations = {
    ...syncAnnotations(stamp.annotations),
    ...(stamp.revision && { [BundleAnnotation.revision]: stamp.revision }),
    ...(stamp.asksForRollout && { [BundleAnnotation.digest]: digest }),
    ...own,
  };
  const { apiVersion, kind } = CONFIG_MAP;
  return {
    configMap: { apiVersion, kind, metadata: { ...name, annotations }, ...keys },
    digest,
    warnings: [],
  };
}

function fitsClientSide(configMap: DataObject): boolean {
  // Go writes each of <, > and & as an escape of six bytes.
  const json = JSON.stringify([configMap, configMap.metadata.annotations]).replace(
    /[<>&\u2028\u2029]/g,
    '\\u0000',
  );
  return Buffer.byteLength(json) <= CLIENT_SIDE_BYTES;
}

function fitsServerSide({ data = {}, binaryData = {} }: DataObject): boolean {
  const sizes = [
    ...Object.values(data).map((text) => Buffer.byteLength(text)),
    ...Object.values(binaryData).map((base64) => Buffer.byteLength(base64, 'base64')),
  ];
  return sizes.length <= MOST_KEYS && sizes.reduce((sum, size) => sum + size, 0) <= MIB;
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
