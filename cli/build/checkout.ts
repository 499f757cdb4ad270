import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { folderTree } from '../../pkg/base/source/folder-tree.ts';
import type { FileTree, Place, Source } from '../../pkg/base/source/tree.ts';

/** Finds the source that a path on disk would be part of. Each source is opened once. */
export class Checkouts {
  readonly #sources = new Map<string, Source>();
  readonly #pack: (tree: FileTree) => FileTree;

  /** `pack` leaves out the files that the source would not have. */
  constructor(pack = (tree: FileTree): FileTree => tree) {
    this.#pack = pack;
  }

  async place(written: string): Promise<Place> {
    const absolute = await realpath(written).catch(() => {
      throw new Error(`${written} does not exist: name a folder, a parameter file or a template`);
    });
    const root = rootAbove((await stat(absolute)).isDirectory() ? absolute : dirname(absolute));
    const source = this.#sources.get(root) ?? {
      tree: this.#pack(await folderTree(root)),
      describe: describerFor(root),
    };
    this.#sources.set(root, source);
    return { source, path: relative(root, absolute).split(sep).join('/') };
  }
}

/** The enclosing Git repository. Outside one, the working folder if the path is in it, else the path's own. */
function rootAbove(folder: string): string {
  for (let candidate = folder; candidate !== dirname(candidate); candidate = dirname(candidate)) {
    if (existsSync(join(candidate, '.git'))) return candidate;
  }
  return relative(process.cwd(), folder).split(sep)[0] === '..' ? folder : process.cwd();
}

/** Names a file of a checkout so that it can be opened from the working folder. */
export function describerFor(root: string): Source['describe'] {
  return (path) => shortestName(resolve(root, path));
}

function shortestName(absolute: string): string {
  const fromHere = relative(process.cwd(), absolute);
  return fromHere.length < absolute.length ? fromHere : absolute;
}
