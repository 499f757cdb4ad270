import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import tar from 'tar-stream';
import { failed, Failure } from '../runtime/failure.ts';
import { limitExceeded, type Limits } from '../runtime/limits.ts';
import { errorMessage } from '../runtime/thrown.ts';
import { indexedTree } from '../source/indexed-tree.ts';
import { type FileTree, resolvePath, type SourceFile } from '../source/tree.ts';
import { SHRINK_ARTIFACT } from './download.ts';

export interface Unpacked {
  tree: FileTree;
  bytes: number;
  fileCount: number;
}

const MAX_NAME_LENGTH = 4096;

/**
 * Unpacks a .tar.gz into the single file `store`, with an index in memory. No name from the archive
 * ever reaches the file system, so no entry can land outside, and links are never followed.
 */
export async function unpack(
  archive: string,
  store: string,
  limits: Limits,
  signal: AbortSignal,
): Promise<Unpacked> {
  const files = new Map<string, SourceFile>();
  const extract = tar.extract();
  let bytes = 0;

  async function* contents(): AsyncGenerator<Buffer> {
    for await (const entry of extract) {
      const { name, type } = entry.header;
      if (type !== 'file' && type !== 'contiguous-file') {
        entry.resume();
        continue;
      }
      const path = entryPath(name);
      const start = bytes;
      const hasher = createHash('sha256');
      for await (const chunk of entry as AsyncIterable<Buffer>) {
        hasher.update(chunk);
        bytes += chunk.length;
        yield chunk;
      }
      const size = bytes - start;
      files.set(path, { digest: hasher.digest('hex'), read: () => readRange(path, start, size) });
      if (files.size > limits.artifactFiles) {
        throw limitExceeded('its artifact', limits, 'artifactFiles', SHRINK_ARTIFACT);
      }
    }
  }

  async function readRange(path: string, start: number, size: number): Promise<Buffer> {
    if (size > limits.fileBytes) throw limitExceeded(path, limits, 'fileBytes', 'use a smaller file');
    return size === 0 ? Buffer.alloc(0) : buffer(createReadStream(store, { start, end: start + size - 1 }));
  }

  // Counted before the tar format is read, so that headers and skipped entries count too.
  async function* bounded(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let inflated = 0;
    for await (const chunk of chunks) {
      inflated += chunk.length;
      if (inflated > limits.unpackedBytes) {
        throw limitExceeded('its unpacked artifact', limits, 'unpackedBytes', SHRINK_ARTIFACT);
      }
      yield chunk;
    }
  }

  const results = await Promise.allSettled([
    pipeline(createReadStream(archive), createGunzip(), bounded, extract, { signal }),
    pipeline(contents, createWriteStream(store), { signal }),
  ]);
  const errors = results.flatMap((result) =>
    result.status === 'rejected' ? [result.reason as unknown] : [],
  );
  if (errors.length > 0) {
    signal.throwIfAborted();
    throw (
      errors.find((error) => error instanceof Failure) ??
      failed('ArtifactFailed', `its artifact could not be unpacked as a .tar.gz: ${errorMessage(errors[0])}`)
    );
  }
  return { tree: indexedTree(files), bytes, fileCount: files.size };
}

function entryPath(name: string): string {
  const path = name.startsWith('/') || name.length > MAX_NAME_LENGTH ? undefined : resolvePath('', name);
  if (path) return path;
  throw failed(
    'ArtifactFailed',
    `its artifact holds a file with the unsafe name ${JSON.stringify(name.slice(0, 200))}: pack it with relative paths`,
  );
}
