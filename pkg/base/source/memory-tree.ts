import { hash } from 'node:crypto';
import { indexedTree } from './indexed-tree.ts';
import type { FileTree, SourceFile } from './tree.ts';

export function memoryFile(content: string | Buffer): SourceFile {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  return { digest: hash('sha256', bytes), read: () => Promise.resolve(bytes) };
}

export function memoryTree(files: Record<string, string | Buffer>): FileTree {
  return indexedTree(new Map(Object.entries(files).map(([path, content]) => [path, memoryFile(content)])));
}
