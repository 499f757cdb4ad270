import { posix } from 'node:path';

export interface SourceFile {
  /** SHA-256 of the content, in hex. */
  digest: string;
  read(): Promise<Buffer>;
}

/** Read-only files. Paths are normal (see `resolvePath`), and the root is the empty string. */
export interface FileTree {
  file(path: string): Promise<SourceFile | undefined>;
  hasFolder(path: string): Promise<boolean>;
  /** Every file under the folder, at any depth, sorted. */
  list(folder: string): Promise<string[]>;
  /** The symbolic link that is, or leads to, this path. An artifact has none left to tell of. */
  linkOn?(path: string): Promise<string | undefined>;
  /** Why Flux would leave out this file or folder of a checkout, and the remedy. */
  whyLeftOut?(path: string): Promise<string | undefined>;
  /** The symbolic links under the folder, at any depth. */
  links?(folder: string): Promise<Link[]>;
}

export interface Link {
  path: string;
  /** The files that a checkout shows through it. Undefined for a folder outside the tree, which is not looked into. */
  files: string[] | undefined;
}

export interface Source {
  tree: FileTree;
  /** How a message names one of its files. */
  describe(path: string): string;
}

/** A path in a source. */
export interface Place {
  source: Source;
  path: string;
}

export function describePlace({ source, path }: Place): string {
  return source.describe(path);
}

/** The normal form of `path` as seen from `folder`. It starts with `..` if it leaves the root. */
export function joinPath(folder: string, path: string): string {
  const joined = posix.join('.', folder, path).replace(/\/$/, '');
  return joined === '.' ? '' : joined;
}

/** Like `joinPath`, but undefined for a path that leaves the root. */
export function resolvePath(folder: string, path: string): string | undefined {
  const joined = joinPath(folder, path);
  return joined === '..' || joined.startsWith('../') ? undefined : joined;
}

export function folderOf(path: string): string {
  return joinPath('', posix.dirname(path));
}

/** The folder of `path`, then each one above it up to the root. */
export function* foldersAbove(path: string): Generator<string> {
  for (let folder = path; folder !== '';) {
    folder = folderOf(folder);
    yield folder;
  }
}

export function extensionOf(path: string): string {
  return posix.extname(path).toLowerCase();
}
