import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import tar from 'tar-stream';

/** Where a gzip header names the system that wrote it, and the value for "unknown". */
const GZIP_SYSTEM = { offset: 9, unknown: 255 };

/** Packs files as a .tar.gz that holds their paths and content alone: no time, owner or order shows in it. */
export async function pack(files: Map<string, Buffer>): Promise<Buffer> {
  const archive = tar.pack();
  for (const [name, content] of sortedByName(files))
    archive.entry({ name, mode: 0o644, mtime: new Date(0), uid: 0, gid: 0 }, content);
  archive.finalize();
  const packed = gzipSync(await buffer(archive), { level: 9 });
  packed[GZIP_SYSTEM.offset] = GZIP_SYSTEM.unknown;
  return packed;
}

export function sortedByName<T>(files: Map<string, T>): [string, T][] {
  return [...files].sort(([a], [b]) => (a < b ? -1 : 1));
}
