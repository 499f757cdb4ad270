import { createHash } from 'node:crypto';
import { closeSync, createReadStream, createWriteStream, openSync, readSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type tar from 'tar-stream';
import { failed, Failure } from '../base/failure.ts';
import { limitExceeded, type Limits } from '../base/limits.ts';
import { errorMessage } from '../base/thrown.ts';
import { indexedTree } from '../base/source/indexed-tree.ts';
import { type FileTree, resolvePath, type SourceFile } from '../base/source/tree.ts';
import { SHRINK_ARTIFACT } from './download.ts';
import { Tally } from './tally.ts';
import { tarReader } from './tar-reader.ts';

export interface Unpacked {
  tree: FileTree;
  /** On disk. */
  bytes: number;
  /** More than the files, if their paths take the memory of more. */
  fileCount: number;
}

const MAX_NAME_LENGTH = 4096;
/** Each chunk is a trip to the thread pool. */
const CHUNK_BYTES = 128 * 1024;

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
  const place = { store, limits };
  const tally = new Tally(limits);
  const extract = tarReader((size) => tally.addHeader(size));
  let [bytes, declared] = [0, 0];

  async function* contents(): AsyncGenerator<Buffer> {
    for await (const entry of extract) {
      const { name, size, type } = entry.header;
      // What an entry says of its size is enough to refuse it, without inflating it.
      if (type !== 'directory') checkUnpacked((declared += size), limits);
      if (!isPlainFile(entry.header)) {
        tally.addOther();
        entry.resume();
        continue;
      }
      const path = entryPath(name);
      tally.addFile(path, name.length);
      const start = bytes;
      const hasher = createHash('sha256');
      for await (const chunk of entry as AsyncIterable<Buffer>) {
        hasher.update(chunk);
        // No one may read it, so it takes no disk.
        if (size > limits.fileBytes) continue;
        bytes += chunk.length;
        yield chunk;
      }
      files.set(path, new StoredFile(place, path, hasher.digest('hex'), start, size));
    }
  }

  // Counted before the tar format is read, so that headers and padding count too.
  async function* bounded(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let inflated = 0;
    for await (const chunk of chunks) {
      checkUnpacked((inflated += chunk.length), limits);
      yield chunk;
    }
  }

  const results = await Promise.allSettled([
    pipeline(createReadStream(archive), createGunzip({ chunkSize: CHUNK_BYTES }), bounded, extract, {
      signal,
    }),
    pipeline(contents, createWriteStream(store), { signal }),
  ]);
  const fileCount = tally.close();
  const errors = results.flatMap((result) =>
    result.status === 'rejected' ? [result.reason as unknown] : [],
  );
  if (errors.length > 0) {
    // A cached failure keeps this scope alive through its stack trace.
    files.clear();
    signal.throwIfAborted();
    throw (
      errors.find((error) => error instanceof Failure) ??
      failed('ArtifactFailed', `its artifact could not be unpacked as a .tar.gz: ${errorMessage(errors[0])}`)
    );
  }
  return { tree: indexedTree(files), bytes, fileCount };
}

/** A class, since a closure for each file would double the index. */
class StoredFile implements SourceFile {
  readonly digest: string;
  readonly #place: { store: string; limits: Limits };
  readonly #path: string;
  readonly #start: number;
  readonly #size: number;

  constructor(
    place: { store: string; limits: Limits },
    path: string,
    digest: string,
    start: number,
    size: number,
  ) {
    this.digest = digest;
    this.#place = place;
    this.#path = path;
    this.#start = start;
    this.#size = size;
  }

  async read(): Promise<Buffer> {
    const [{ store, limits }, start, size] = [this.#place, this.#start, this.#size];
    if (size > limits.fileBytes) throw limitExceeded(this.#path, limits, 'fileBytes', 'use a smaller file');
    return size <= CHUNK_BYTES
      ? readAtOnce(store, start, size)
      : buffer(createReadStream(store, { start, end: start + size - 1 }));
  }
}

/** For a small file, the trips to the thread pool would cost ten times the read. */
function readAtOnce(store: string, start: number, size: number): Buffer {
  const [content, descriptor] = [Buffer.alloc(size), openSync(store, 'r')];
  try {
    return content.subarray(0, readSync(descriptor, content, 0, size, start));
  } finally {
    closeSync(descriptor);
  }
}

function checkUnpacked(bytes: number, limits: Limits): void {
  if (bytes > limits.unpackedBytes)
    throw limitExceeded('its unpacked artifact', limits, 'unpackedBytes', SHRINK_ARTIFACT);
}

/** The entry of a sparse file holds a map of its holes, and not its content. */
function isPlainFile(header: tar.Header): boolean {
  const attributes = Object.keys((header as { pax?: object | null }).pax ?? {});
  return (
    (header.type === 'file' || header.type === 'contiguous-file') &&
    !attributes.some((key) => key.startsWith('GNU.sparse.'))
  );
}

function entryPath(name: string): string {
  const path = name.startsWith('/') || name.length > MAX_NAME_LENGTH ? undefined : resolvePath('', name);
  if (path) return path;
  throw failed(
    'ArtifactFailed',
    `its artifact holds a file with the unsafe name ${JSON.stringify(name.slice(0, 200))}: pack it with relative paths`,
  );
}
