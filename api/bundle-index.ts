// A key of a ConfigMap cannot hold a path, so a bundle has an index that gives each key's path.
import { failed } from '../pkg/base/failure.ts';
import { resolvePath } from '../pkg/base/source/tree.ts';
import { errorMessage } from '../pkg/base/thrown.ts';

export const INDEX_KEY = 'flux-radius.bundle.json';
export const ARCHIVE_KEY = 'artifact.tar.gz';

/**
 * Only the keys that the index names count. After a change between client-side and server-side apply, keys of an
 * earlier bundle may stay in the ConfigMap.
 */
export type BundleIndex = { version: 1; paths: Record<string, string> } | { version: 1; archive: string };

/** One archive of a whole tree, or each file by its path. */
export type Content = { archive: Buffer } | { files: Map<string, Buffer> };

/** What the keys of a ConfigMap stand for. Without an index, each key is a file, or the one key is an archive. */
export function contentOf(keys: Map<string, Buffer>): Content {
  const written = keys.get(INDEX_KEY);
  if (written !== undefined) return indexedContent(readIndex(written), keys);
  const archive = keys.get(ARCHIVE_KEY);
  if (archive === undefined) return { files: keys };
  if (keys.size === 1) return { archive };
  throw failed('ArtifactFailed', `it has other keys beside ${ARCHIVE_KEY}: move them into the archive`);
}

function indexedContent(index: BundleIndex, keys: Map<string, Buffer>): Content {
  const valueOf = (key: string): Buffer =>
    keys.get(key) ?? refuse(`names the key ${JSON.stringify(key)}, which the ConfigMap lacks`);
  if ('archive' in index) return { archive: valueOf(index.archive) };
  const files = new Map<string, Buffer>();
  for (const [key, path] of Object.entries(index.paths)) {
    if (typeof path !== 'string' || path === '' || resolvePath('', path) !== path)
      refuse(`gives the key ${JSON.stringify(key)} no path inside the bundle`);
    if (files.has(path)) refuse(`gives the path ${JSON.stringify(path)} twice`);
    files.set(path, valueOf(key));
  }
  return { files };
}

function readIndex(written: Buffer): BundleIndex {
  let index: { version?: unknown; paths?: unknown; archive?: unknown } | null;
  try {
    index = JSON.parse(written.toString()) as typeof index;
  } catch (error) {
    refuse(`is not JSON (${errorMessage(error)})`);
  }
  const { version, paths, archive } = index ?? {};
  if (typeof version === 'number' && version > 1)
    throw failed('ArtifactFailed', `it is a bundle of version ${version}: upgrade the controller`);
  if (version === 1 && typeof archive === 'string') return { version, archive };
  if (version === 1 && typeof paths === 'object' && paths !== null && !Array.isArray(paths))
    return { version, paths: paths as Record<string, string> };
  return refuse('is not the index of a bundle');
}

function refuse(problem: string): never {
  throw failed('ArtifactFailed', `its ${INDEX_KEY} ${problem}: make it again with flux-radius bundle`);
}
