import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { digObject, digString, type Json, parseJson } from '../../base/json/json.ts';
import { MIB } from '../../base/limits.ts';
import type { SourceFile } from '../../base/source/tree.ts';
import { decodeFile } from '../../base/text.ts';
import { tarReader } from '../../flux/tar-reader.ts';

/** What the index of an extension's archive says. */
export interface Contents {
  provider: string | undefined;
  /** Each with its API version. */
  types: string[];
}

const MAX_UNPACKED_BYTES = 64 * MIB;
const CACHED_CHARACTERS = 2_000_000;

const indexes = new LRUCache<string, Contents>({
  maxSize: CACHED_CHARACTERS,
  sizeCalculation: ({ provider = '', types }) => provider.length + types.join().length + 500,
});

/** An archive that cannot be read counts as empty. Bicep reads it too, and says what is wrong with it. */
export async function contentsOf(archive: SourceFile): Promise<Contents> {
  const contents =
    indexes.get(archive.digest) ??
    (await readIndex(await archive.read()).catch(() => ({ provider: undefined, types: [] })));
  indexes.set(archive.digest, contents);
  return contents;
}

/** The index of an extension's archive, or a file of types that the index points to. */
export async function readTypeFile(archive: Buffer, path: string): Promise<Json> {
  return parseJson(decodeFile(await unpackOne(await unpackOne(archive, 'types.tgz'), posix.normalize(path))));
}

async function readIndex(archive: Buffer): Promise<Contents> {
  const index = await readTypeFile(archive, 'index.json');
  return {
    provider: digString(index, 'settings', 'name'),
    types: Object.keys(digObject(index, 'resources')),
  };
}

async function unpackOne(archive: Buffer, name: string): Promise<Buffer> {
  const entries = tarReader(() => undefined);
  entries.end(await promisify(gunzip)(archive, { maxOutputLength: MAX_UNPACKED_BYTES }));
  for await (const entry of entries) {
    if (posix.normalize(entry.header.name) === name) return buffer(entry);
    entry.resume();
  }
  throw new Error(`the archive has no ${name}`);
}
