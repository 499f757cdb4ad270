import type { Stats } from 'node:fs';
import { lstat, readdir, readFile, realpath, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { errorCode } from '../thrown.ts';
import { memoryFile } from './memory-tree.ts';
import { type FileTree, foldersAbove, joinPath, type Link, resolvePath } from './tree.ts';

/** A folder on disk, as Flux would pack it: without `.git` and without symbolic links. */
export async function folderTree(folder: string): Promise<FileTree> {
  const root = await realpath(folder);

  async function inspect(path: string): Promise<Stats | undefined> {
    if (path.split('/').includes('.git')) return undefined;
    const absolute = join(root, path);
    try {
      return (await realpath(absolute)) === absolute ? await stat(absolute) : undefined;
    } catch (error) {
      if (/^(ENOENT|ENOTDIR|ELOOP|ENAMETOOLONG|ERR_INVALID_ARG_VALUE)$/.test(errorCode(error) ?? ''))
        return undefined;
      throw error;
    }
  }

  async function* walk(path: string, kind: 'isFile' | 'isSymbolicLink'): AsyncGenerator<string> {
    for (const entry of await readdir(join(root, path), { withFileTypes: true })) {
      if (entry.name === '.git') continue;
      if (entry.isDirectory()) yield* walk(joinPath(path, entry.name), kind);
      else if (entry[kind]()) yield joinPath(path, entry.name);
    }
  }

  async function follow(path: string): Promise<Link> {
    const absolute = join(root, path);
    if (!(await stat(absolute).catch(() => undefined))?.isDirectory()) return { path, files: [path] };
    const target = resolvePath('', relative(root, await realpath(absolute)));
    if (target === undefined) return { path, files: undefined };
    return {
      path,
      files: await Array.fromAsync(walk(target, 'isFile'), (file) => joinPath(path, relative(target, file))),
    };
  }

  return {
    file: async (path) =>
      (await inspect(path))?.isFile() ? memoryFile(await readFile(join(root, path))) : undefined,
    hasFolder: async (path) => (await inspect(path))?.isDirectory() ?? false,
    list: async (path) => (await Array.fromAsync(walk(path, 'isFile'))).sort(),
    links: (path) => Array.fromAsync(walk(path, 'isSymbolicLink'), follow),
    async linkOn(path) {
      for (const each of [path, ...foldersAbove(path)].reverse()) {
        if ((await lstat(join(root, each)).catch(() => undefined))?.isSymbolicLink()) return each;
      }
      return undefined;
    },
  };
}
