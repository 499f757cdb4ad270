import { lstat, mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { log } from '../output.ts';

/** Writes all of the files or, if anything is in the way of one, none. */
export async function writeNewFiles(folder: string, files: Record<string, string>): Promise<void> {
  const targets = Object.entries(files).map(([path, text]) => ({ file: join(folder, path), text }));
  const obstacles = new Set((await Promise.all(targets.map(({ file }) => obstaclesTo(file)))).flat());
  if (obstacles.size > 0)
    throw new Error(
      `nothing was written, because init overwrites nothing and found ${[...obstacles].join(', ')}`,
    );
  for (const { file, text } of targets) {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text, { flag: 'wx' });
    log.generate(file);
  }
}

/** The file itself, even as a broken link, or something other than a folder above it. */
async function obstaclesTo(file: string): Promise<string[]> {
  for (let path = file; path !== dirname(path); path = dirname(path)) {
    if (!(await lstat(path).catch(() => undefined))) continue;
    const isFolderAbove = path !== file && (await stat(path).catch(() => undefined))?.isDirectory();
    return isFolderAbove ? [] : [path];
  }
  return [];
}
