import { hash, randomBytes } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { afterAll, afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { blake3 } from '@noble/hashes/blake3.js';
import tar from 'tar-stream';
import { serve } from '../http/testing/loopback-server.ts';
import { LIMITS } from '../base/limits.ts';
import { createScratch } from '../base/scratch.ts';
import { failureOf } from '../base/testing/failure-of.ts';
import { ArtifactCache } from './artifact-cache.ts';

const { signal } = new AbortController();
const answers = new Map();
let downloads, scratch;
const server = await serve((request, response) => {
  downloads++;
  answers.get(request.url)(response);
});
afterAll(() => server[Symbol.asyncDispose]());
beforeEach(async () => {
  downloads = 0;
  scratch = await createScratch('artifact-test');
});
afterEach(() => scratch[Symbol.asyncDispose]());

function openCache({ limits, ...options } = {}) {
  const defaults = { folder: scratch.path, maxBytes: Infinity, maxFiles: Infinity, signal };
  const cache = new ArtifactCache({ ...defaults, ...options, limits: { ...LIMITS, ...limits } });
  return (artifact, scope = 'team', caller = signal, source) => cache.open(scope, artifact, caller, source);
}

/** Each entry is a file's content, or a tar header. */
function tarOf(entries) {
  const pack = tar.pack();
  for (const [name, entry] of Object.entries(entries)) {
    if (typeof entry === 'string') pack.entry({ name }, entry);
    else pack.entry({ name, ...entry });
  }
  pack.finalize();
  return buffer(pack);
}

function publish(bytes, answer = (response) => response.end(bytes)) {
  const path = `/${answers.size}`;
  answers.set(path, answer);
  return { url: server.url + path, revision: 'main', digest: `sha256:${hash('sha256', bytes)}` };
}

const archiveOf = async (entries) => gzipSync(await tarOf(entries));
const artifactOf = async (entries) => publish(await archiveOf(entries));
const read = async ({ tree }, path) => String(await (await tree.file(path)).read());

/** Files are removed in the background. One that stays ends the test at its time limit. */
async function untilStored(count) {
  while ((await readdir(scratch.path)).length !== count) await setTimeout(5);
}

describe('downloading', () => {
  test.each([
    ['sha256', (bytes) => `sha256:${hash('sha256', bytes)}`],
    ['sha384', (bytes) => `sha384:${hash('sha384', bytes)}`],
    ['sha512', (bytes) => `sha512:${hash('sha512', bytes)}`],
    ['blake3', (bytes) => `blake3:${Buffer.from(blake3(new Uint8Array(bytes))).toString('hex')}`],
    ['bare', (bytes) => hash('sha256', bytes)],
  ])('checks a %s digest', async (_name, digestOf) => {
    const bytes = await archiveOf({ a: 'one' });
    const open = openCache();
    expect(await read(await open({ ...publish(bytes), digest: digestOf(bytes) }), 'a')).toBe('one');
    expect(
      await failureOf(open({ ...publish(bytes), digest: digestOf(Buffer.from('other')) })),
    ).toMatchObject({
      kind: 'failed',
      message: expect.stringContaining('has the digest'),
    });
  });

  test.each([
    [
      'says it is too large',
      (response) => response.writeHead(200, { 'content-length': 2000 }).flushHeaders(),
    ],
    ['turns out too large', (response) => response.write('x'.repeat(2000))],
  ])('does not wait for the end of an artifact that %s', async (_name, answer) => {
    const failure = await failureOf(openCache({ limits: { artifactBytes: 1000 } })(publish('', answer)));
    expect(failure.message).toContain('--max-artifact-size');
  });

  test('refuses an unknown algorithm without a download', async () => {
    const failure = await failureOf(openCache()({ ...publish(''), digest: 'md5:00' }));
    expect([failure.message, downloads]).toEqual([expect.stringContaining('"md5"'), 0]);
  });

  test('checks the bytes as served, whatever encoding the server declares', async () => {
    const bytes = await archiveOf({ a: 'one' });
    const artifact = publish(bytes, (response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(bytes),
    );
    expect(await read(await openCache()(artifact), 'a')).toBe('one');
  });

  test.each([
    ['a 404', (response) => response.writeHead(404).end(), 'waiting', 'not in storage'],
    ['a 503', (response) => response.writeHead(503).end(), 'failed', 'HTTP 503'],
    ['a closed connection', (response) => response.destroy(), 'failed', 'could not be downloaded'],
    [
      'a cut-off body',
      (response) => response.writeHead(200, { 'content-length': 999 }).write('x', () => response.destroy()),
      'failed',
      'could not be downloaded',
    ],
  ])('after %s, it tries again and has left nothing', async (_name, misbehave, kind, message) => {
    const bytes = await archiveOf({ a: 'one' });
    const artifact = publish(bytes, (response) =>
      downloads === 1 ? misbehave(response) : response.end(bytes),
    );
    const open = openCache();
    expect(await failureOf(open(artifact))).toMatchObject({
      kind,
      reason: 'ArtifactFailed',
      message: expect.stringContaining(message),
    });
    await untilStored(0);
    expect(await read(await open(artifact), 'a')).toBe('one');
  });

  test('with retries, a download outlasts a cut-off body and a 503', async () => {
    const bytes = await archiveOf({ a: 'one' });
    const artifact = publish(bytes, (response) => {
      if (downloads === 1)
        response.writeHead(200, { 'content-length': 999 }).write('x', () => response.destroy());
      else if (downloads === 2) response.writeHead(503).end();
      else response.end(bytes);
    });
    expect(await read(await openCache({ retries: 2 })(artifact), 'a')).toBe('one');
  });

  test.each([
    ['a 503', 2, 503, 'HTTP 503'],
    ['a 404', 1, 404, 'not in storage'],
    ['a 403', 1, 403, 'HTTP 403'],
    ['a wrong digest', 1, 200, 'has the digest'],
  ])('with one retry, %s fails at download %i', async (_name, count, status, message) => {
    const artifact = publish('right', (response) => response.writeHead(status).end('wrong'));
    const failure = await failureOf(openCache({ retries: 1 })(artifact));
    expect([failure.message, downloads]).toEqual([expect.stringContaining(message), count]);
  });
});

describe('unpacking', () => {
  test('keeps files under their normal names, and skips links and devices', async () => {
    const long = `${'folder/'.repeat(40)}é.bicep`;
    const lease = await openCache()(
      await artifactOf({
        './': { type: 'directory' },
        './app//a': 'one',
        empty: '',
        soft: { type: 'symlink', linkname: 'app/a' },
        hard: { type: 'link', linkname: 'app/a' },
        pipe: { type: 'fifo' },
        [long]: 'x'.repeat(200_000),
      }),
    );
    expect(await lease.tree.list('')).toEqual(['app/a', 'empty', long]);
    expect([await read(lease, 'app/a'), await read(lease, 'empty')]).toEqual(['one', '']);
    expect(await read(lease, long)).toHaveLength(200_000);
    expect((await lease.tree.file('app/a')).digest).toBe(hash('sha256', 'one'));
  });

  test.each(['../a', 'a/../../b', '/a', '.', 'a'.repeat(5000)])(
    'refuses the unsafe name number %#',
    async (name) => {
      const failure = await failureOf(openCache()(await artifactOf({ first: 'one', [name]: 'two' })));
      expect(failure.message).toContain('unsafe name');
    },
  );

  test.each([
    ['nothing', () => Buffer.alloc(0)],
    ['a web page', () => Buffer.from('<html>')],
    ['a plain tar', (plain) => plain],
    ['compressed text', () => gzipSync('text '.repeat(500))],
    ['a cut-off gzip', (plain) => gzipSync(plain).subarray(0, 60)],
    ['a cut-off tar', (plain) => gzipSync(plain.subarray(0, 1000))],
  ])('refuses %s', async (_name, damage) => {
    const bytes = damage(await tarOf({ a: 'x'.repeat(5000) }));
    expect((await failureOf(openCache()(publish(bytes)))).message).toContain('could not be unpacked');
  });

  test.each([
    [{ artifactBytes: 100 }, 'its artifact exceeds the limit of 100 bytes'],
    [{ unpackedBytes: 50_000 }, 'its unpacked artifact exceeds the limit of 50000 bytes'],
    [{ artifactFiles: 1 }, 'its artifact exceeds the limit of 1 files'],
  ])('stalls over %j, and does not download those bytes again', async (limits, message) => {
    const artifact = await artifactOf({ a: randomBytes(50_000).toString('hex'), b: '' });
    const open = openCache({ limits });
    const expected = { reason: 'LimitExceeded', message: expect.stringContaining(message) };
    expect([await failureOf(open(artifact)), await failureOf(open(artifact))]).toMatchObject([
      expected,
      expected,
    ]);
    expect(downloads).toBe(1);
    await untilStored(0);
  });

  test('a large file matters only when it is read', async () => {
    const lease = await openCache({ limits: { fileBytes: 3 } })(await artifactOf({ a: 'one', b: 'three' }));
    expect(await read(lease, 'a')).toBe('one');
    expect((await failureOf(read(lease, 'b'))).message).toMatch(/^b exceeds the limit of 3 bytes/);
  });
});

describe('caching', () => {
  test('downloads a digest once for each scope', async () => {
    const [open, artifact] = [openCache(), await artifactOf({ a: 'one' })];
    await Promise.all([open(artifact), open(artifact)]);
    await open({ ...artifact, revision: 'other' });
    expect(downloads).toBe(1);
    await open(artifact, 'other team');
    expect(downloads).toBe(2);
  });

  test('a caller that gives up does not end the download for the others', async () => {
    const [open, artifact, impatient] = [openCache(), await artifactOf({ a: 'one' }), new AbortController()];
    const [first, second] = [open(artifact, 'team', impatient.signal), open(artifact)];
    impatient.abort(new Error('gave up'));
    await expect(first).rejects.toThrow('gave up');
    expect(await read(await second, 'a')).toBe('one');
  });

  test('evicts only what nobody holds, though another lease is given back twice', async () => {
    const open = openCache({ maxBytes: 0 });
    const [kept, dropped] = [await artifactOf({ a: 'one' }), await artifactOf({ a: 'two' })];
    const held = await open(kept);
    for (const lease of [await open(kept), await open(dropped)]) {
      lease[Symbol.dispose]();
      lease[Symbol.dispose]();
    }
    await untilStored(1);
    expect(await read(held, 'a')).toBe('one');
    await open(dropped);
    expect(downloads).toBe(3);
  });

  test.each([{ maxBytes: 2 }, { maxFiles: 4 }])('over %j, the least recently used goes', async (bounds) => {
    const hits = [];
    const open = openCache({ ...bounds, onLookup: (hit) => hits.push(hit) });
    const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((content) => artifactOf({ file: content })));
    for (const artifact of [a, b, a, c, a, b]) (await open(artifact))[Symbol.dispose]();
    expect(hits).toEqual([false, false, true, false, true, false]);
  });
});

test('an artifact goes once every source has moved on and nobody reads it', async () => {
  const open = openCache();
  const [first, second] = [await artifactOf({ a: 'one' }), await artifactOf({ a: 'two' })];
  const visit = async (source, artifact) => (await open(artifact, 'team', signal, source))[Symbol.dispose]();
  await visit('fast', first);
  await visit('slow', first);
  await visit('fast', second);
  {
    using reading = await open(first, 'team', signal, 'slow');
    await visit('slow', second);
    expect([await read(reading, 'a'), downloads]).toEqual(['one', 2]);
  }
  await untilStored(1);
  await visit('fast', second);
  expect(downloads).toBe(2);
});
