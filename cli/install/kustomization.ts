// As much of Kustomize as deploy/ needs. A test compares the result with Kustomize's own.
import { posix } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import type { DataObject, KubeObject, ObjectMeta } from '../../pkg/kube/objects.ts';
import { deployFiles } from './embedded.ts';

export interface Manifest extends KubeObject {
  apiVersion: string;
  kind: string;
}

interface Kustomization {
  resources?: string[];
  configMapGenerator?: {
    name: string;
    namespace: string;
    files: string[];
    options: Pick<ObjectMeta, 'annotations' | 'labels'>;
  }[];
}

/** The objects that a folder of deploy/ lists or generates. Its patches and replacements are not applied. */
export function objectsOf(folder: string): Manifest[] {
  const { resources = [], configMapGenerator = [] } = parse(
    read(folder, 'kustomization.yaml'),
  ) as Kustomization;
  const listed = resources.flatMap((path) =>
    (path.endsWith('.yaml') ? objectsIn : objectsOf)(posix.join(folder, path)),
  );
  const generated = configMapGenerator.map(({ name, namespace, files, options }): Manifest & DataObject => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace, annotations: options.annotations, labels: options.labels },
    data: Object.fromEntries(files.map((file) => [file, read(folder, file)])),
  }));
  return [...listed, ...generated];
}

/** The objects in a file of deploy/. */
export function objectsIn(file: string): Manifest[] {
  return parseAllDocuments(read(file)).map((document) => document.toJS() as Manifest);
}

/** As the flux CLI names an object. */
export function titleOf(kind: string, { metadata: { namespace, name } }: KubeObject): string {
  return [kind, namespace, name].filter(Boolean).join('/');
}

function read(...segments: string[]): string {
  const path = posix.join(...segments);
  const content = deployFiles[path];
  if (content === undefined) throw new Error(`deploy/${path} is missing`);
  return content;
}
