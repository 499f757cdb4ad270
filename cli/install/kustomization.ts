// As much of Kustomize as deploy/ needs. A test compares the result with Kustomize's own.
import { posix } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import type { DataObject, KubeObject } from '../../pkg/kube/objects.ts';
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
    options: { labels: Record<string, string> };
  }[];
}

/** The objects that a folder of deploy/ lists or generates. Its patches and replacements are not applied. */
export function objectsOf(folder: string): Manifest[] {
  const { resources = [], configMapGenerator = [] } = parse(
    read(folder, 'kustomization.yaml'),
  ) as Kustomization;
  const listed = resources.flatMap((path) =>
    path.endsWith('.yaml')
      ? parseAllDocuments(read(folder, path)).map((document) => document.toJS() as Manifest)
      : objectsOf(posix.join(folder, path)),
  );
  const generated = configMapGenerator.map(({ name, namespace, files, options }): Manifest & DataObject => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace, labels: options.labels },
    data: Object.fromEntries(files.map((file) => [file, read(folder, file)])),
  }));
  return [...listed, ...generated];
}

function read(folder: string, file: string): string {
  const path = posix.join(folder, file);
  const content = deployFiles[path];
  if (content === undefined) throw new Error(`deploy/${path} is missing`);
  return content;
}
