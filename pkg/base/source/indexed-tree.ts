import { type FileTree, foldersAbove, type SourceFile } from './tree.ts';

/** A tree whose files are all known in advance. As in Git, a folder exists while it holds a file. */
export function indexedTree(files: Map<string, SourceFile>): FileTree {
  const paths = [...files.keys()].sort();
  const folders = new Set(['']);
  for (const path of paths) {
    for (const folder of foldersAbove(path)) {
      if (folders.has(folder)) break;
      folders.add(folder);
    }
  }
  return {
    file: (path) => Promise.resolve(files.get(path)),
    hasFolder: (path) => Promise.resolve(folders.has(path)),
    list: (folder) =>
      Promise.resolve(folder === '' ? paths : paths.filter((path) => path.startsWith(`${folder}/`))),
  };
}
