// The two ways in which a ConfigMap holds a bundle's files.
import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { ARCHIVE_KEY, type BundleIndex, INDEX_KEY } from '../../api/bundle-index.ts';
import { BundleAnnotation } from '../../api/config-map-source.ts';
import { sortedByName } from '../../pkg/flux/pack.ts';
import type { DataObject } from '../../pkg/kube/objects.ts';
import type { Files } from './files.ts';

const LISTED_FILES = 200;
/** Kubernetes allows 253 characters, and a key that is taken gets a number. */
const KEY_LENGTH = 240;
/** Controls other than tabs and line ends, and what Go's YAML parser refuses to read. */
const NOT_TEXT = /[^\P{Cc}\t\n\r]|[\uFFFE\uFFFF]/u;

export interface Form extends Pick<DataObject, 'data' | 'binaryData'> {
  annotations: Record<string, string>;
}

/** A key for each file. */
export function plainForm(files: Files): Form {
  const taken = new Set([INDEX_KEY, ARCHIVE_KEY]);
  const entries = sortedByName(files).map(([path, content]) => {
    const text = isUtf8(content) && !NOT_TEXT.test(content.toString()) ? content.toString() : undefined;
    return { key: freeKey(path, text === undefined, taken), path, content, text };
  });
  const paths = Object.fromEntries(entries.map(({ key, path }) => [key, path]));
  const texts = entries.flatMap(({ key, text }) => (text === undefined ? [] : [[key, text] as const]));
  const binaries = entries.flatMap(({ key, content, text }) =>
    text === undefined ? [[key, content.toString('base64')] as const] : [],
  );
  return {
    // A Kustomization with `postBuild` would take Bicep's ${...} for its own variables.
    annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' },
    data: { ...indexKey({ version: 1, paths }), ...Object.fromEntries(texts) },
    ...(binaries.length > 0 && { binaryData: Object.fromEntries(binaries) }),
  };
}

export function archivedForm(archive: Buffer, files: Files): Form {
  return {
    annotations: { [BundleAnnotation.files]: listing(files) },
    data: indexKey({ version: 1, archive: ARCHIVE_KEY }),
    binaryData: { [ARCHIVE_KEY]: archive.toString('base64') },
  };
}

function indexKey(index: BundleIndex): Record<string, string> {
  return { [INDEX_KEY]: `${JSON.stringify(index, null, 2)}\n` };
}

/**
 * Makes a valid key that looks like the path, and adds it to `taken`. Only a binary file's key ends in `.bin`, since
 * an apply may leave an earlier bundle's key behind, and Kubernetes refuses one that is in both `data` and `binaryData`.
 */
function freeKey(path: string, isBinary: boolean, taken: Set<string>): string {
  const likeness = path
    .slice(-KEY_LENGTH)
    .replace(/[^-.\w]/g, '_')
    .replace(/^\.\./, '_.')
    .replace(/\.bin$/, '_bin');
  const ending = isBinary ? '.bin' : '';
  let key = likeness + ending;
  for (let number = 2; taken.has(key); number++) key = `${likeness}-${number}${ending}`;
  taken.add(key);
  return key;
}

/** A diff of the archive is unreadable. A diff of this shows which files have changed. */
function listing(files: Files): string {
  const lines = sortedByName(files)
    .slice(0, LISTED_FILES)
    .map(([path, content]) => `${hash('sha256', content).slice(0, 8)} ${path.slice(-200)}\n`);
  return lines.join('') + (files.size > LISTED_FILES ? `and ${files.size - LISTED_FILES} more\n` : '');
}
