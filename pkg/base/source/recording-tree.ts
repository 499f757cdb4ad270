import type { FileTree, SourceFile } from './tree.ts';

export interface RecordingTree extends FileTree {
  /** Every file that has been asked for and exists. */
  readonly reached: Map<string, SourceFile>;
}

export function recordingTree(tree: FileTree): RecordingTree {
  const reached = new Map<string, SourceFile>();
  return {
    reached,
    hasFolder: (path) => tree.hasFolder(path),
    list: (folder) => tree.list(folder),
    linkOn: async (path) => tree.linkOn?.(path),
    links: async (folder) => (await tree.links?.(folder)) ?? [],
    async file(path) {
      const file = await tree.file(path);
      if (file) reached.set(path, file);
      return file;
    },
  };
}
