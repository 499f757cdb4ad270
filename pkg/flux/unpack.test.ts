import { hash } from 'node:crypto';
import { readdir, stat, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Failure } from '../base/failure.ts';
import { LIMITS, MIB } from '../base/limits.ts';
import { createScratch } from '../base/scratch.ts';
import { failureOf } from '../base/testing/failure-of.ts';
import { propertyRuns } from '../base/testing/property.ts';
import { paxEntry, repeatedGzip, tarEntry, tarHeader } from './testing/raw-tar.ts';
import { unpack } from './unpack.ts';

const scratch = await createScratch('unpack-test');
afterAll(() => scratch[Symbol.asyncDispose]());
const [archive, store] = ['archive', 'store'].map((name) => join(scratch.path, name));

async function open(packed, limits = {}) {
  await writeFile(archive, packed);
  return unpack(archive, store, { ...LIMITS, ...limits }, new AbortController().signal);
}
const pack = (...entries) => gzipSync(Buffer.concat(entries));
const several = (count, entry) => pack(...Array.from({ length: count }, (_, index) => entry(index)));

async function contentsOf({ tree }) {
  const contents = new Map();
  for (const path of await tree.list('')) {
    const file = await tree.file(path);
    const bytes = await file.read();
    expect(file.digest).toBe(hash('sha256', bytes));
    contents.set(path, bytes.toString('hex'));
  }
  return contents;
}

test.each([
  ['a file that says it is huge', '--max-unpacked-size', () => pack(tarHeader('a', 2048 * MIB))],
  [
    'a link that says it is huge',
    '--max-unpacked-size',
    () => pack(paxEntry({ size: '9'.repeat(30) }), tarHeader('a', 0, '2')),
  ],
  [
    'endless padding',
    '--max-unpacked-size',
    () => repeatedGzip(Buffer.alloc(MIB), 100),
    { unpackedBytes: MIB },
  ],
  [
    'one name again and again',
    'its artifact exceeds',
    () => several(3, () => tarEntry('a')),
    { artifactFiles: 2 },
  ],
  [
    'many folders',
    'folders and links',
    () => repeatedGzip(Buffer.concat(Array(1000).fill(tarEntry('a/', '', '5'))), 99),
  ],
  [
    'deep paths',
    'length of its paths',
    () => several(9, (index) => tarEntry(`${index}/${'a/'.repeat(2000)}b`)),
  ],
  [
    'long paths',
    'length of its paths',
    () => several(400, (index) => tarEntry(`${'./'.repeat(2000)}${index}`)),
  ],
  ['many headers', 'size of its headers', () => repeatedGzip(paxEntry({ a: 'x'.repeat(200_000) }), 99)],
])('stalls for %s', async (_name, message, packed, limits = { artifactFiles: 1000 }) => {
  expect(await failureOf(open(packed(), limits))).toMatchObject({
    reason: 'LimitExceeded',
    message: expect.stringContaining(message),
  });
});

test.each([
  ['more than 262144 bytes', tarEntry('a'.repeat(MIB))],
  ['more than 4096 bytes', paxEntry({ a: 'x'.repeat(5000) }, 'g')],
  ['max size', tarHeader('pax', 100 * MIB, 'x')],
  ['a damaged header', tarEntry('pax', `-20 a=${'b'.repeat(30)}`, 'x')],
])('refuses a header with %s', async (message, entry) => {
  expect((await failureOf(open(pack(entry, tarEntry('a'))))).message).toContain(message);
});

test('exactly the limits are allowed', async () => {
  const packed = pack(
    paxEntry({ comment: 'git' }, 'g'),
    tarEntry('a/', '', '5'),
    tarEntry('a/b', 'one'),
    tarEntry('c'),
  );
  const { fileCount } = await open(packed, { artifactFiles: 2, unpackedBytes: 6 * 512, fileBytes: 3 });
  expect(fileCount).toBe(2);
});

test('a sparse file is left out, and a file too large to read takes no disk', async () => {
  const sparse = paxEntry({ 'GNU.sparse.major': '1', 'GNU.sparse.realsize': String(2 ** 40) });
  const packed = pack(
    sparse,
    tarEntry('new', '0\n'),
    tarEntry('old', '', 'S'),
    tarEntry('large', 'x'.repeat(99)),
    tarEntry('a', 'one'),
  );
  const { tree } = await open(packed, { fileBytes: 10 });
  expect(await tree.list('')).toEqual(['a', 'large']);
  expect([String(await (await tree.file('a')).read()), (await stat(store)).size]).toEqual(['one', 3]);
});

const segment = fc.oneof(
  { weight: 12, arbitrary: fc.constantFrom('a', 'b', 'é ü', 'c\\d', 'e'.repeat(120)) },
  fc.constantFrom('.', '..', ''),
);
const entries = fc.array(
  fc.record({
    name: fc.array(segment, { minLength: 1, maxLength: 4 }).map((segments) => `${segments.join('/')}.x`),
    type: fc.constantFrom(...'00000712356'),
    content: fc.tuple(fc.constantFrom(0, 1, 511, 512, 513, 140_000), fc.nat(255)),
    hasPax: fc.boolean(),
  }),
  { maxLength: 6 },
);
const isFile = ({ type }) => type === '0' || type === '7';
const contentOf = (entry) => (isFile(entry) ? Buffer.alloc(...entry.content) : '');
const tarOf = (list) =>
  Buffer.concat(
    list.flatMap((entry) => [
      ...(entry.hasPax ? [paxEntry({ path: entry.name })] : []),
      tarEntry(entry.hasPax ? 'other' : entry.name, contentOf(entry), entry.type),
    ]),
  );
const isUnsafe = (path) => /^(\/|\.\.\/)/.test(posix.normalize(path));

test('an archive gives exactly its files, or is refused for a name that leaves it', async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(entries, async (list) => {
      const files = list.filter(isFile);
      const unpacked = open(pack(tarOf(list), Buffer.alloc(1024)));
      const isRefused = files.some(({ name }) => isUnsafe(name));
      seen.add(isRefused);
      if (isRefused) expect((await failureOf(unpacked)).message).toContain('unsafe name');
      else {
        const expected = files.map((file) => [posix.normalize(file.name), contentOf(file).toString('hex')]);
        expect(await contentsOf(await unpacked)).toEqual(new Map(expected));
      }
    }),
    propertyRuns(1, 60),
  );
  expect([seen.size, (await readdir(scratch.path)).sort()]).toEqual([2, ['archive', 'store']]);
});

test('a damaged archive gives sound files within the limits, or a classified failure', async () => {
  const piece = fc.oneof(
    entries.map(tarOf),
    fc
      .tuple(fc.constantFrom('', 'a', 'a/'), fc.nat(2000), fc.constantFrom(...'0125xgLKS'))
      .map((parts) => tarHeader(...parts)),
    fc
      .dictionary(
        fc.constantFrom('path', 'size', 'linkpath'),
        fc.constantFrom('', '-1', '7', 'x', '../a', 'a\0'),
      )
      .map((each) => paxEntry(each)),
    fc.uint8Array({ maxLength: 600 }),
  );
  const limits = { artifactFiles: 4, unpackedBytes: 200_000 };
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(
      fc.array(piece, { maxLength: 4 }),
      fc.option(fc.nat(), { freq: 2 }),
      async (pieces, at) => {
        const packed = pack(...pieces);
        if (at !== null) packed[at % packed.length] ^= 1;
        const result = await open(packed, limits).catch((error) => error);
        seen.add(result instanceof Failure);
        if (result instanceof Failure)
          return expect(result.reason).toMatch(/^(ArtifactFailed|LimitExceeded)$/);
        const paths = [...(await contentsOf(result)).keys()];
        expect(paths.filter(isUnsafe)).toEqual([]);
        expect(paths.length).toBeLessThanOrEqual(limits.artifactFiles);
        expect((await stat(store)).size).toBeLessThanOrEqual(limits.unpackedBytes);
      },
    ),
    propertyRuns(1, 100),
  );
  expect(seen.size).toBe(2);
});
